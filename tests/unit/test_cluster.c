#include "libcore/admin/roster.h"
#include "libcore/model/letter.h"
#include "libcore/model/parts.h"
#include "tests/unit/check.h"

static struct job placed_on(size_t nodes)
{
	struct job job = { .id = { 1, NO_INDEX }, .state = JOB_RUNNING, .rerunnable = true };

	for (size_t i = 0; i < nodes; i++)
		list_add(arena, &job.slots,
			 (struct slot){ .node = arena_printf(arena, "n%zu", i) });
	parts_begin(arena, &job);
	return job;
}

static void report(struct job *job, size_t place, struct run_status run)
{
	run.ending.text = "why";
	BEST_EFFORT(part_update(job, &job->parts.at[place], &run, 0));
}

static struct run_status ended(enum end_cause cause, int64_t exit_code, int64_t session)
{
	return (struct run_status){ .progress = PROGRESS_ENDED,
				    .session = session,
				    .ending = { cause, exit_code } };
}

static void sisters_come_first(void)
{
	struct job job = placed_on(3);

	report(&job, 1, (struct run_status){ .ready = true, .used = { 9, 20, 300 } });
	report(&job, 2, (struct run_status){ 0 });
	CHECK(parts_await_sisters(&job));
	report(&job, 2, (struct run_status){ .ready = true, .used = { 9, 1, 4 } });
	CHECK(!parts_await_sisters(&job) && !parts_are_ending(&job));
	report(&job, 0,
	       (struct run_status){ .progress = PROGRESS_ENDED, .used = { 5, 100, 1000 } });
	CHECK(job.used.wall_ms == 5 && job.used.cpu_ms == 121 && job.used.peak_memory == 1304);
	CHECK(parts_are_ending(&job) && parts_remaining(&job) == &job.parts.at[1]);
	CHECK(!part_holds_slot(&job, &job.slots.at[0]) && part_holds_slot(&job, &job.slots.at[1]));
}

static void a_lead_is_taken_once(void)
{
	struct job job = placed_on(2);

	report(&job, 1, (struct run_status){ .ready = true, .used.wall_ms = 5000 });
	report(&job, 0, (struct run_status){ .ready = true, .used.wall_ms = 20 });
	report(&job, 1, (struct run_status){ .ready = true, .used.wall_ms = 900000 });
	report(&job, 0, (struct run_status){ .ready = true, .used.wall_ms = 30 });
	CHECK_INT(job.parts.at[1].lead_ms, 4980);
}

static void outcomes(void)
{
	static const struct {
		enum end_cause script;
		int exit_code, session;
		enum end_cause sister;
		int kind;
		enum end_cause cause;
	} cases[] = {
		{ END_EXITED, 0, 9, END_DELETED, OUTCOME_ENDED, END_EXITED },
		{ END_EXITED, 0, 9, END_NODE_RESTARTED, OUTCOME_ENDED, END_EXITED },
		{ END_EXITED, 0, 9, END_MEMORY, OUTCOME_ENDED, END_MEMORY },
		{ END_EXITED, 1, 9, END_NODE_RESTARTED, OUTCOME_RERUN, END_NODE_RESTARTED },
		{ END_DELETED, 0, 9, END_LOST, OUTCOME_ENDED, END_LOST },
		{ END_DELETED, 0, 0, END_LOST, OUTCOME_NODE_FAILED, END_LOST },
		{ END_DELETED, 0, 0, END_NOT_STARTED, OUTCOME_ENDED, END_NOT_STARTED },
		{ END_WALLTIME, 0, 9, END_NODE_RESTARTED, OUTCOME_ENDED, END_WALLTIME },
		{ END_NODE_RESTARTED, 0, 9, END_DELETED, OUTCOME_RERUN, END_NODE_RESTARTED },
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct job job = placed_on(2);

		report(&job, 0, ended(cases[i].script, cases[i].exit_code, cases[i].session));
		report(&job, 1, ended(cases[i].sister, 0, 0));
		struct outcome outcome = parts_outcome(arena, &job);
		CHECK_INT(outcome.kind, cases[i].kind);
		CHECK_INT(outcome.ending.cause, cases[i].cause);
	}
}

static void only_a_restart_reruns(void)
{
	static const enum end_cause causes[] = { END_EXITED, END_DELETED, END_WALLTIME,
						 END_MEMORY, END_LOST,	  END_NODE_RESTARTED };

	for (int round = 0; round < 5000; round++) {
		struct job job = placed_on(1 + (size_t)random_below(4));
		bool restarted = false;

		job.rerunnable = random_below(2);
		for (size_t i = 0; i < job.parts.n; i++) {
			enum end_cause cause = causes[i ? 1 + random_below(5) : random_below(6)];

			restarted |= cause == END_NODE_RESTARTED;
			report(&job, i, ended(cause, random_below(2), i ? 0 : 9));
		}
		const struct ending *script = &job.parts.at->ending;
		struct outcome outcome = parts_outcome(arena, &job);
		CHECK(outcome.kind == OUTCOME_ENDED ||
		      (outcome.kind == OUTCOME_RERUN && restarted && job.rerunnable));
		CHECK(outcome.kind == OUTCOME_ENDED || script->cause != END_EXITED ||
		      script->exit_code);
	}
}

static void addresses(void)
{
	static const char *const plain[] = { "ann", "ann.o'neil+hpc@example.org", "_x@y" };
	static const char *const others[] = { "",      "-ann", "|ann", "/tmp/x", "a b",
					      "a@b@c", "@x",   "a\n",  "<a@b>" };

	for (size_t i = 0; i < COUNT_OF(plain); i++)
		CHECK(letter_address_is_plain(plain[i]));
	for (size_t i = 0; i < COUNT_OF(others); i++)
		CHECK(!letter_address_is_plain(others[i]));
}

static const char *put(const char *roster, const char *name, const char *aliases, const char *keys)
{
	struct text_list names = text_split(arena, aliases, ','),
			 lines = text_split(arena, keys, ',');

	return roster_put(arena, roster, name, &names, &lines);
}

static void a_host_speaks_for_itself(void)
{
	const char *roster =
		put("# kept\n", "head", "Head.example.org", "ssh-rsa AAAA root@head\n");

	roster = put(roster, "CN1", "cn1,head,localhost,*,a b,cn1-ib",
		     "ssh-rsa BBBB\nhead ssh-rsa EEEE,junk");
	CHECK_TEXT(roster, "# kept\nhead,head.example.org ssh-rsa AAAA\ncn1,cn1-ib ssh-rsa BBBB\n");
	roster = put(roster, "cn1", "", "ssh-rsa CCCC,ssh-ed25519 DDDD");
	CHECK_TEXT(roster, "# kept\nhead,head.example.org ssh-rsa AAAA\ncn1 ssh-rsa CCCC\ncn1 "
			   "ssh-ed25519 DDDD\n");
	struct text_list names = roster_names(arena, roster, false);
	CHECK_TEXT(text_join(arena, &names, " "), "head cn1");
}

static void splicing_keeps_other_lines(void)
{
	const char *once = roster_splice(arena, "theirs", "one\n");
	const char *twice = roster_splice(arena, arena_printf(arena, "%slater\n", once), "two\n");

	CHECK(text_after(twice, "theirs\n# begin tickq"));
	CHECK_MENTIONS(twice, "\ntwo\n# end tickq\nlater\n");
	CHECK(!strstr(twice, "one\n"));
	CHECK_TEXT(roster_splice(arena, twice, "two\n"), twice);
}

static void jobs_are_found_by_node(void)
{
	struct job_list jobs = { 0 };

	list_add(arena, &jobs, placed_on(1));
	list_add(arena, &jobs, placed_on(3));
	list_add(arena, &jobs, placed_on(2));
	struct namemap index = jobs_by_node(arena, &jobs);
	const struct job_ref_list *second = jobs_at_node(&index, "n1");

	CHECK(jobs_at_node(&index, "n0")->n == 3);
	CHECK(second->n == 2 && second->at[0] == &jobs.at[1] && second->at[1] == &jobs.at[2]);
	CHECK(jobs_at_node(&index, "n3")->n == 0);
}

static void only_use_is_routine(void)
{
	struct run_status runs[] = {
		{ .used.wall_ms = 1 }, { .used.wall_ms = 2, .note = "later" }, { .job.number = 1 },
		{ .attempt = 1 },      { .progress = PROGRESS_ENDED },	       { .ready = true },
		{ .session = 1 },
	};
	const struct report before = { .premises.unfit = "", .runs = { runs, 1, 1 } };
	struct report others[] = { before, before, before, before }, later = before;

	for (size_t i = 0; i < COUNT_OF(runs); i++) {
		later.runs.at = &runs[i];
		CHECK(report_is_routine(&before, &later) == (i < 2));
	}
	others[0].serial++;
	others[1].wants_orders = true;
	others[2].premises.unfit = "its disk is full";
	others[3].runs.n = 0;
	for (size_t i = 0; i < COUNT_OF(others); i++)
		CHECK(!report_is_routine(&before, &others[i]));
}

const struct test tests[] = {
	{ "the script waits for its sisters, and their usage is summed", sisters_come_first },
	{ "a sister's lead does not grow while the first node is silent", a_lead_is_taken_once },
	{ "what each pair of endings comes to", outcomes },
	{ "a script that ran is run again only after a restart", only_a_restart_reruns },
	{ "jobs are found by the nodes of their parts", jobs_are_found_by_node },
	{ "a report is routine only if it has nothing new but use", only_use_is_routine },
	{ "mail addresses", addresses },
	{ "a host cannot claim another's name or key", a_host_speaks_for_itself },
	{ "splicing a block keeps the other lines", splicing_keeps_other_lines },
	{ 0 },
};
