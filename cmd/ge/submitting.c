#include "cmd/ge/submitting.h"

#include "cmd/submitting.h"
#include "libcore/base/clock.h"
#include "libcore/base/display.h"
#include "libcore/base/product.h"
#include "libcore/base/units.h"
#include "libcore/dialect/ge/placing.h"
#include "libcore/dialect/ge/portrait.h"
#include "libcore/dialect/ge/traits.h"
#include "libcore/dialect/ge/words.h"
#include "libcore/dialect/pbs/layouts.h"

#define SCHEDULER_PATIENCE_MS (60 * SECOND_MS)
#define SCHEDULER_POLL_US 50000

bool ge_run_prepare(struct cli *cli, void *context, struct error *err)
{
	struct ge_run *run = context;
	const struct operands *operands = &run->line.arguments.operands;

	run->line.words = cli->arguments;
	cli->arguments = (struct text_list){ 0 };
	if (!pbs_settings_init(&cli->arena, &run->settings.common, err) ||
	    !ge_arguments_split(&cli->arena, run->tables, &run->line.words, &run->line.arguments,
				err))
		return false;
	run->settings.common.copy = &run->script;
	if (operands->question)
		list_add(&cli->arena, &cli->arguments, operands->question);
	return true;
}

bool ge_run_open(struct cli *cli, struct ge_run *run, struct error *err)
{
	const struct instance *instance = &cli->client.service.instance;

	if (!client_open(&cli->client, err))
		return false;
	run->line.site_folder = instance->kind == INSTANCE_PERSONAL ?
					path_folder(&cli->arena, instance->config_path) :
					SITE_SETTINGS;
	return true;
}

static bool not_now(const struct cli *cli, struct error *err)
{
	if (text_is(cli->command->name, "qsub"))
		return fail(err, ERROR_JOB_STATE,
			    "Your qsub request could not be scheduled; try again later.");
	return fail(err, ERROR_JOB_STATE,
		    "Your \"%s\" request could not be scheduled, try again later. With -now n it "
		    "would wait.",
		    cli->command->name);
}

bool ge_run_submit(struct cli *cli, struct ge_run *run, struct reply *reply, struct error *err)
{
	struct ge_settings *settings = &run->settings;
	const struct pbs_settings *common = &settings->common;
	bool only_asks = common->dry_run || settings->verify || settings->validate;

	if (!ge_place(&cli->asker, settings, NULL, err) ||
	    ((only_asks || settings->now) && !submitting_call(cli, common, true, reply, err)))
		return false;
	if (!only_asks && settings->now && !reply->would_start.n)
		return not_now(cli, err);
	if (!only_asks)
		return submitting_call(cli, common, false, reply, err);
	bool ok = true;
	if (common->dry_run) {
		pbs_show_dry_run(reply, common->json, &cli->out.text);
	} else if (settings->verify) {
		list_each (job, &reply->jobs)
			job->id.number = 0;
		ok = ge_show_portraits(reply, false, false, &cli->out, err);
	} else {
		buf_puts(&cli->out.text, "verification: found suitable queue(s)\n");
	}
	reply->jobs.n = 0;
	return ok;
}

bool ge_run_announce(struct cli *cli, const struct ge_settings *settings, const struct job *job,
		     struct error *err)
{
	struct arena *arena = &cli->arena;
	const char *tasks = variable_get(&settings->common.submission.detail.traits, GE_TASKS),
		   *id = format_integer(arena, job->id.number);
	struct buf line = { .arena = arena };

	if (job_is_array(job))
		id = arena_printf(arena, "%s.%s", id,
				  text_or(tasks, ge_tasks(arena, &job->array.all)));
	if (settings->terse)
		return submitting_say_id(cli, settings->common.silent, id, err);
	buf_printf(&line, "Your job%s %s (\"", job_is_array(job) ? "-array" : "", id);
	display_escaped(&line, job->name);
	buf_puts(&line, "\") has been submitted");
	return submitting_say_id(cli, settings->common.silent, buf_text(&line), err);
}

bool ge_run_insist(struct cli *cli, const char *id, struct error *err)
{
	struct request request = { .kind = REQUEST_AWAIT, .names = { &id, 1, 1 }, .history = true };
	int64_t deadline = clock_boot_ms() + SCHEDULER_PATIENCE_MS;
	bool ok = true, started = false, refused = false;
	struct arena scratch = { 0 };
	struct reply reply;

	while (ok && !started && !refused) {
		clock_nap_us(SCHEDULER_POLL_US);
		ok = client_call(&cli->client, &scratch, &request, &reply, err);
		const struct job *job = ok ? reply.jobs.at : NULL;
		started = job && (job->state != JOB_PENDING || job->attempt ||
				  job_unstarted(job) < indices_count(&job->array.all));
		/* A node that is away is most often just being dialled. */
		refused = !job || clock_boot_ms() > deadline ||
			  (job->wait.cause != WAIT_UNSEEN && job->wait.cause != WAIT_NODE_AWAY);
		arena_free(&scratch);
	}
	request = (struct request){ .kind = REQUEST_DELETE, .names = request.names };
	return ok && (started || (cli_call(cli, &request, &reply, err) && not_now(cli, err)));
}

void ge_run_report(struct cli *cli, const struct ge_run *run, const struct failure *failure)
{
	enum ge_refusal refusal = run->settings.refusal;
	struct arena arena = { 0 };
	const char *text = ge_rejection(&arena, failure);

	if (failure->kind == ERROR_USAGE) {
		cli_warn(cli->command->name, text);
		refusal = refusal ? refusal : GE_BAD_OPTION;
	} else if (refusal || failure->kind == ERROR_DIRECTIVE) {
		cli_warn("Unable to read script file because of error", text);
		refusal = refusal ? refusal : GE_BAD_OPTION;
	} else if (failure->kind == ERROR_JOB_STATE) {
		cli_warn("", text);
	} else {
		cli_warn("Unable to run job", text);
		if (run->settings.validate)
			cli_warn("verification", "no suitable queues");
		cli_warn("", "Exiting.");
	}
	cli->status = (int)(refusal ? refusal : GE_REJECTED);
	arena_free(&arena);
}
