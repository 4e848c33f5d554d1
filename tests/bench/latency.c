/*
 * usage: latency BIN-FOLDER
 * Times the real commands in an unconfigured instance, beside the floor: a bare process that
 * commits one synced LMDB record. The job has an empty home folder, so no profile of a user's.
 */
#include "libcore/base/lock.h"
#include "spool/seat.h"
#include "tests/bench/timing.h"

#include <fcntl.h>
#include <lmdb.h>
#include <poll.h>

#define QUICK_ROUNDS 200
#define IDLE_ROUNDS 15
#define PATIENCE_MS 20000

static const char *self;

static int commit_one_record(const char *path)
{
	char text[] = "record";
	MDB_val key = { sizeof text, text }, value = key;
	MDB_env *env;
	MDB_txn *txn;
	MDB_dbi dbi;

	return mdb_env_create(&env) || mdb_env_open(env, path, MDB_NOSUBDIR, 0600) ||
	       mdb_txn_begin(env, NULL, 0, &txn) || mdb_dbi_open(txn, NULL, 0, &dbi) ||
	       mdb_put(txn, dbi, &key, &value, 0) || mdb_txn_commit(txn);
}

static int64_t time_qsub(const char *options)
{
	return time_command(arena_printf(&arena, "%s/qsub\t%s-j\toe\t-o\t/dev/null\t%s", bin,
					 options, in_folder("job.sh")));
}

static void await_idle(void)
{
	int64_t deadline = clock_boot_ms() + PATIENCE_MS;
	int seat;

	require(seat_open(&arena, in_folder("instance/spool"), &seat, &err),
		"finding the scheduler");
	while (lock_is_held(seat)) {
		require(clock_boot_ms() < deadline, "waiting for the scheduler to leave");
		clock_nap_us(20000);
	}
	fd_close(&seat);
}

static void show(const char *what, struct int_list *samples, struct int_list *floor,
		 const char *goal)
{
	printf("%-50s %7.2f ms %6.1f x floor  %s\n", what, median_ms(samples),
	       median_ms(samples) / median_ms(floor), goal);
}

static void measure(int started)
{
	struct int_list floor = { 0 }, held = { 0 }, first = { 0 }, start = { 0 };

	for (int i = 0; i < IDLE_ROUNDS; i++) {
		int64_t began = clock_boot_ns();

		list_add(&arena, &first, time_qsub(""));
		require(poll(&(struct pollfd){ .fd = started, .events = POLLIN }, 1, PATIENCE_MS) ==
				1,
			"the job");
		list_add(&arena, &start, clock_boot_ns() - began);
		bell_drain(started);
		await_idle();
	}
	for (int i = 0; i < QUICK_ROUNDS; i++) {
		list_add(&arena, &floor,
			 time_command(arena_printf(&arena, "%s\t--floor\t%s", self,
						   in_folder("floor.mdb"))));
		list_add(&arena, &held, time_qsub("-h\t"));
	}
	await_idle();
	printf("Medians, on %ld cores\n", sysconf(_SC_NPROCESSORS_ONLN));
	show("floor: a process that commits one synced record", &floor, &floor, "");
	show("qsub of a held job, sched running", &held, &floor, "goal: 5 ms");
	show("qsub on an idle machine, starting sched", &first, &floor, "goal: 5 ms");
	show("from that qsub to the script's first line", &start, &floor, "goal: 50 ms");
}

int main(int argc, char **argv)
{
	int started = -1;

	if (argc == 3 && text_is(argv[1], "--floor"))
		return commit_one_record(argv[2]);
	require(argc == 2 && (self = realpath(argv[0], NULL)), "setting up");
	make_folder();
	bin = argv[1];
	const char *script = arena_printf(&arena, "#!/bin/sh\necho >%s\n", in_folder("started"));
	require(setenv("TICKQ_HOME", in_folder("instance"), 1) == 0 &&
			file_replace(&arena, in_folder("job.sh"),
				     (struct bytes){ script, strlen(script) }, VOLATILE, &err) &&
			bell_listen(in_folder("started"), &started, &err),
		"setting up");
	measure(started);
	require(tree_remove(folder, &err), "cleaning up");
	return 0;
}
