#include "libcore/dialect/pbs/words.h"

#include "libcore/base/product.h"
#include "libcore/base/text.h"
#include "libcore/base/units.h"
#include "libcore/dialect/pbs/staging.h"
#include "libcore/model/explain.h"
#include "libcore/model/parts.h"

#include <signal.h>

#define BY_SIGNAL 256

const char *pbs_version_line(struct arena *arena)
{
	return arena_printf(arena, "pbs_version = " PBS_VERSION " (tickq %s, PBSPro-compatible)",
			    product_version);
}

char pbs_state(const struct job *job, int64_t now)
{
	switch (job->state) {
	case JOB_FINISHED:
		return job_is_task(job) ? 'X' : 'F';
	case JOB_STOPPING:
	case JOB_RECALLED:
		return 'E';
	case JOB_SUSPENDED:
		return 'S';
	case JOB_RUNNING:
		if (job_is_array(job))
			return 'B';
		return parts_are_ending(job) ? 'E' : 'R';
	default:
		if (job->holds || job_awaited(job))
			return 'H';
		return job->not_before > now ? 'W' : 'Q';
	}
}

int pbs_substate(const struct job *job, int64_t now)
{
	switch (pbs_state(job, now)) {
	case 'Q':
		return 10;
	case 'H':
		return job->holds ? 20 : 22;
	case 'W':
		return 30;
	case 'R':
		return 42;
	case 'S':
		return 43;
	case 'E':
		return 51;
	case 'B':
		return 70;
	default:
		if (job->ending.cause == END_DELETED)
			return 91;
		return job_succeeded(job) ? 92 : 93;
	}
}

int64_t pbs_exit_status(const struct job *job)
{
	static const int by_cause[END_CAUSE_COUNT] = {
		[END_NOT_STARTED] = -1,	   [END_DEPENDENCY] = -1, [END_LOST] = -4,
		[END_NODE_RESTARTED] = -4, [END_MEMORY] = -27,	  [END_CPU_TIME] = -28,
		[END_WALLTIME] = -29,
	};
	const struct ending *ending = &job->ending;

	if (by_cause[ending->cause])
		return by_cause[ending->cause];
	if (ending->signal)
		return BY_SIGNAL + ending->signal;
	/* A deleted job has not succeeded, whatever its script says on the way out. */
	return ending->cause == END_DELETED && !ending->exit_code ? BY_SIGNAL + SIGTERM :
								    ending->exit_code;
}

int pbs_block_status(const struct job *job)
{
	return job->started ? (int)((uint64_t)pbs_exit_status(job) & 0xff) : 3;
}

static const char *run_sentence(struct arena *arena, const struct job *job)
{
	const char *when = format_time(arena, "%a %b %d at %H:%M", job->started);

	if (job_is_array(job))
		return arena_printf(arena, "Job Array Began at %s", when);
	return arena_printf(arena, "Job run at %s on %s", when, pbs_exec_vnode(arena, job));
}

static const char *status_sentence(struct arena *arena, const struct job_view *view,
				   const struct reply *reply)
{
	const struct job *job = view->job;

	if (job->state == JOB_PENDING && *reply->scheduler_trouble &&
	    job->wait.cause == WAIT_UNSEEN && job_startable(job, reply->now))
		return arena_printf(arena, "Not Running: %s", reply->scheduler_trouble);
	if (job->state == JOB_PENDING)
		return arena_printf(arena, "Not Running: %s",
				    explain_wait(arena, job, view->server, reply->now));
	if (!job->started)
		return arena_printf(arena, "Job %s: %s",
				    job->reruns ? "did not run again" : "never ran",
				    explain_ending(arena, job));

	const char *run = run_sentence(arena, job);
	if (job->state == JOB_FINISHED && job_succeeded(job))
		return arena_printf(arena, "%s and finished", run);
	if (job->state == JOB_FINISHED)
		return arena_printf(arena, "%s and %s: %s", run,
				    job->ending.cause == END_DELETED ? "terminated" : "failed",
				    explain_ending(arena, job));
	if (job->state == JOB_STOPPING)
		return arena_printf(arena, "%s; %s, and its node has yet to confirm the end", run,
				    job->ending.text);
	if (job->state == JOB_RECALLED)
		return arena_printf(arena, "%s; to be rerun when its node has confirmed the end",
				    run);
	if (parts_are_ending(job) && parts_remaining(job))
		return arena_printf(arena, "%s; it is ending, which node %s has yet to confirm",
				    run, parts_remaining(job)->node);
	if (job_is_placed(job) && job->wait.cause == WAIT_NODE_AWAY)
		return arena_printf(arena,
				    "%s; node %s does not answer (see pbsnodes -l), and the job "
				    "may well be going on",
				    run, job->wait.subject);
	if (job->state == JOB_SUSPENDED)
		return arena_printf(arena, "%s; suspended until qsig -s resume", run);
	if (job->array.untouched.n)
		return arena_printf(arena, "%s; its next task: %s", run,
				    explain_wait(arena, job, view->server, reply->now));
	return run;
}

const char *pbs_comment(struct arena *arena, const struct job_view *view, const struct reply *reply)
{
	const char *status = status_sentence(arena, view, reply);

	if (*pbs_staging_sentence(view))
		status = arena_printf(arena, "%s; %s", status, pbs_staging_sentence(view));
	if (!view->detail->notices.n)
		return status;
	return arena_printf(arena, "%s (notice: %s)", status,
			    text_join(arena, &view->detail->notices, "; "));
}

int64_t pbs_node_count(struct arena *arena, const struct job *job)
{
	return job->slots.n ? (int64_t)slots_nodes(arena, &job->slots).n :
			      resources_chunk_count(&job->resources);
}

const char *pbs_exec_host(struct arena *arena, const struct job *job)
{
	struct buf text = { .arena = arena };

	list_each (slot, &job->slots) {
		buf_join(&text, "+", slot->node);
		buf_printf(&text, "/%" PRId64, slot->cores.n ? slot->cores.at[0] : 0);
		if (slot->cores.n > 1)
			buf_printf(&text, "*%zu", slot->cores.n);
	}
	return buf_text(&text);
}

static void add_amount(struct buf *text, struct amount amount)
{
	buf_printf(text, ":ncpus=%" PRId64, amount.cores);
	if (amount.memory)
		buf_printf(text, ":mem=%s", format_size(text->arena, amount.memory));
	if (amount.gpus)
		buf_printf(text, ":ngpus=%" PRId64, amount.gpus);
}

const char *pbs_exec_vnode(struct arena *arena, const struct job *job)
{
	struct buf text = { .arena = arena };

	list_each (slot, &job->slots) {
		buf_join(&text, "+", "(");
		buf_puts(&text, slot->node);
		add_amount(&text, slot_amount(slot));
		buf_char(&text, ')');
	}
	return buf_text(&text);
}

const char *pbs_select(struct arena *arena, const struct resources *resources)
{
	struct buf text = { .arena = arena };

	list_each (chunk, &resources->chunks) {
		buf_join(&text, "+", format_integer(arena, chunk->count));
		add_amount(&text, chunk->each);
		if (chunk->ranks)
			buf_printf(&text, ":mpiprocs=%" PRId64, chunk->ranks);
		if (chunk->threads)
			buf_printf(&text, ":ompthreads=%" PRId64, chunk->threads);
		if (*chunk->host)
			buf_printf(&text, ":host=%s", chunk->host);
		list_each (property, &chunk->properties)
			buf_printf(&text, ":%s%s", *property,
				   strchr(*property, '=') ? "" : "=True");
	}
	return buf_text(&text);
}

const char *pbs_place(struct arena *arena, const struct resources *resources)
{
	static const char *const names[ARRANGE_COUNT] = {
		[ARRANGE_FREE] = "free", [ARRANGE_PACK] = "pack", [ARRANGE_SCATTER] = "scatter"
	};

	return arena_printf(arena, "%s%s", names[resources->arrangement],
			    resources->exclusive ? ":excl" : "");
}

/* In the order of the HOLD_ bits. */
static const char hold_letters[] = "uos";

bool pbs_parse_holds(const char *text, int64_t *holds, struct error *err)
{
	*holds = 0;
	if (!text_is(text, "n") && !text_only(text, hold_letters))
		return fail(err, ERROR_USAGE,
			    "illegal -h value: \"%.80s\" must be n, or letters from uos", text);
	for (int i = 0; hold_letters[i]; i++)
		*holds |= strchr(text, hold_letters[i]) ? 1 << i : 0;
	return true;
}

const char *pbs_format_holds(struct arena *arena, int64_t holds)
{
	struct buf text = { .arena = arena };

	for (int i = 0; hold_letters[i]; i++)
		if (holds & 1 << i)
			buf_char(&text, hold_letters[i]);
	return text_or(buf_text(&text), "n");
}

/* Clients match these phrases, and the statuses are PBS's error numbers modulo 256. */
static const struct {
	int status;
	const char *phrase;
} failures[ERROR_KIND_COUNT] = {
	[ERROR_SYSTEM] = { 1, NULL },
	[ERROR_USAGE] = { 2, NULL },
	[ERROR_SCRIPT] = { 1, NULL },
	[ERROR_DIRECTIVE] = { 1, "directive error" },
	[ERROR_CONFIG] = { 1, NULL },
	[ERROR_VALUE] = { 166, "Illegal attribute or resource value" },
	[ERROR_UNKNOWN_RESOURCE] = { 187, "Unknown resource" },
	[ERROR_RESOURCE_MIX] = { 5, "\"-lresource=\" cannot be used with \"select\" or \"place\", "
				    "resource is" },
	[ERROR_TOO_LARGE] = { 188, "Job violates queue and/or server resource limits" },
	[ERROR_UNKNOWN_QUEUE] = { 170, "Unknown queue" },
	[ERROR_QUEUE_DISABLED] = { 173, "Queue is not enabled" },
	[ERROR_UNKNOWN_JOB] = { 153, "Unknown Job Id" },
	[ERROR_JOB_FINISHED] = { 35, "Job has finished" },
	[ERROR_JOB_STATE] = { 168, "Request invalid for state of job" },
	[ERROR_JOB_RUNNING] = { 167, "Cannot modify attribute while job running " },
	[ERROR_DENIED] = { 159, "Unauthorized Request " },
	[ERROR_UNKNOWN_NODE] = { 1, NULL },
	[ERROR_TOO_MANY] = { 228, "Maximum number of jobs already in queue" },
	[ERROR_UNKNOWN_RESERVATION] = { 1, "Unknown Reservation Id" },
	[ERROR_IN_USE] = { 1, NULL },
	[ERROR_NO_FOLDER] = { 1, NULL },
	[ERROR_TASK_RANGES] = { 166, "Illegal attribute or resource value" },
};

int pbs_failure_status(enum error_kind kind)
{
	return failures[kind].status;
}

static const char *first_line(struct arena *arena, const char *command,
			      const struct failure *failure)
{
	const char *phrase = failures[failure->kind].phrase, *subject = failure->subject;
	const char *where = *failure->where ? arena_printf(arena, "%s: ", failure->where) : "";

	if (failure->kind == ERROR_UNKNOWN_NODE)
		return arena_printf(arena, "Node: %s,  Error: Unknown node ", subject);
	if (failure->kind == ERROR_JOB_FINISHED && text_is(command, "qstat"))
		return arena_printf(
			arena, "qstat: %s %s, use -x or -H to obtain historical job information",
			subject, phrase);
	if (*subject)
		return arena_printf(arena, "%s: %s %s", command, phrase ? phrase : "job", subject);
	if (!phrase)
		return arena_printf(arena, "%s: %s%s", command, where, failure->text);
	/* These phrases run on into a name. */
	if (failure->kind == ERROR_RESOURCE_MIX || failure->kind == ERROR_UNKNOWN_RESOURCE)
		return arena_printf(arena, "%s: %s%s: %s", command, where, phrase, failure->text);
	return arena_printf(
		arena, "%s: %s%s %s%s", command, phrase,
		failure->kind == ERROR_UNKNOWN_JOB || failure->kind == ERROR_DENIED ? "" : ":",
		where, failure->text);
}

struct text_list pbs_failure_lines(struct arena *arena, const char *command,
				   const struct failure *failure)
{
	struct text_list lines = { 0 };

	list_add(arena, &lines, first_line(arena, command, failure));
	if (*failure->subject && *failure->text && failure->kind != ERROR_JOB_FINISHED)
		list_add(arena, &lines,
			 arena_printf(arena, "%s: %s: %s", command, failure->subject,
				      failure->text));
	return lines;
}
