/* From a plan back to the spool's records. */
#ifndef TICKQ_POLICY_ASSIGN_H
#define TICKQ_POLICY_ASSIGN_H

#include "libcore/policy/plan.h"
#include "libcore/policy/survey.h"

struct assignment {
	const struct job *job;
	int64_t index; /* of the task, if the job is an array; else the job's own */
	struct slot_list slots;
	int64_t cores_held, walltime;
	bool by_cpu; /* as the class of its first node is charged */
};
struct assignment_list LIST_OF(struct assignment);

/* The plan's starts, each with the lowest free cores and GPUs of its nodes. */
struct assignment_list assign_starts(struct arena *arena, const struct world *world,
				     const struct survey *survey, const struct plan *plan);

/* What a pass leaves in a waiting job's record. */
struct aftermath {
	bool is_waiting; /* if not, the rest is unset */
	struct wait wait;
	struct age age;
	struct promise promise;
	int64_t bypassed;
};

/* One for each of the world's jobs; NULL if memory runs out. */
struct aftermath *assign_aftermath(struct arena *arena, const struct world *world,
				   const struct snapshot *snapshot, const struct plan *plan,
				   int64_t now);

struct lodging_list assign_lodgings(struct arena *arena, const struct site_node_list *nodes,
				    const struct holding_list *holdings);

#endif
