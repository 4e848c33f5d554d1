/*
 * usage: report BIN-FOLDER
 * Times qreport's page for a year of made-up jobs: from a run of qsim, and from a spool that holds
 * the same jobs as its history.
 */
#include "libcore/base/units.h"
#include "libcore/model/chronicle.h"
#include "spool/jobs.h"
#include "spool/samples.h"
#include "tests/bench/timing.h"

#include <math.h>
#include <sys/stat.h>

#define JOBS 250000
#define NODES 128
#define NODE_CORES 32
#define YEAR_S (365 * DAY_S)
#define BATCH 10000
#define ROUNDS 5

struct batch {
	const struct chronicle *run;
	size_t first;
};

static double draw(void)
{
	static int64_t seed = 1;

	seed = seed * 16807 % INT32_MAX;
	return (double)seed / INT32_MAX;
}

static const char *write_file(const char *name, struct bytes text)
{
	require(file_replace(&arena, in_folder(name), text, VOLATILE, &err), name);
	return in_folder(name);
}

/* From one core to 16 nodes, mostly small; it fills about four fifths of the machine. */
static const char *write_log(void)
{
	struct buf log = { .arena = &arena };

	for (int64_t job = 1; job <= JOBS; job++) {
		int cores = 1 << (int)(10 * pow(draw(), 1.5)), run = (int)(60 * pow(800, draw())),
		    user = (int)(400 * pow(draw(), 2));

		buf_printf(&log, "%" PRId64 " %" PRId64 " -1 %d %d -1 -1 %d %d -1 1 %d %d\n", job,
			   job * YEAR_S / JOBS, run, cores, cores, (int)(run * (1 + 3 * draw())),
			   user, user / 8);
	}
	return write_file("year.swf", buf_bytes(&log));
}

static struct slot_list slots_of(struct arena *memory, const struct chronicle *run,
				 const struct stint *stint)
{
	struct slot_list slots = { 0 };

	list_each (berth, &stint->berths) {
		struct slot slot = { .memory = GIB };

		for (int64_t core = 0; core < berth->cores; core++)
			list_add(memory, &slot.cores, core);
		for (int64_t i = 0; i < berth->count; i++) {
			slot.node = run->nodes.at[berth->first + i].name;
			list_add(memory, &slots, slot);
		}
	}
	return slots;
}

static bool store_jobs(struct txn *txn, void *context, struct error *failure)
{
	const struct batch *batch = context;

	for (size_t i = batch->first; i < MIN(batch->first + BATCH, batch->run->stints.n); i++) {
		const struct stint *stint = &batch->run->stints.at[i];
		struct job job = {
			.id = stint->id,
			.state = JOB_FINISHED,
			.name = arena_printf(txn->arena, "case-%" PRId64, stint->id.number),
			.owner = stint->user,
			.group = stint->group,
			.resources.walltime = stint->walltime,
			.submitted = stint->started - stint->wait,
			.started = stint->started,
			.ended = stint->started + stint->run,
			.slots = slots_of(txn->arena, batch->run, stint),
			.cores_held = stint->cores,
			.used.wall_ms = stint->run * SECOND_MS,
			.ending.cause = END_EXITED,
		};

		list_add(txn->arena, &job.resources.chunks, (struct chunk){ 1, { stint->cores } });
		if (!job_store(txn, &job, failure))
			return false;
	}
	return true;
}

static bool store_samples(struct txn *txn, void *context, struct error *failure)
{
	const struct chronicle *run = context;
	const int64_t cores = (int64_t)NODES * NODE_CORES;

	txn->now = run->until;
	for (int64_t date = run->since - run->since % SAMPLE_INTERVAL_S; date < run->until;
	     date += SAMPLE_INTERVAL_S)
		if (!sample_store(txn, &(struct use_sample){ date, cores, cores / 2 }, failure))
			return false;
	return true;
}

static void fill_spool(const char *saved)
{
	struct buf contents = { .arena = &arena };
	struct chronicle_list runs = { 0 };
	struct spool *spool;

	require(file_read(saved, GIB, &contents) &&
			chronicles_read(&arena, saved, buf_bytes(&contents), &runs, &err) &&
			runs.at && runs.at->stints.n == JOBS,
		"reading the run");
	require(mkdir(in_folder("spool"), 0700) == 0, "making the spool's folder");
	require(spool_open(&arena, &(struct spool_options){ in_folder("spool") }, &spool, &err),
		"opening the spool");
	struct arena scratch = { 0 };
	for (struct batch batch = { runs.at }; batch.first < JOBS; batch.first += BATCH) {
		require(spool_write(spool, &scratch, store_jobs, &batch, &err), "storing jobs");
		arena_free(&scratch);
	}
	require(spool_write(spool, &scratch, store_samples, runs.at, &err), "storing snapshots");
	arena_free(&scratch);
	spool_close(spool);
}

static void measure(const char *what, const char *source)
{
	const char *page = in_folder("year.html");
	struct int_list samples = { 0 };
	struct stat file;

	for (int round = 0; round < ROUNDS; round++)
		list_add(&arena, &samples,
			 time_command(arena_printf(&arena, "%s/qreport\t-o\t%s\t%s", bin, page,
						   source)));
	require(stat(page, &file) == 0, "finding the page");
	printf("qreport, a year of %d jobs from %-10s %5.2f s %5.2f MB  goal: 2 s, 5 MB\n", JOBS,
	       what, median_ms(&samples) / SECOND_MS, (double)file.st_size / 1e6);
}

int main(int argc, char **argv)
{
	require(argc == 2, "naming the folder of the commands");
	bin = argv[1];
	make_folder();
	require(setenv("TICKQ_HOME", folder, 1) == 0, "choosing an instance");
	const char *saved = in_folder("year.run"),
		   *config = write_file(
			   "tickq.conf",
			   text_bytes(arena_printf(&arena, "node \"cn[001-%d]\" { cores = %d }\n",
						   NODES, NODE_CORES)));
	time_command(arena_printf(&arena, "%s/qsim\t--config\t%s\t--save\t%s\t%s", bin, config,
				  saved, write_log()));
	fill_spool(saved);
	measure("qsim", saved);
	measure("the spool", "--period\t2024");
	require(tree_remove(folder, &err), "cleaning up");
	return 0;
}
