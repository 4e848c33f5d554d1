/*
 * Finished jobs as a log shows them: far smaller than their records, so that many fit in a reply.
 */
#ifndef TICKQ_MODEL_HISTORY_H
#define TICKQ_MODEL_HISTORY_H

#include "libcore/model/job.h"

/* In one reply: jobs and tasks, and the bytes of their text. */
#define HISTORY_LIMIT 250000
#define HISTORY_TEXT_LIMIT ((size_t)(64 * MIB))

/* Its times, nodes and use are those of its last run; its points are those of all its runs. */
struct past_job {
	struct job_id id;
	bool is_array; /* one that never started; any other is given as its tasks */
	const char *name, *owner, *group, *project, *queue, *jobtype;
	const char *nodes;   /* with commas between them */
	const char *command; /* empty unless details were asked for, and the caller may see them */
	const char *reason;  /* why it ended, in one line */
	bool has_note;	     /* of the job's own, which the reason gives if it failed */
	int64_t submitted, started, ended, reruns;
	struct amount amount;
	struct consumption used;
	struct ending ending; /* without its text */
	int64_t charged, refunded;
	int64_t priority, reservation;

	/* These are empty unless details were asked for. */
	enum dialect dialect;
	const char *account;
	struct text_list traits;
	struct resources resources;
};

struct history {
	struct LIST_OF(
		struct past_job) jobs; /* in the order of their ends, and then of their ids */
	bool is_charging;
};

extern const struct schema history_schema;

#endif
