/* A plan together with what it was made from, for those who ask about single jobs. */
#ifndef TICKQ_POLICY_SITUATION_H
#define TICKQ_POLICY_SITUATION_H

#include "libcore/policy/assign.h"

/* It points into itself. */
struct situation {
	const struct world *world;
	struct survey survey;
	struct plan plan;
	const struct aftermath *aftermath; /* NULL unless the plan was asked to explain */
	int64_t now;
};

MUST_CHECK bool situation_assess(struct situation *situation, struct arena *arena,
				 const struct world *world, const struct policy *policy,
				 const struct plan_request *request, struct error *err);

/* The place of a job among the world's, or that of its array if it has no record; else SIZE_MAX. */
size_t world_place(const struct world *world, struct job_id id);

/* The first rank that the job at that place has in the plan, or SIZE_MAX. */
size_t situation_rank(const struct situation *situation, size_t place);

/* The plan's first start of the job at that place, or NULL. */
const struct start *situation_start(const struct situation *situation, size_t place);

static inline const struct waiting *situation_at(const struct situation *situation, size_t rank)
{
	return &situation->survey.snapshot.waiting.at[situation->plan.ranking.order[rank].place];
}

static inline const struct verdict_on *situation_verdict(const struct situation *situation,
							 size_t rank)
{
	return &situation->plan.verdicts[situation->plan.ranking.order[rank].place];
}

#endif
