#include "cmd/ge/qsub.h"
#include "cmd/submitting.h"
#include "libcore/dialect/ge/arguments.h"
#include "libcore/dialect/pbs/layouts.h"
#include "libcore/dialect/torque/options.h"

static enum dialect tell(struct cli *cli, enum dialect usual)
{
	if (ge_tell_qsub(&cli->arena, &cli->arguments, usual == DIALECT_GE, ge_qsub_script))
		return DIALECT_GE;
	return usual == DIALECT_GE ? DIALECT_PBS : usual;
}

static bool run(struct cli *cli, void *context, struct error *err)
{
	struct pbs_settings *settings = context;
	struct reply reply;

	settings->copy = ge_qsub_script;
	if (settings->json && !settings->dry_run)
		return fail(err, ERROR_USAGE, "--json goes with --dry-run");
	settings->usual = cli->dialect;
	bool ok = pbs_prepare_submission(settings, NULL, &cli->arguments, &cli->operands, err);
	cli->dialect = settings->submission.detail.dialect;
	if (!ok || !submitting_call(cli, settings, settings->dry_run, &reply, err))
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
		.options = { pbs_job_options, pbs_qsub_options, torque_qsub_options },
		.prepare = submitting_prepare,
		.run = run,
		.tell = tell,
		.ge_form = &ge_qsub_form,
	};
	struct pbs_settings settings;

	(void)argc;
	return cli_main(&command, &settings, argv);
}
