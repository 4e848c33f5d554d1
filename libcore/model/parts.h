/*
 * A placed job has a part on each of its nodes. The first runs the script; the others, its sisters,
 * only hold their cores and admit its remote commands.
 *
 * The first is launched when every sister is ready. When any part ends, all are stopped. The run is
 * over when all have ended, and only then is its outcome known.
 */
#ifndef TICKQ_MODEL_PARTS_H
#define TICKQ_MODEL_PARTS_H

#include "libcore/base/namemap.h"
#include "libcore/model/orders.h"

/* For a job that has just been given its slots. */
void parts_begin(struct arena *arena, struct job *job);

/* NULL if the job has none there. */
struct part *part_on(const struct job *job, const char *node);

/* An index of these jobs by the nodes of their parts, for jobs_at_node. */
struct job_ref_list LIST_OF(struct job *);
struct namemap jobs_by_node(struct arena *arena, const struct job_list *jobs);
const struct job_ref_list *jobs_at_node(const struct namemap *index, const char *node);

/* Whether the slot's cores are still in use. */
bool part_holds_slot(const struct job *job, const struct slot *slot);

/* While this is true, the script has surely not been launched. */
bool parts_await_sisters(const struct job *job);
bool parts_are_ending(const struct job *job);

/* The first part that has not ended, or NULL. */
const struct part *parts_remaining(const struct job *job);

/* Takes in a node's word, and sums up the job's consumption. False if it was no news. */
bool part_update(struct job *job, struct part *part, const struct run_status *run, int64_t now_ms);

struct outcome {
	enum {
		OUTCOME_ENDED,
		OUTCOME_NODE_FAILED, /* before the script began */
		OUTCOME_SENT_BACK,   /* by a prologue */
		OUTCOME_RERUN
	} kind;
	const char *node;     /* whose word decided it */
	struct ending ending; /* its text says why, if the job is to be queued again */
	int64_t ended_ms;
};

/* For a job with no part remaining. */
struct outcome parts_outcome(struct arena *arena, const struct job *job);

#endif
