/*
 * The life of a job: its events, and the one function that changes its state.
 *
 *     NEW -> PENDING <-> RUNNING <-> SUSPENDED
 *               |           |  \        /
 *               |           |   STOPPING
 *               +-----> FINISHED <--+
 *
 * A rerun that is asked for goes back to PENDING by way of RECALLED.
 * Holds, dependencies and a start time are not states, but reasons for staying PENDING. An array
 * is RUNNING from the start of its first task.
 */
#ifndef TICKQ_MODEL_LIFECYCLE_H
#define TICKQ_MODEL_LIFECYCLE_H

#include "libcore/model/job.h"

/* Stored in the spool: add at the end. */
enum event_kind {
	EVENT_SUBMITTED,
	EVENT_HELD,
	EVENT_RELEASED,
	EVENT_ALTERED,
	EVENT_DEPENDENCY_MET,
	EVENT_STARTED,
	EVENT_SIGNALLED,
	EVENT_SUSPENDED,
	EVENT_RESUMED,
	EVENT_STOP_ASKED,
	EVENT_REQUEUED,
	EVENT_ENDED,
	EVENT_RERUN_ASKED,
	EVENT_KIND_COUNT
};

struct event {
	struct job_id job;
	int64_t date_ms;
	enum event_kind kind;
	const char *text;
};
struct event_list LIST_OF(struct event);

extern const struct schema event_schema;

/* Moves the job to the state that the event leads to, and stamps it. Else ERROR_JOB_STATE. */
MUST_CHECK bool job_advance(struct job *job, enum event_kind event, int64_t now, struct error *err);

enum verdict { VERDICT_NOT_YET, VERDICT_MET, VERDICT_NEVER };

/* `parent` is NULL if its record has been deleted. */
enum verdict dependency_verdict(const struct dependency *dependency, const struct job *parent);

/* As it would be written: afterok:41.head. */
const char *dependency_format(struct arena *arena, const struct dependency *dependency,
			      const char *server);

extern const char *const dependency_names[DEPENDENCY_KIND_COUNT];
extern const char *const event_names[EVENT_KIND_COUNT];

#endif
