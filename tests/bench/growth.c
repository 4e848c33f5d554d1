/*
 * usage: growth BIN-FOLDER
 * Times the real commands on a small spool and on a large one with the same configuration: first
 * with a million finished jobs, and then with a long line and a large array too. It needs 2 GB of
 * disk.
 */
#include "libcore/base/units.h"
#include "spool/jobs.h"
#include "spool/ledger.h"
#include "spool/papers.h"
#include "tests/bench/timing.h"

#include "spool/change.h"
#include "spool/seat.h"
#include <math.h>

#define FINISHED 1000000
#define BATCH 10000
#define SECONDS_APART 30 /* so that they span most of a year */
#define USERS 50
#define PROJECTS 10
#define WAITING 20
#define ROUNDS 501
#define LONG_LINE 100000
#define SLOW_ROUNDS 15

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
			"node \"localhost\" { cores = 4  memory = \"8gb\" }\n"
			"limit \"project\" { submitted_jobs = 2000000 }\n");
	for (int i = 0; i < PROJECTS; i++)
		buf_printf(&text, "project \"p%d\" { points = 720000000 }\n", i);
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

/* Copies of the first job again, which ask for more cores than the one that is left free. */
static bool queue_batch(struct txn *txn, void *context, struct error *failure)
{
	struct job_detail detail;
	struct job first;
	int64_t last;
	bool found;

	(void)context;
	if (!job_find(txn, (struct job_id){ 1, NO_INDEX }, &first, &found, failure) ||
	    !detail_load(txn, 1, &detail, failure) || !jobs_last_number(txn, &last, failure))
		return false;
	for (int64_t number = last + 1; number <= last + BATCH; number++) {
		struct job job = first;

		job.id.number = number;
		job.state = JOB_NEW;
		job.revision = job.holds = 0;
		job.owner = arena_printf(txn->arena, "user%" PRId64, number % USERS);
		job.project = arena_printf(txn->arena, "p%" PRId64, number % PROJECTS);
		job.resources.chunks.at->each.cores = 2 + number % 3;
		job.resources.walltime = 600 + number % 50 * 60;
		if (!detail_store(txn, number, &detail, failure) ||
		    !script_store(txn, number, text_bytes(""), failure) ||
		    !job_change(txn, &job, EVENT_SUBMITTED, "", failure))
			return false;
	}
	return jobs_set_last_number(txn, last + BATCH, failure);
}

static void fill(const char *home, transaction_fn *batch, int64_t count)
{
	const struct spool_options options = { arena_printf(&arena, "%s/spool", in_folder(home)) };
	const int64_t began = clock_date();
	struct spool *spool;

	require(spool_open(&arena, &options, &spool, &err), "opening the spool");
	for (struct past past = { began, 0 }; past.stored < count; past.stored += BATCH) {
		struct arena scratch = { 0 };

		require(spool_write(spool, &scratch, batch, &past, &err), "storing jobs");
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
	printf("%-55s %6.2f ms %6.2f ms %5.2f x  %s\n", what, first, second, second / first, goal);
}

static void compare_spools(const char *name, const char *words)
{
	compare(arena_printf(&arena, "%s: the small spool, the large", name),
		(const struct trial[]){ { homes[0], words }, { homes[1], words } }, "goal: 1.5");
}

static struct trial day_of_joblog(int64_t date)
{
	return (struct trial){ homes[1], arena_printf(&arena, "joblog\t-d\t1\t-t\t%s",
						      format_time(&arena, "%Y%m%d", date)) };
}

/* A sched that is running answers another with a pass, and notes how long that took. */
static int64_t time_pass(const char *home)
{
	int seat;

	time_in(home, "sched");
	require(seat_open(&arena, arena_printf(&arena, "%s/spool", in_folder(home)), &seat, &err),
		"finding the scheduler");
	int64_t took = seat_read(&arena, seat).pass_took_ns;
	fd_close(&seat);
	return took;
}

/* With a job that takes all cores but one. */
static pid_t start_scheduler(const char *home)
{
	struct text_list command = { 0 };
	pid_t pid;

	time_in(home, "qsub\t-l\tncpus=3,walltime=1:00:00\t-N\tblocker\t--\tsleep\t3600");
	time_in(home, "sched");
	text_add(&arena, &command, arena_printf(&arena, "%s/sched", bin), "--linger", "600", NULL);
	require(process_spawn(&arena, &(struct spawn){ command, { NO_FD, NO_FD, STDERR_FILENO } },
			      &pid, &err),
		"starting sched");
	return pid;
}

struct costs {
	double first_pass, pass, listing;
};

static struct costs costs_of_line(const char *home)
{
	struct int_list passes = { 0 }, listings = { 0 };
	double first = (double)time_in(home, "sched") / 1e6;

	for (int i = 0; i < SLOW_ROUNDS; i++) {
		list_add(&arena, &passes, time_pass(home));
		list_add(&arena, &listings, time_in(home, "qstat"));
	}
	return (struct costs){ first, median_ms(&passes), median_ms(&listings) };
}

static void show_growth(const char *what, double first, double second)
{
	printf("%-55s %6.2f ms %6.2f ms %5.2f x  goal: %.1f, for n log n\n", what, first, second,
	       second / first, (double)LONG_LINE / BATCH * log(LONG_LINE) / log(BATCH));
}

static void measure_long_line(void)
{
	const int64_t array = WAITING + FINISHED + 2;
	const pid_t schedulers[] = { start_scheduler(homes[0]), start_scheduler(homes[1]) };

	time_in(homes[1], "qsub\t-l\tncpus=2,walltime=1:00:00\t-J\t1-1000000\t--\ttrue");
	fill(homes[1], queue_batch, BATCH);
	struct costs tenth = costs_of_line(homes[1]);
	fill(homes[1], queue_batch, LONG_LINE - BATCH);
	struct costs whole = costs_of_line(homes[1]);
	printf("With a million-task array and %d waiting jobs too, and sched running:\n",
	       LONG_LINE);
	compare_spools("qstat ID", "qstat\t1");
	compare_spools("qstat -j ID", "qstat\t-j\t1");
	compare("qstat of a job in the small spool, of the array",
		(const struct trial[]){
			{ homes[0], "qstat\t1" },
			{ homes[1], arena_printf(&arena, "qstat\t%" PRId64 "[]", array) } },
		"goal: 1.5");
	compare_spools("qsub", "qsub\t-l\tncpus=2,walltime=1:00:00\t--\ttrue");
	compare_spools("qsub -pe smp 2", "qsub\t-pe\tsmp\t2\t-l\th_rt=60\t-b\ty\ttrue");
	compare_spools("qsub -hold_jid NAME", "qsub\t-hold_jid\tblocker\t-l\th_rt=60\t-b\ty\ttrue");
	compare_spools("qsub --reads",
		       "qsub\t--reads\t/etc/passwd\t-l\tncpus=2,walltime=1:00:00\t--\ttrue");
	show_growth("a pass: a tenth of those waiting, all", tenth.pass, whole.pass);
	show_growth("a sched that gives the new ones their reasons", tenth.first_pass,
		    whole.first_pass);
	show_growth("qstat", tenth.listing, whole.listing);
	/* With no sched, nothing takes the blocker's place; its shepherd ends it when its claim is
	 * gone. */
	for (size_t i = 0; i < COUNT_OF(homes); i++)
		process_end(schedulers[i]);
}

int main(int argc, char **argv)
{
	const int64_t now = clock_date(), day = 86400;

	require(argc == 2, "naming the folder of the commands");
	bin = argv[1];
	make_folder();
	for (size_t i = 0; i < COUNT_OF(homes); i++)
		make_instance(homes[i]);
	fill(homes[1], store_batch, FINISHED);
	printf("Medians, and the second against the first. With a million finished jobs:\n");
	compare_spools("showlim", "showlim");
	compare_spools("showlim -m", "showlim\t-m");
	compare_spools("jobinfo", "jobinfo");
	compare_spools("jobinfo -s", "jobinfo\t-s");
	compare("joblog of one day: yesterday, 300 days ago",
		(const struct trial[]){ day_of_joblog(now - day), day_of_joblog(now - 300 * day) },
		"");
	measure_long_line();
	require(tree_remove(folder, &err), "cleaning up");
	return 0;
}
