#include "cmd/ge/session.h"

#include "cmd/ge/submitting.h"
#include "cmd/submitting.h"
#include "libcore/dialect/ge/words.h"

#include <unistd.h>

static void say_scheduled(struct cli *cli, const struct job *job)
{
	cli_warn("",
		 arena_printf(&cli->arena,
			      "Your interactive job %" PRId64 " has been successfully scheduled.",
			      job->id.number));
}

static bool run(struct cli *cli, void *context, struct error *err)
{
	struct ge_run *state = context;
	struct ge_settings *settings = &state->settings;
	bool is_login = text_is(cli->command->name, "qlogin"),
	     has_command = state->line.arguments.operands.words.n;
	struct reply reply;

	if (is_login && has_command)
		return fail(err, ERROR_USAGE, "qlogin takes no command; use qrsh");
	if (!ge_run_open(cli, state, err) ||
	    !ge_prepare_session(settings, &state->line, is_login ? "QLOGIN" : "QRLOGIN", err))
		return false;
	bool verbose = is_login || settings->verbose;
	const struct manner manner = {
		.terminal = (settings->has_pty ? settings->pty : !has_command) &&
			    !settings->no_input && isatty(STDIN_FILENO),
		.no_input = settings->no_input,
		.is_quiet = true,
		.on_start = verbose ? say_scheduled : NULL,
	};
	if (settings->pty && !manner.terminal)
		return fail(err, ERROR_USAGE, "-pty y needs a terminal on standard input");
	if (!ge_run_submit(cli, state, &reply, err))
		return false;
	if (!reply.jobs.n)
		return true;
	const char *id = job_label(&cli->arena, reply.jobs.at, reply.server);
	if (verbose && !ge_run_announce(cli, settings, reply.jobs.at, err))
		return false;
	if (verbose)
		cli_warn("", "waiting for interactive job to be scheduled ...");
	return (!settings->now || ge_run_insist(cli, id, err)) &&
	       submitting_attend(cli, &manner, &settings->common.submission.detail, id, err);
}

static void report(struct cli *cli, const struct failure *failure)
{
	cli_warn(failure->kind == ERROR_USAGE || failure->kind == ERROR_SYSTEM ? "error" : "",
		 ge_rejection(&cli->arena, failure));
	cli->status = GE_REJECTED;
}

int ge_session_main(struct command command, char **argv)
{
	struct ge_run state = { .tables = ge_qrsh_tables };

	command.options[0] = ge_job_options;
	command.options[1] = ge_new_job_options;
	command.options[2] = ge_qrsh_options;
	command.is_ge = true;
	command.prepare = ge_run_prepare;
	command.run = run;
	command.report = report;
	return cli_main(&command, &state, argv);
}
