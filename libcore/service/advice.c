/* The request for why jobs wait and when they start, answered from a plan made for it. */
#include "libcore/base/text.h"
#include "libcore/model/cost.h"
#include "libcore/policy/counsel.h"
#include "libcore/service/suppose.h"
#include "spool/depend.h"

struct adviser {
	struct txn *txn;
	struct call *call;
	struct world world;
	struct situation situation;
	struct forecast *forecasts;
	size_t searched;
};

static bool add_named(struct txn *txn, struct call *call, struct job *job, struct error *err)
{
	list_add(txn->arena, &call->reply.jobs, *job);
	return arena_check(txn->arena, err);
}

/* As the next pass will. A job whose dependency can never be met gets its ending, and stays. */
static bool settle_dependencies(struct txn *txn, struct job_list *jobs, struct error *err)
{
	list_each (job, jobs) {
		const char *met, *never;
		bool unsettled;

		if (!job_is_unsettled(txn, jobs, job, &unsettled, err))
			return false;
		if (!unsettled || !job_unstarted(job))
			continue;
		if (!job_judge(txn, job, &met, &never, err) ||
		    (job->state == JOB_PENDING &&
		     !job_advance(job, EVENT_DEPENDENCY_MET, txn->now, err)))
			return false;
		if (*never)
			job->ending = (struct ending){ .cause = END_DEPENDENCY, .text = never };
	}
	return true;
}

static bool load_world(struct txn *txn, const struct call *call, struct world *world,
		       struct error *err)
{
	return call_world(txn, call, world, err) && settle_dependencies(txn, &world->jobs, err);
}

/* SIZE_MAX unless it waits. */
static size_t place_of(const struct adviser *adviser, const struct job *job)
{
	return adviser->world.jobs.at && job_unstarted(job) ?
		       world_place(&adviser->world, job->id) :
		       SIZE_MAX;
}

static bool look_ahead(struct adviser *adviser, struct error *err)
{
	struct situation *situation = &adviser->situation;
	struct txn *txn = adviser->txn;

	if (!call_foresee(txn, &adviser->world, situation, err))
		return false;
	adviser->forecasts =
		arena_alloc(txn->arena, adviser->world.jobs.n, sizeof *adviser->forecasts);
	if (!adviser->forecasts)
		return out_of_memory(err);
	list_each (job, &adviser->call->reply.jobs)
		if (place_of(adviser, job) != SIZE_MAX)
			adviser->forecasts[place_of(adviser, job)].is_wanted = true;
	return forecast(txn->arena, situation, adviser->forecasts, &(struct probe_list){ 0 }, err);
}

/* A task that has no record starts between its array's next one and its last, by its turn. */
static struct estimate task_estimate(const struct job *array, int64_t index, struct estimate whole)
{
	int64_t before = 0, count = job_unstarted(array);

	list_each (run, &array->array.untouched)
		if (run->first < index)
			before += (MIN(run->last, index - 1) - run->first) / run->step + 1;
	if (!before || !whole.start || whole.last_start == whole.start)
		return (struct estimate){ whole.prospect, whole.start, .is_rough = whole.is_rough };
	if (!whole.last_start)
		return (struct estimate){ PROSPECT_UNDATED };
	double turn = (double)before / (double)MAX(count - 1, 1);
	return (struct estimate){ PROSPECT_DATED,
				  whole.start + (int64_t)(turn *
							  (double)(whole.last_start - whole.start)),
				  .is_rough = true };
}

/* Only for a job that its caller could alter without touching a run. */
static bool is_negotiable(const struct adviser *adviser, const struct job *job,
			  const struct counsel *counsel)
{
	const struct call *call = adviser->call;

	return (call->is_manager ||
		(text_is(job->owner, call->caller) && !(job->holds & ~HOLD_USER))) &&
	       job->state == JOB_PENDING && !job_is_task(job) && job->resources.chunks.n &&
	       counsel->estimate.prospect != PROSPECT_NOW && !job_awaited(job) &&
	       job->not_before <= adviser->txn->now && adviser->searched < SEARCHED_JOB_LIMIT;
}

static bool advise_waiting(struct adviser *adviser, struct job *job, size_t place,
			   struct counsel *counsel, struct error *err)
{
	const struct job *current = &adviser->world.jobs.at[place];

	job->dependencies = current->dependencies;
	job->ending = current->ending;
	job->wait = adviser->situation.aftermath[place].wait;
	job->wait.estimate = job->reservation ? job->wait.estimate : 0;
	counsel->estimate = adviser->forecasts[place].estimate;
	if (job_is_task(job) && job_is_array(current))
		counsel->estimate = task_estimate(current, job->id.index, counsel->estimate);
	if (adviser->call->request.advice.scope != ADVICE_FULL)
		return true;
	counsel_fill(adviser->txn->arena, &adviser->situation, adviser->forecasts, place,
		     &job->wait, counsel);
	/* The room is for the array's next task. */
	counsel->line.has_room &= !(job_is_task(job) && counsel->estimate.is_rough);
	counsel->was_searched = is_negotiable(adviser, job, counsel);
	adviser->searched += counsel->was_searched;
	return !counsel->was_searched ||
	       suppose_changes(adviser->txn, adviser->call, &adviser->world, place,
			       &counsel->offers, err);
}

static int64_t running_points(const struct adviser *adviser, const struct job *job)
{
	int64_t points = cost_so_far(job, adviser->txn->now_ms);

	if (job->array.placed && adviser->call->request.advice.scope == ADVICE_FULL)
		list_each (task, &adviser->world.jobs)
			if (task->id.number == job->id.number)
				points += cost_so_far(task, adviser->txn->now_ms);
	return points;
}

bool handle_advice(struct txn *txn, struct call *call, struct error *err)
{
	struct adviser adviser = { txn, call };
	bool lists_own = !call->request.names.n, needs_world = lists_own;

	if (call->request.advice.scope == ADVICE_TYPICAL)
		return load_world(txn, call, &adviser.world, err) &&
		       suppose_samples(txn, call, &adviser.world, err);
	if (!call_visit_named(txn, call, add_named, err))
		return false;
	if (call->request.advice.scope == ADVICE_FULL &&
	    (lists_own || call->reply.jobs.n > ADVISED_JOB_LIMIT))
		return fail(err, ERROR_USAGE, "name from 1 to %d jobs or tasks, or a whole array",
			    ADVISED_JOB_LIMIT);
	list_each (job, &call->reply.jobs)
		needs_world |= job_unstarted(job) || job->array.placed;
	if (needs_world && !load_world(txn, call, &adviser.world, err))
		return false;
	list_each (job, &adviser.world.jobs)
		if (lists_own && job_unstarted(job) && text_is(job->owner, call->caller))
			list_add(txn->arena, &call->reply.jobs, *job);
	if (needs_world && !look_ahead(&adviser, err))
		return false;
	list_each (job, &call->reply.jobs) {
		struct counsel counsel = { .running_points = running_points(&adviser, job) };
		size_t place = place_of(&adviser, job);

		if (place != SIZE_MAX && !advise_waiting(&adviser, job, place, &counsel, err))
			return false;
		list_add(txn->arena, &call->reply.advice.counsels, counsel);
	}
	return true;
}
