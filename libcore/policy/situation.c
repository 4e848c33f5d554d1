#include "libcore/policy/situation.h"

bool situation_assess(struct situation *situation, struct arena *arena, const struct world *world,
		      const struct policy *policy, const struct plan_request *request,
		      struct error *err)
{
	const struct snapshot *snapshot = &situation->survey.snapshot;

	*situation = (struct situation){ world, .now = request->now };
	if (!survey_take(&situation->survey, arena, world, policy, request->now, err) ||
	    !plan(arena, snapshot, request, &situation->plan, err))
		return false;
	if (request->explain)
		situation->aftermath =
			assign_aftermath(arena, world, snapshot, &situation->plan, request->now);
	return arena_check(arena, err);
}

static int by_id(const void *id, const void *job)
{
	return job_id_compare(*(const struct job_id *)id, ((const struct job *)job)->id);
}

size_t world_place(const struct world *world, struct job_id id)
{
	const struct job_list *jobs = &world->jobs;
	const struct job *job =
		jobs->n ? bsearch(&id, jobs->at, jobs->n, sizeof *jobs->at, by_id) : NULL;

	if (job)
		return (size_t)(job - jobs->at);
	return id.index == NO_INDEX ? SIZE_MAX :
				      world_place(world, (struct job_id){ id.number, NO_INDEX });
}

size_t situation_rank(const struct situation *situation, size_t place)
{
	for (size_t rank = 0; rank < situation->plan.ranking.count; rank++)
		if (situation_at(situation, rank)->tag == place)
			return rank;
	return SIZE_MAX;
}

const struct start *situation_start(const struct situation *situation, size_t place)
{
	list_each (start, &situation->plan.starts)
		if (start->job->tag == place)
			return start;
	return NULL;
}
