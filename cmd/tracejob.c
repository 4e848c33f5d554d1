#include "cmd/cli.h"
#include "libcore/dialect/pbs/layouts.h"

struct settings {
	const char *days;
	bool verbose;
};

/* These tell PBS which log files to read. Here all of a job's events are always at hand. */
static const struct option options[] = {
	{ "-n", "DAYS", NULL, STORED_IN(settings, days) },
	{ "-v", NULL, NULL, STORED_IN(settings, verbose) },
	{ 0 },
};

static bool run(struct cli *cli, void *settings, struct error *err)
{
	struct reply reply;

	(void)settings;
	if (!cli_call(cli, &(struct request){ .kind = REQUEST_TRACE, .names = cli->operands.words },
		      &reply, err))
		return false;
	pbs_show_events(&reply, &cli->out.text);
	return true;
}

int main(int argc, char **argv)
{
	static const struct command command = {
		.name = "tracejob",
		.usage = "JOB...",
		.summary = "Show all that has happened to jobs, with the times.",
		.options = { options },
		.needs_operands = true,
		.run = run,
	};
	struct settings settings = { 0 };

	(void)argc;
	return cli_main(&command, &settings, argv);
}
