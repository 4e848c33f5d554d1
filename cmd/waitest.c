#include "cmd/cli.h"
#include "libcore/dialect/site/estimates.h"

struct settings {
	const char *queue, *project;
	bool sizes, json;
};

static const struct option options[] = {
	{ "-s", NULL, "for typical sizes of job, if you submitted one now",
	  STORED_IN(settings, sizes) },
	{ "-q", "QUEUE", "with -s: in that queue", STORED_IN(settings, queue) },
	{ "-P", "PROJECT", "with -s: for that project", STORED_IN(settings, project) },
	{ "--json", NULL, "as one JSON object", STORED_IN(settings, json) },
	{ 0 },
};

static bool run(struct cli *cli, void *context, struct error *err)
{
	const struct settings *settings = context;
	const struct request request = {
		.kind = REQUEST_ADVICE,
		.names = cli->operands.words,
		.submission = { .queue = settings->queue, .project = settings->project },
		.advice.scope = settings->sizes ? ADVICE_TYPICAL : ADVICE_STARTS,
	};
	const struct terminal terminal = cli_terminal();
	struct reply reply;

	if (settings->sizes && request.names.n)
		return fail(err, ERROR_USAGE, "name jobs or give -s, but not both");
	if (!settings->sizes && (settings->queue || settings->project))
		return fail(err, ERROR_USAGE, "-q and -P go with -s");
	if (!cli_call(cli, &request, &reply, err))
		return false;
	if (*reply.scheduler_trouble)
		cli_warn("waitest", reply.scheduler_trouble);
	if (!settings->sizes && !settings->json && !request.names.n && !reply.jobs.n)
		terminal_wrap(&cli->out.text, &terminal,
			      "You have no waiting jobs; waitest -s estimates for a new one.", 0);
	(settings->sizes ? site_show_samples : site_show_starts)(
		&reply, settings->json ? NULL : &terminal, &cli->out.text);
	return true;
}

int main(int argc, char **argv)
{
	static const struct command command = {
		.name = "waitest",
		.usage = "[--json] [JOB]... | -s [OPTION]...",
		.summary = "Estimate when waiting jobs start, or when a new one would.",
		.options = { options },
		.is_native = true,
		.run = run,
	};
	struct settings settings = { 0 };

	(void)argc;
	return cli_main(&command, &settings, argv);
}
