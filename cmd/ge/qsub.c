#include "cmd/ge/qsub.h"

#include "cmd/ge/submitting.h"
#include "cmd/submitting.h"
#include "libcore/base/process.h"
#include "libcore/dialect/ge/words.h"

static struct ge_run state = { .tables = ge_qsub_tables };
struct script_copy *const ge_qsub_script = &state.script;

/* Success goes to standard output, and the first failure sets the status. */
static void tell_ending(struct arena *scratch, const struct job_view *view, void *context)
{
	const struct ending *ending = &view->job->ending;
	const char *id = ge_job_id(scratch, view->job->id), *line;
	struct cli *cli = context;
	int status = GE_REJECTED;

	if (job_is_array(view->job))
		return;
	if (ending->cause == END_EXITED && !ending->signal) {
		status = (int)ending->exit_code;
		line = arena_printf(scratch, "Job %s exited with exit code %d.", id, status);
	} else if (ending->signal && ending->cause != END_DELETED) {
		line = arena_printf(scratch, "Job %s exited because of signal %s", id,
				    signal_name(scratch, ending->signal));
	} else if (ending->cause == END_DELETED || !text_given(ending->text)) {
		line = arena_printf(scratch, "Unable to run job %s", id);
	} else {
		line = arena_printf(scratch, "Unable to run job %s: %s", id, ending->text);
	}
	if (status)
		cli_warn("", line);
	else
		buf_printf(&cli->out.text, "%s\n", line);
	cli->status = cli->status ? cli->status : status;
}

static bool await_end(struct cli *cli, const char *id, struct error *err)
{
	const struct request request = {
		.kind = REQUEST_LIST, .names = { &id, 1, 1 }, .history = true, .tasks = true
	};
	struct reply reply;

	if (!submitting_await(cli, id, err))
		return fail(err, ERROR_JOB_STATE, "%s", err->text);
	return cli_call(cli, &request, &reply, err) &&
	       view_each(&reply, true, &cli->out, tell_ending, cli, err);
}

static bool start_now(struct cli *cli, const struct job *job, const char *id, struct error *err)
{
	if (!state.settings.terse)
		cli_warn("", "Waiting for immediate job to be scheduled.");
	if (!ge_run_insist(cli, id, err))
		return false;
	if (state.settings.terse)
		return true;
	cli_warn("", "");
	cli_warn("", arena_printf(&cli->arena,
				  "Your immediate job %" PRId64 " has been successfully scheduled.",
				  job->id.number));
	return true;
}

static bool run(struct cli *cli, void *context, struct error *err)
{
	struct ge_settings *settings = &state.settings;
	struct reply reply;

	if (!ge_run_open(cli, context, err) || !ge_prepare_submission(settings, &state.line, err) ||
	    (settings->sync && !submitting_catch_interrupts(err)) ||
	    !ge_run_submit(cli, context, &reply, err))
		return false;
	if (!reply.jobs.n)
		return true;
	const char *id = job_label(&cli->arena, reply.jobs.at, reply.server);
	if (!ge_run_announce(cli, settings, reply.jobs.at, err) ||
	    (settings->now && !start_now(cli, reply.jobs.at, id, err)))
		return false;
	return settings->sync ? await_end(cli, id, err) :
				submitting_follow(cli, &settings->common, id, err);
}

static void report(struct cli *cli, const struct failure *failure)
{
	ge_run_report(cli, &state, failure);
}

static const struct command command = {
	.name = "qsub",
	.usage = "[OPTION]... [SCRIPT | - | COMMAND] [ARGUMENT]...",
	.summary =
		"Submit a job as Grid Engine does. With no script, read one from standard input.",
	.options = { ge_job_options, ge_batch_options, ge_new_job_options, ge_qsub_options },
	.is_ge = true,
	.prepare = ge_run_prepare,
	.run = run,
	.report = report,
};

const struct form ge_qsub_form = { &command, &state };
