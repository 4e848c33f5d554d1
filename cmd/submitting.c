#include "cmd/submitting.h"

#include "libcore/base/text.h"
#include "libcore/dialect/pbs/words.h"
#include "libcore/model/explain.h"
#include "libcore/node/visitor.h"

#include <unistd.h>

static volatile sig_atomic_t interrupted;

bool submitting_prepare(struct cli *cli, void *settings, struct error *err)
{
	return pbs_settings_init(&cli->arena, settings, err);
}

static bool await_end(struct cli *cli, const char *id, struct error *err)
{
	struct arena scratch = { 0 };
	struct reply reply;
	bool ok = client_follow(&cli->client, &scratch, id, false, &interrupted, &reply, err);

	if (ok && !cli->status)
		cli->status = pbs_block_status(reply.jobs.at);
	arena_free(&scratch);
	return ok;
}

static void interrupt(int number)
{
	interrupted = number;
}

bool submitting_catch_interrupts(struct error *err)
{
	const struct sigaction action = { .sa_handler = interrupt };

	return (sigaction(SIGINT, &action, NULL) == 0 && sigaction(SIGHUP, &action, NULL) == 0 &&
		sigaction(SIGTERM, &action, NULL) == 0) ||
	       fail_errno(err, "cannot set up signals");
}

static bool say(struct cli *cli, const char *before, const char *id, const char *after,
		struct error *err)
{
	buf_printf(&cli->out.text, "%s: %s %s %s\n", cli->command->name, before, id, after);
	return sink_flush(&cli->out, err);
}

/* With no terminal to put back, a signal may simply end this process, and with it the job. */
static bool obey_interrupts(struct error *err)
{
	return (signal(SIGINT, SIG_DFL) != SIG_ERR && signal(SIGHUP, SIG_DFL) != SIG_ERR &&
		signal(SIGTERM, SIG_DFL) != SIG_ERR) ||
	       fail_errno(err, "cannot set up signals");
}

static bool attend(struct cli *cli, struct arena *scratch, const struct manner *manner,
		   const struct job_detail *detail, const char *id, struct error *err)
{
	struct visit visit = { .command = detail->program, .terminal = manner->terminal };
	bool talks = !manner->is_quiet;
	struct reply reply;

	if (!visit.command.n && *detail->shell)
		text_add(&cli->arena, &visit.command, detail->shell, "-l", NULL);
	variable_set(&cli->arena, &visit.variables, "TERM", text_or(getenv("TERM"), "dumb"));
	if ((talks && !say(cli, "waiting for job", id, "to start", err)) ||
	    !client_follow(&cli->client, scratch, id, true, &interrupted, &reply, err))
		return false;
	if (!*reply.door.path)
		return fail(err, ERROR_JOB_FINISHED, "%s", explain_ending(scratch, reply.jobs.at));
	if (manner->on_start)
		manner->on_start(cli, reply.jobs.at);
	if ((talks && !say(cli, "job", id, "ready\n", err)) ||
	    (!visit.terminal && !obey_interrupts(err)))
		return false;
	bool ok =
		visitor_run(&cli->arena, &reply.door, visit, !manner->no_input, &cli->status, err);
	if (!talks)
		return ok;
	buf_char(&cli->out.text, '\n');
	if (!ok)
		BEST_EFFORT(sink_flush(&cli->out, &(struct error){ 0 }));
	return ok && say(cli, "job", id, "completed", err);
}

/* Whatever went wrong, the job must not hold its cores; and it may itself know the cause. */
bool submitting_attend(struct cli *cli, const struct manner *manner,
		       const struct job_detail *detail, const char *id, struct error *err)
{
	struct request request = { .kind = REQUEST_DELETE, .names = { &id, 1, 1 } };
	struct arena scratch = { 0 };
	struct error other;
	struct reply reply;
	bool ok = attend(cli, &scratch, manner, detail, id, err);

	if (!ok) {
		const char *cause = arena_printf(&cli->arena, "%s", err->text);

		if (err->kind == ERROR_JOB_STATE &&
		    client_follow(&cli->client, &scratch, id, false, &interrupted, &reply, &other))
			cause = explain_ending(&scratch, reply.jobs.at);
		else if (err->kind != ERROR_JOB_FINISHED &&
			 client_call(&cli->client, &scratch, &request, &reply, &other) &&
			 !reply.failures.n)
			cause = arena_printf(&cli->arena, "%s; it has been deleted", cause);
		error_set(err, ERROR_SYSTEM, "job %s: %s", id, cause);
	}
	arena_free(&scratch);
	return ok;
}

bool submitting_await(struct cli *cli, const char *id, struct error *err)
{
	struct request request = { .kind = REQUEST_DELETE, .names = { &id, 1, 1 } };
	struct arena scratch = { 0 };
	struct reply reply;
	bool ok = client_follow(&cli->client, &scratch, id, false, &interrupted, &reply, err);

	if (!ok && interrupted && client_call(&cli->client, &scratch, &request, &reply, err))
		error_set(err, ERROR_SYSTEM, "Interrupted! Job %s has been deleted.", id);
	arena_free(&scratch);
	return ok;
}

bool submitting_call(struct cli *cli, const struct pbs_settings *settings, bool dry_run,
		     struct reply *reply, struct error *err)
{
	const struct request request = { .kind = dry_run ? REQUEST_DRY_RUN : REQUEST_SUBMIT,
					 .submission = settings->submission };

	if ((request.submission.interactive && !submitting_catch_interrupts(err)) ||
	    !cli_call(cli, &request, reply, err))
		return false;
	list_each (notice, &reply->details.at->notices)
		if (!dry_run && isatty(STDERR_FILENO))
			cli_warn(arena_printf(&cli->arena, "%s: notice", cli->command->name),
				 *notice);
	return true;
}

bool submitting_announce(struct cli *cli, const struct pbs_settings *settings, const char *id,
			 struct error *err)
{
	return submitting_say_id(cli, settings->silent || settings->submission.interactive, id,
				 err);
}

bool submitting_say_id(struct cli *cli, bool silent, const char *id, struct error *err)
{
	if (!silent)
		buf_printf(&cli->out.text, "%s\n", id);
	return sink_flush(&cli->out, err) ||
	       fail(err, ERROR_SYSTEM, "job %s was submitted, but: %s", id, err->text);
}

bool submitting_follow(struct cli *cli, const struct pbs_settings *settings, const char *id,
		       struct error *err)
{
	if (settings->submission.interactive)
		return submitting_attend(cli, &(struct manner){ .terminal = true },
					 &settings->submission.detail, id, err);
	return !settings->block || await_end(cli, id, err);
}
