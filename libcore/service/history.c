/* The request for the jobs that ended in a period, or for the named ones. */
#include "libcore/base/text.h"
#include "libcore/model/explain.h"
#include "libcore/service/access.h"
#include "spool/jobs.h"
#include "spool/papers.h"

static const char *keep(struct call *call, const char *text)
{
	size_t length = strlen(text);

	call->text_kept += length;
	return length ? arena_text(call->arena, text, length) : "";
}

/* Of its chunks, only their sizes. */
static struct resources keep_resources(struct call *call, const struct resources *resources)
{
	struct resources kept = { .walltime = resources->walltime,
				  .cpu_time = resources->cpu_time };

	list_each (chunk, &resources->chunks)
		list_add(call->arena, &kept.chunks,
			 (struct chunk){ chunk->count, chunk->each, .host = "" });
	list_each (counted, &resources->counted)
		list_add(call->arena, &kept.counted,
			 (struct counted){ keep(call, counted->name), counted->count });
	call->text_kept += kept.chunks.n * sizeof *kept.chunks.at;
	return kept;
}

static bool add_details(struct txn *txn, struct call *call, const struct job *job,
			struct past_job *past, struct error *err)
{
	struct job_detail detail;

	if (!detail_load(txn, job->id.number, &detail, err))
		return false;
	access_censor(call, job, &detail);
	/* The program that it ran; or else what qsub was given, which names the script. */
	past->command = keep(
		call, arena_printf(txn->arena, "%.*s", TEXT_LIMIT,
				   text_join(txn->arena,
					     detail.program.n ? &detail.program : &detail.arguments,
					     " ")));
	past->dialect = detail.dialect;
	past->account = keep(call, detail.account);
	list_each (trait, &detail.traits)
		list_add(call->arena, &past->traits, keep(call, *trait));
	past->resources = keep_resources(call, &job->resources);
	return true;
}

static bool is_within_limits(const struct call *call)
{
	return call->reply.history.jobs.n <= HISTORY_LIMIT && call->text_kept <= HISTORY_TEXT_LIMIT;
}

static bool check_size(const struct call *call, struct error *err)
{
	return is_within_limits(call) ||
	       fail(err, ERROR_USAGE,
		    "that is more than %d jobs, or %zumb of their text; ask for a shorter period, "
		    "or for fewer jobs",
		    HISTORY_LIMIT, HISTORY_TEXT_LIMIT / MIB);
}

/* An array's points are those of its tasks, and must not be counted twice. */
static bool is_wanted(const struct call *call, const struct job *job)
{
	const struct request *request = &call->request;

	return !(job_is_array(job) && job->started) && job->ended >= request->since &&
	       (!request->until || job->ended < request->until) && call_wants_job(call, job);
}

static bool add_job(struct txn *txn, const struct job *job, void *context, struct error *err)
{
	struct call *call = context;

	if (!is_wanted(call, job))
		return true;
	struct text_list nodes = slots_nodes(txn->arena, &job->slots);
	struct job shown = *job;
	access_censor_note(call, &shown);
	struct past_job past = {
		.id = job->id,
		.is_array = job_is_array(job),
		.name = keep(call, job->name),
		.owner = keep(call, job->owner),
		.group = keep(call, job->group),
		.project = keep(call, job->project),
		.queue = keep(call, job->queue),
		.jobtype = keep(call, job->bill.jobtype),
		.nodes = keep(call, text_join(txn->arena, &nodes, ",")),
		.command = "",
		.account = "",
		.reason = keep(call, explain_ending(txn->arena, &shown)),
		.has_note = text_given(shown.note),
		.submitted = job->submitted,
		.started = job->started,
		.ended = job->ended,
		.reruns = job->reruns,
		.amount = resources_total(&job->resources),
		.used = job->used,
		.ending = { job->ending.cause, job->ending.exit_code, job->ending.signal, "" },
		.charged = job->bill.charged,
		.refunded = job->bill.refunded,
		.priority = job->priority,
		.reservation = job->reservation,
	};
	if (call->request.details && !add_details(txn, call, job, &past, err))
		return false;
	past.amount.cores = job_cores(job);
	list_add(call->arena, &call->reply.history.jobs, past);
	call->reply.history.is_charging |= past.charged > 0;
	return check_size(call, err);
}

static bool add_named(struct txn *txn, struct call *call, struct job *job, struct error *err)
{
	if (!job_is_array(job) && job->state != JOB_FINISHED)
		return fail(err, ERROR_JOB_STATE, "it has not finished; jobinfo shows it");
	if (!is_within_limits(call))
		return true;
	/* Too many jobs is a failure of the whole request, which is told once, at its end. */
	return ((job->state != JOB_FINISHED || add_job(txn, job, call, err)) &&
		(!job_is_array(job) || jobs_walk_tasks(txn, job->id.number, add_job, call, err))) ||
	       !is_within_limits(call);
}

static int by_end(const void *left, const void *right)
{
	const struct past_job *a = left, *b = right;

	return a->ended != b->ended ? COMPARE(a->ended, b->ended) : job_id_compare(a->id, b->id);
}

bool handle_history(struct txn *txn, struct call *call, struct error *err)
{
	const struct request *request = &call->request;
	struct history *history = &call->reply.history;
	size_t kept = 0;

	call->text_kept = 0;
	history->is_charging = call->config.policy.charging.is_on;
	if (!(request->names.n ?
		      call_visit_named(txn, call, add_named, err) && check_size(call, err) :
		      jobs_walk_finished(txn, request->since,
					 request->until ? request->until : INT64_MAX, add_job, call,
					 err)))
		return false;
	list_sort(&history->jobs, by_end);
	list_each (job, &history->jobs)
		if (!kept || by_end(job, &history->jobs.at[kept - 1]) != 0)
			history->jobs.at[kept++] = *job;
	history->jobs.n = kept;
	return true;
}
