#include "cmd/ge/control.h"
#include "cmd/ge/submitting.h"
#include "libcore/base/display.h"
#include "libcore/base/process.h"

#include <unistd.h>

#define STATUS_NO_JOB 4
#define STATUS_BAD_HOLDS 7

struct settings {
	const char *holds;
};

static const struct option options[] = {
	{ "-h", "HOLDS", "hold the copies: letters from uos, or n for none (the default)",
	  STORED_IN(settings, holds) },
	{ 0 },
};

static bool copy(struct cli *cli, const struct ge_match *match, int64_t holds, struct error *err)
{
	const char *name = match->job ? ge_match_name(&cli->arena, match, NO_INDEX) : "";
	struct request request = { REQUEST_RESUBMIT, { .holds = holds }, { &name, 1, 1 } };
	struct ge_settings manner = { 0 };
	struct reply reply;

	if (!match->job) {
		buf_puts(&cli->out.text, "job \"");
		display_escaped(&cli->out.text, match->item->text);
		buf_puts(&cli->out.text, "\" does not exist\n");
		cli->status = STATUS_NO_JOB;
		return true;
	}
	if (!cli_call(cli, &request, &reply, err)) {
		ge_control_report(cli, &(struct failure){ err->kind, name, err->where, err->text });
		return true;
	}
	/* Grid Engine says this of the copy before it has a number of its own. */
	if (holds)
		buf_printf(&cli->out.text, "modified hold of job %" PRId64 "\n",
			   match->job->id.number);
	manner.common.submission.detail = *reply.details.at;
	list_each (notice, &reply.details.at->notices)
		if (isatty(STDERR_FILENO))
			cli_warn("qresub: notice", *notice);
	return ge_run_announce(cli, &manner, reply.jobs.at, err);
}

static bool run(struct cli *cli, void *context, struct error *err)
{
	const struct settings *settings = context;
	struct ge_selection selection = { .caller = process_user(&cli->arena) };
	struct reply listing;
	int64_t holds;

	if (!ge_parse_holds(settings->holds, &holds, err)) {
		cli_warn("qresub", err->text);
		cli->status = STATUS_BAD_HOLDS;
		return true;
	}
	if (!cli->operands.words.n)
		return fail(err, ERROR_USAGE, "name at least one job");
	list_each (word, &cli->operands.words)
		if (!ge_selection_add(&cli->arena, &selection, *word, err))
			return fail(err, ERROR_USAGE, "%s", err->text);
	list_each (item, &selection.items)
		if (item->tasks.n)
			return fail(err, ERROR_USAGE,
				    "only the whole of job %s can be copied; name it without tasks",
				    item->text);
	struct request request = ge_selection_request(&cli->arena, &selection);
	if (!ge_control_call(cli, &request, &listing, err))
		return false;
	struct ge_match_list matches = ge_selection_match(&cli->arena, &selection, &listing);
	list_each (match, &matches)
		if (!copy(cli, match, holds, err))
			return false;
	return true;
}

/* With no arguments at all, the status is not that of a bad command line. */
static void report(struct cli *cli, const struct failure *failure)
{
	(cli->arguments.n ? cli_report : ge_control_report)(cli, failure);
}

int main(int argc, char **argv)
{
	static const struct command command = {
		.name = "qresub",
		.usage = "[-h HOLDS] JOB...",
		.summary = "Submit copies of your own unfinished jobs.",
		.options = { options },
		.run = run,
		.is_ge = true,
		.report = report,
	};
	struct settings settings = { "n" };

	(void)argc;
	return cli_main(&command, &settings, argv);
}
