/*
 * usage: gaussian BIN-FOLDER
 * Times g16sub --check on inputs of 10,000 and 100,000 atoms.
 */
#include "tests/bench/timing.h"

#define ROUNDS 9
#define ROW 50

static double measure(int atoms)
{
	const char *path = in_folder("large.gjf");
	struct buf input = { .arena = &arena };
	struct int_list samples = { 0 };

	buf_puts(&input, "%Mem=1024MB\n%Chk=large.chk\n#P HF/STO-3G\n\nA block of carbon\n\n0 1\n");
	for (int i = 0; i < atoms; i++)
		buf_printf(&input, " C %d.000000 %d.000000 %d.000000\n", i % ROW, i / ROW % ROW,
			   i / ROW / ROW);
	buf_char(&input, '\n');
	require(file_replace(&arena, path, buf_bytes(&input), VOLATILE, &err), "writing an input");
	for (int round = 0; round < ROUNDS; round++)
		list_add(&arena, &samples,
			 time_command(arena_printf(&arena, "%s/g16sub\t--check\t%s", bin, path)));
	return median_ms(&samples);
}

int main(int argc, char **argv)
{
	require(argc == 2, "naming the folder of the commands");
	bin = argv[1];
	make_folder();
	require(setenv("TICKQ_HOME", folder, 1) == 0, "choosing an instance");
	double small = measure(10000), large = measure(100000);
	printf("g16sub --check, 100,000 atoms %6.1f ms, %.1f times 10,000  goal: 1 s\n", large,
	       large / small);
	require(tree_remove(folder, &err), "cleaning up");
	return 0;
}
