#include "cmd/cli.h"
#include "libcore/base/clock.h"
#include "libcore/dialect/pbs/layouts.h"
#include "libcore/dialect/pbs/submit.h"
#include "libcore/dialect/pbs/words.h"

#include <unistd.h>

#define SLOWEST_POLL_US 250000

static bool prepare(struct cli *cli, void *settings, struct error *err)
{
	return pbs_settings_init(&cli->arena, settings, err);
}

static bool await_end(struct cli *cli, const char *id, struct error *err)
{
	const struct request request = { .kind = REQUEST_AWAIT,
					 .names = { &id, 1, 1 },
					 .history = true };
	bool ok = true, ended = false;

	for (int64_t nap = 2000; ok && !ended; nap = MIN(nap + nap / 4, SLOWEST_POLL_US)) {
		struct arena scratch = { 0 };
		struct reply reply;

		clock_nap_us(nap);
		ok = client_call(&cli->client, &scratch, &request, &reply, err) &&
		     (reply.jobs.n || fail(err, ERROR_SYSTEM, "cannot follow job %s: %s", id,
					   text_or(reply.failures.n ? reply.failures.at->text : "",
						   "its record was deleted")));
		ended = ok && reply.jobs.at->state == JOB_FINISHED;
		if (ended)
			cli->status = pbs_block_status(reply.jobs.at);
		arena_free(&scratch);
	}
	return ok;
}

static bool run(struct cli *cli, void *context, struct error *err)
{
	struct pbs_settings *settings = context;
	struct reply reply;

	if (!pbs_prepare_submission(settings, &cli->arguments, &cli->operands, err))
		return false;
	struct request request = { .kind = settings->dry_run ? REQUEST_DRY_RUN : REQUEST_SUBMIT,
				   .submission = settings->submission };
	if (!cli_call(cli, &request, &reply, err))
		return false;
	if (settings->dry_run) {
		pbs_show_dry_run(&reply, settings->json, &cli->out.text);
		return true;
	}

	const char *id = job_label(&cli->arena, reply.jobs.at, reply.server);
	list_each (notice, &reply.details.at->notices)
		if (isatty(STDERR_FILENO))
			cli_warn("qsub: notice", *notice);
	if (!settings->silent)
		buf_printf(&cli->out.text, "%s\n", id);
	if (!sink_flush(&cli->out, err))
		return fail(err, ERROR_SYSTEM, "job %s was submitted, but: %s", id, err->text);
	return !settings->block || await_end(cli, id, err);
}

int main(int argc, char **argv)
{
	static const struct command command = {
		.name = "qsub",
		.usage = "[OPTION]... [SCRIPT | - | -- PROGRAM [ARGUMENT]...]",
		.summary = "Submit a job, and print its id. With no script, read one from standard "
			   "input.",
		.options = { pbs_job_options, pbs_qsub_options },
		.prepare = prepare,
		.run = run,
	};
	struct pbs_settings settings;

	(void)argc;
	return cli_main(&command, &settings, argv);
}
