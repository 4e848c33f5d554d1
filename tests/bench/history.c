/*
 * usage: history BIN-FOLDER
 * Times the real commands on a spool with a million finished jobs, and on one with none. Both have
 * the same configuration and the same waiting jobs. It needs about 1 GB of disk.
 */
#include "libcore/base/units.h"
#include "spool/jobs.h"
#include "spool/ledger.h"
#include "tests/bench/timing.h"

#define FINISHED 1000000
#define BATCH 10000
#define SECONDS_APART 30 /* so that they span most of a year */
#define USERS 50
#define PROJECTS 10
#define WAITING 20
#define ROUNDS 501

static const char *const homes[] = { "none", "million" };

struct trial {
	const char *home, *words;
};

struct past {
	int64_t now, stored;
};

static int64_t time_in(const char *home, const char *words)
{
	require(setenv("TICKQ_HOME", in_folder(home), 1) == 0, "choosing an instance");
	return time_command(arena_printf(&arena, "%s/%s", bin, words));
}

static void make_instance(const char *home)
{
	struct buf text = { .arena = &arena };

	buf_puts(&text, "autostart = false\npoints_per_core = 1\ndefault_project = \"p0\"\n"
			"node \"localhost\" { cores = 4  memory = \"8gb\" }\n");
	for (int i = 0; i < PROJECTS; i++)
		buf_printf(&text, "project \"p%d\" { points = 7200000 }\n", i);
	require(folder_make(&arena, in_folder(home), &err) &&
			file_replace(&arena, arena_printf(&arena, "%s/tickq.conf", in_folder(home)),
				     buf_bytes(&text), VOLATILE, &err),
		"configuring");
	for (int i = 0; i < WAITING; i++)
		time_in(home, "qsub\t-h\t-l\twalltime=1:00:00\t--\ttrue");
}

/* What a run of ten minutes leaves: its record, its detail, three events and its charge. */
static bool store_run(struct txn *txn, struct job job, const struct job_detail *detail,
		      struct error *failure)
{
	const struct event events[] = {
		{ job.id, job.submitted * SECOND_MS, EVENT_SUBMITTED, "" },
		{ job.id, job.started * SECOND_MS, EVENT_STARTED, "on localhost" },
		{ job.id, job.ended * SECOND_MS, EVENT_ENDED, "exited with status 0" },
	};
	int64_t charge;

	job.state = JOB_FINISHED;
	job.ending.cause = END_EXITED;
	job.used = (struct consumption){ 600 * SECOND_MS, 590 * SECOND_MS, GIB };
	job.holds = 0;
	txn->now = job.ended;
	for (job.revision = 0; job.revision < (int64_t)COUNT_OF(events); job.revision++)
		if (!event_store(txn, &events[job.revision], job.revision + 1, failure))
			return false;
	return ledger_charge_run(txn, &job, "", &charge, failure) &&
	       job_store(txn, &job, failure) && detail_store(txn, job.id.number, detail, failure);
}

/* Copies of the first job, which qsub made. One in USERS is the caller's. */
static bool store_batch(struct txn *txn, void *context, struct error *failure)
{
	const struct past *past = context;
	struct job_detail detail;
	struct job first;
	bool found;

	if (!job_find(txn, (struct job_id){ 1, NO_INDEX }, &first, &found, failure) ||
	    !detail_load(txn, 1, &detail, failure))
		return false;
	for (int64_t i = past->stored; i < past->stored + BATCH; i++) {
		struct job job = first;

		job.id.number = WAITING + 1 + i;
		if (i % USERS)
			job.owner = arena_printf(txn->arena, "user%" PRId64, i % USERS);
		job.project = arena_printf(txn->arena, "p%" PRId64, i % PROJECTS);
		job.ended = past->now - (FINISHED - i) * SECONDS_APART;
		job.submitted = job.started = job.ended - 600;
		if (!store_run(txn, job, &detail, failure))
			return false;
	}
	return jobs_set_last_number(txn, WAITING + past->stored + BATCH, failure);
}

static void fill(const char *home, int64_t now)
{
	const struct spool_options options = { arena_printf(&arena, "%s/spool", in_folder(home)) };
	struct spool *spool;

	require(spool_open(&arena, &options, &spool, &err), "opening the spool");
	for (struct past past = { now, 0 }; past.stored < FINISHED; past.stored += BATCH) {
		struct arena scratch = { 0 };

		require(spool_write(spool, &scratch, store_batch, &past, &err), "storing jobs");
		arena_free(&scratch);
	}
	spool_close(spool);
	err = (struct error){ 0 }; /* or the map's growth would be blamed for a later failure */
}

/* The two take turns, and turns at going first, so that a load on the machine slows both alike. */
static void compare(const char *what, const struct trial trials[2], const char *goal)
{
	struct int_list samples[2] = { 0 };

	for (int turn = 0; turn < 2 * ROUNDS; turn++) {
		int i = (turn + turn / 2) % 2;

		list_add(&arena, &samples[i], time_in(trials[i].home, trials[i].words));
	}
	double first = median_ms(&samples[0]), second = median_ms(&samples[1]);
	printf("%-45s %6.2f ms %6.2f ms %5.2f x  %s\n", what, first, second, second / first, goal);
}

static void compare_spools(const char *name, const char *words)
{
	compare(arena_printf(&arena, "%s: no finished jobs, a million", name),
		(const struct trial[]){ { homes[0], words }, { homes[1], words } }, "goal: 1.5");
}

static struct trial day_of_joblog(int64_t date)
{
	return (struct trial){ homes[1], arena_printf(&arena, "joblog\t-d\t1\t-t\t%s",
						      format_time(&arena, "%Y%m%d", date)) };
}

int main(int argc, char **argv)
{
	const int64_t now = clock_date(), day = 86400;

	require(argc == 2, "naming the folder of the commands");
	bin = argv[1];
	make_folder();
	for (size_t i = 0; i < COUNT_OF(homes); i++)
		make_instance(homes[i]);
	fill(homes[1], now);
	printf("Medians, and the second against the first\n");
	compare_spools("showlim", "showlim");
	compare_spools("showlim -m", "showlim\t-m");
	compare_spools("jobinfo", "jobinfo");
	compare_spools("jobinfo -s", "jobinfo\t-s");
	compare("joblog of one day: yesterday, 300 days ago",
		(const struct trial[]){ day_of_joblog(now - day), day_of_joblog(now - 300 * day) },
		"");
	require(tree_remove(folder, &err), "cleaning up");
	return 0;
}
