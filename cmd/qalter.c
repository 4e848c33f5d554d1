#include "cmd/ge/qalter.h"
#include "libcore/base/namemap.h"
#include "libcore/base/text.h"
#include "libcore/base/units.h"
#include "libcore/dialect/ge/arguments.h"
#include "libcore/dialect/pbs/files.h"
#include "libcore/dialect/pbs/submit.h"
#include "libcore/dialect/torque/selection.h"

#define JOBS_AT_ONCE 32 /* with the largest environments, they still fit in one reply */

struct settings {
	struct pbs_settings common; /* first, as the options of PBS are given the whole */
	const char *tasks;
};

static bool set_tasks(void *context, const char *value, struct error *err)
{
	struct settings *settings = context;
	struct submission *submission = &settings->common.submission;
	const char *limit = strchr(value, '%');

	if (limit != value)
		settings->tasks = arena_text(settings->common.arena, value, strcspn(value, "%"));
	submission->given |= limit ? GIVEN_TASK_LIMIT : 0;
	return !limit || parse_integer("the limit on running tasks", limit + 1, 0, INDEX_LIMIT,
				       &submission->task_limit, err);
}

static const struct option options[] = {
	{ "-t", "LIST|%N", "TORQUE: change only these tasks, or let at most N run",
	  APPLIED_BY(set_tasks) },
	{ 0 },
};

static enum dialect tell(struct cli *cli, enum dialect usual)
{
	if (ge_tell_qalter(&cli->arena, &cli->arguments, usual == DIALECT_GE))
		return DIALECT_GE;
	return usual == DIALECT_GE ? DIALECT_PBS : usual;
}

static bool prepare(struct cli *cli, void *settings, struct error *err)
{
	return pbs_settings_init(&cli->arena, settings, err);
}

/* A name that is wrong is left for the alteration to report. */
static bool check_jobs(struct cli *cli, const struct pbs_settings *settings, struct text_list names,
		       struct error *err)
{
	const struct request request = { REQUEST_LIST, .names = names, .details = true };
	struct arena scratch = { 0 };
	struct pbs_settings own = *settings;
	struct reply found;
	bool ok = cli->asker.ask_quietly(&cli->asker, &scratch, &request, &found, err);

	own.arena = &scratch;
	for (size_t i = 0; ok && i < MIN(found.jobs.n, found.details.n); i++)
		ok = pbs_check_altered(
			&own,
			&(struct job_view){ &found.jobs.at[i], &found.details.at[i], found.server },
			err);
	ok = ok && arena_check(&scratch, err);
	arena_free(&scratch);
	return ok;
}

/* Once for each job, however often it or its tasks are named. */
static bool check_each_job(struct cli *cli, const struct pbs_settings *settings,
			   const struct text_list *names, struct error *err)
{
	const struct job_detail *given = &settings->submission.detail;
	struct text_list numbers = { 0 };
	struct namemap seen = { 0 };

	if (!*given->output.path && !*given->error.path && !*given->keep &&
	    !*settings->submission.name)
		return true;
	list_each (name, names) {
		const char *number = arena_text(&cli->arena, *name, strspn(*name, DIGITS));

		if (namemap_get(&seen, number))
			continue;
		namemap_put(&cli->arena, &seen, number, &seen);
		list_add(&cli->arena, &numbers, number);
	}
	for (size_t i = 0; i < numbers.n; i += JOBS_AT_ONCE)
		if (!check_jobs(
			    cli, settings,
			    (struct text_list){ numbers.at + i, MIN(numbers.n - i, JOBS_AT_ONCE) },
			    err))
			return false;
	return true;
}

static bool run(struct cli *cli, void *context, struct error *err)
{
	struct settings *settings = context;
	struct request request = { .kind = REQUEST_ALTER };
	struct reply reply;

	if (!pbs_prepare_alteration(&settings->common, &cli->arguments, &cli->operands, err) ||
	    !torque_name_tasks(&cli->arena, &cli->operands.words, settings->tasks, &request.names,
			       err) ||
	    !check_each_job(cli, &settings->common, &request.names, err))
		return false;
	request.submission = settings->common.submission;
	return cli_call(cli, &request, &reply, err);
}

int main(int argc, char **argv)
{
	static const struct command command = {
		.name = "qalter",
		.usage = "OPTION... JOB...",
		.summary = "Change what jobs ask for.",
		.options = { pbs_job_options, pbs_qalter_options, options },
		.needs_operands = true,
		.prepare = prepare,
		.run = run,
		.tell = tell,
		.ge_form = &ge_qalter_form,
	};
	struct settings settings = { 0 };

	(void)argc;
	return cli_main(&command, &settings, argv);
}
