#include "cmd/ge/qalter.h"

#include "cmd/ge/submitting.h"
#include "libcore/base/display.h"
#include "libcore/base/process.h"
#include "libcore/dialect/ge/asked.h"
#include "libcore/dialect/ge/placing.h"
#include "libcore/dialect/ge/selection.h"
#include "libcore/dialect/ge/words.h"

#define NOT_FOR_TASKS 4

/* What each option changes, in the order in which Grid Engine says so. */
static const struct {
	const char *options, *what;
} changes[] = {
	{ "-h", "hold" },
	{ "-tc", "task concurrency" },
	{ "-a", "start time" },
	{ "-A", "account" },
	{ "-cwd -wd", "working directory" },
	{ "-e", "stderr path list" },
	{ "-i", "stdin path list" },
	{ "-R", "reservation behaviour" },
	{ "-j", "output merge behaviour" },
	{ "-l", "hard resource list" },
	{ "~-l", "soft resource list" },
	{ "-m", "mail options" },
	{ "-M", "mail list" },
	{ "-N", "job name" },
	{ "-hold_jid", "job id hold list" },
	{ "-hold_jid_ad", "job id hold array list" },
	{ "-notify", "notify behaviour" },
	{ "-o", "stdout path list" },
	{ "-P", "project" },
	{ "-pe", "parallel environment" },
	{ "-pe", "slot range" },
	{ "-q", "hard queue list" },
	{ "~-q", "soft queue list" },
	{ "-r", "restart behaviour" },
	{ "-S", "shell list" },
	{ "-ac -dc -sc", "context" },
	{ "-ar", "advance reservation" },
};

/* Grid Engine gives its verdict on each job on standard output, refusals included. */
static void report(struct cli *cli, const struct failure *failure)
{
	if (failure->kind == ERROR_USAGE || failure->kind == ERROR_SYSTEM ||
	    failure->kind == ERROR_CONFIG) {
		cli_warn(cli->command->name, ge_rejection(&cli->arena, failure));
	} else {
		if (*failure->subject)
			buf_printf(&cli->out.text,
				   "job %.*s: ", (int)strspn(failure->subject, DIGITS),
				   failure->subject);
		display_escaped(&cli->out.text, ge_rejection(&cli->arena, failure));
		buf_char(&cli->out.text, '\n');
		BEST_EFFORT(sink_flush(&cli->out, &(struct error){ 0 }));
	}
	cli->status = failure->kind == ERROR_USAGE ? GE_BAD_OPTION : GE_REJECTED;
}

static void tell_predecessors(struct cli *cli, const struct reply *altered, bool of_tasks)
{
	struct arena *arena = &cli->arena;
	struct ge_predecessors all = ge_predecessors(arena, altered->jobs.at, altered->details.at);
	const struct text_list *left = of_tasks ? &all.arrays_left : &all.left;
	struct text_list gone = { 0 };

	list_each (name, of_tasks ? &all.arrays_named : &all.named)
		if (text_only(*name, DIGITS) && !text_listed(left, *name))
			list_add(arena, &gone, *name);
	buf_printf(&cli->out.text, "   blocking jobs: %s\n   exited jobs:   %s\n",
		   text_or(text_join(arena, left, ","), "NONE"),
		   text_or(text_join(arena, &gone, ","), "NONE"));
}

/* `altered` lists the job as it is now, if its predecessors have changed. */
static void tell_changes(struct cli *cli, const struct ge_settings *settings, int64_t number,
			 const struct reply *altered)
{
	struct arena *arena = &cli->arena;

	if (text_listed(&settings->given, "-p"))
		buf_printf(&cli->out.text,
			   "%s@%s %s scheduling priority of job %" PRId64 " to %" PRId64 "\n",
			   settings->common.user, process_host(arena),
			   settings->verify ? "would set" : "sets", number,
			   settings->common.submission.priority);
	for (size_t i = 0; i < COUNT_OF(changes); i++) {
		struct text_list options = text_split(arena, changes[i].options, ' ');
		bool changed = false;

		list_each (option, &options)
			changed |= text_listed(&settings->given, *option);
		if (changed)
			buf_printf(&cli->out.text, "%s %s of job %" PRId64 "\n",
				   settings->verify ? "would modify" : "modified", changes[i].what,
				   number);
		if (changed && altered->details.n && text_after(changes[i].options, "-hold_jid"))
			tell_predecessors(cli, altered,
					  text_is(changes[i].options, "-hold_jid_ad"));
	}
}

static void validate(struct cli *cli, const struct job *job)
{
	bool waits = job->state == JOB_PENDING && !job->holds,
	     hopeless = waits && job->wait.cause == WAIT_NEVER_FITS;

	buf_printf(&cli->out.text, "verification: %s\n",
		   hopeless ? "no suitable queues" :
		   waits    ? "found suitable queue(s)" :
			      "job is already running or is held");
	cli->status = hopeless ? GE_REJECTED : cli->status;
}

static bool alter(struct cli *cli, struct ge_run *state, const char *name, struct error *err)
{
	struct request request = { .kind = REQUEST_LIST,
				   .names = { &name, 1, 1 },
				   .details = true };
	struct ge_settings *settings = &state->settings;
	struct reply found, reply = { 0 };

	if (!cli_call(cli, &request, &found, err))
		return false;
	if (!found.jobs.n || !found.details.n)
		return true;
	const struct job *job = found.jobs.at;
	if (!ge_prepare_alteration(settings, &state->line,
				   &(struct job_view){ job, found.details.at, found.server },
				   err) ||
	    !ge_place(&cli->asker, settings, job, err))
		return false;
	if (settings->validate) {
		validate(cli, job);
		return true;
	}
	struct request change = { .kind = REQUEST_ALTER,
				  .submission = settings->common.submission,
				  .names = request.names };
	if (!settings->verify && !cli_call(cli, &change, &reply, err))
		return false;
	if (reply.failures.n)
		return true;
	request.history = true;
	if (!settings->verify && change.submission.given & GIVEN_DEPENDENCIES &&
	    !cli_call(cli, &request, &reply, err))
		return false;
	tell_changes(cli, settings, job->id.number, &reply);
	return true;
}

static bool select_jobs(struct cli *cli, struct ge_run *state, struct ge_selection *selection,
			struct error *err)
{
	struct ge_settings *settings = &state->settings;

	if (!ge_arguments_apply(settings, &state->line.arguments, err))
		return false;
	if (settings->common.block)
		return fail(err, ERROR_USAGE, "-W block is for qsub only");
	if (!settings->given.n)
		return fail(err, ERROR_USAGE, "say what to change, like -l h_rt=2:00:00");
	selection->caller = settings->common.user;
	if (settings->users)
		selection->users = text_split(&cli->arena, settings->users, ',');
	list_each (word, &state->line.arguments.operands.words) {
		if (**word == '-')
			return fail(err, ERROR_USAGE,
				    "\"%.80s\" is no job: options come first, and a script's "
				    "arguments cannot be changed",
				    *word);
		if (!ge_selection_add(&cli->arena, selection, *word, err))
			return false;
	}
	if (selection->items.n)
		return true;
	return settings->users ? ge_selection_add(&cli->arena, selection, "*", err) :
				 fail(err, ERROR_USAGE, "name at least one job");
}

static bool run(struct cli *cli, void *context, struct error *err)
{
	struct ge_selection selection = { 0 };
	struct arena *arena = &cli->arena;
	struct reply listing;

	if (!select_jobs(cli, context, &selection, err))
		return false;
	struct request request = ge_selection_request(arena, &selection);
	if (!client_call(&cli->client, arena, &request, &listing, err))
		return false;
	if (listing.refused && listing.failures.n)
		return fail(err, listing.failures.at->kind, "%s", listing.failures.at->text);
	struct ge_match_list matches = ge_selection_match(arena, &selection, &listing);
	list_each (match, &matches) {
		if (!match->job) {
			report(cli, &(struct failure){
					    ERROR_UNKNOWN_JOB, "", "",
					    arena_printf(arena, "denied: job \"%s\" does not exist",
							 match->item->text) });
		} else if (match->item->tasks.n) {
			cli_warn("denied",
				 "the selected option works only on jobs and not on tasks");
			cli->status = NOT_FOR_TASKS;
		} else if (!alter(cli, context, ge_match_name(arena, match, NO_INDEX), err)) {
			report(cli, &(struct failure){ err->kind, "", err->where, err->text });
		}
	}
	return true;
}

static const struct command command = {
	.name = "qalter",
	.usage = "OPTION... JOB[,JOB]...",
	.summary =
		"Change what jobs ask for, as in Grid Engine. A job is an id, a name or a pattern.",
	.options = { ge_job_options, ge_batch_options, ge_qalter_options },
	.is_ge = true,
	.prepare = ge_run_prepare,
	.run = run,
	.report = report,
};

static struct ge_run state = { .tables = ge_qalter_tables };

const struct form ge_qalter_form = { &command, &state };
