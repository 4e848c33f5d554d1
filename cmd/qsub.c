#include "cmd/submitting.h"
#include "libcore/dialect/pbs/layouts.h"

static bool run(struct cli *cli, void *context, struct error *err)
{
	struct pbs_settings *settings = context;
	struct reply reply;

	if (settings->json && !settings->dry_run)
		return fail(err, ERROR_USAGE, "--json goes with --dry-run");
	if (!pbs_prepare_submission(settings, NULL, &cli->arguments, &cli->operands, err) ||
	    !submitting_call(cli, settings, settings->dry_run, &reply, err))
		return false;
	if (settings->dry_run) {
		pbs_show_dry_run(&reply, settings->json, &cli->out.text);
		return true;
	}
	const char *id = job_label(&cli->arena, reply.jobs.at, reply.server);
	return submitting_announce(cli, settings, id, err) &&
	       submitting_follow(cli, settings, id, err);
}

int main(int argc, char **argv)
{
	static const struct command command = {
		.name = "qsub",
		.usage = "[OPTION]... [SCRIPT | - | -- PROGRAM [ARGUMENT]...]",
		.summary = "Submit a job, and print its id. With no script, read one from standard "
			   "input.",
		.options = { pbs_job_options, pbs_qsub_options },
		.prepare = submitting_prepare,
		.run = run,
	};
	struct pbs_settings settings;

	(void)argc;
	return cli_main(&command, &settings, argv);
}
