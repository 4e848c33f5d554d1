/* What jobinfo and waitest learn from the policy. It is worked out for each request. */
#ifndef TICKQ_MODEL_ADVICE_H
#define TICKQ_MODEL_ADVICE_H

#include "libcore/model/job.h"

#define ADVISED_JOB_LIMIT 100 /* in one request for ADVICE_FULL */
#define SEARCHED_JOB_LIMIT 5  /* of those, for which other requests are tried */
#define RIVALS_SHOWN 5

enum advice_scope {
	ADVICE_STARTS,	/* of the named jobs, or else of the caller's that wait */
	ADVICE_FULL,	/* on the named jobs */
	ADVICE_TYPICAL, /* samples, in the submission's queue and project */
	ADVICE_SCOPE_COUNT
};

struct advice_query {
	enum advice_scope scope;
};

enum prospect {
	PROSPECT_NONE, /* nothing of it waits */
	PROSPECT_NOW,  /* the next pass starts it */
	PROSPECT_DATED,
	PROSPECT_UNDATED, /* behind a job with no walltime, or a suspended one */
	PROSPECT_HELD,
	PROSPECT_DEPENDENT, /* on a job that has no estimate */
	PROSPECT_NO_ROOM,   /* no job's end would let it start */
	PROSPECT_COUNT
};

/* When a job starts, if every job uses its whole walltime. For an array, its next task. */
struct estimate {
	enum prospect prospect;
	int64_t start;	    /* 0 unless it is now or dated */
	int64_t last_start; /* of an array's last task, or 0 */
	bool is_rough;	    /* from the amount of work ahead, not from a place on the nodes */
};

/* A job that is ahead in line, and may use some of the same nodes. */
struct rival {
	struct job_id id;
	bool is_array;
	const char *owner;
	int64_t cores, walltime; /* of each task */
	struct estimate estimate;
	int64_t tasks; /* that wait */
};

/* Places count from 1, and an array once. All is 0 for a job that is not in line. */
struct line_view {
	int64_t place, length;
	int64_t rivals, rival_cores;
	struct LIST_OF(struct rival) first_rivals;
	bool has_room; /* that backfill must leave free */
};

/* A change with which the job would start now. */
struct offer {
	bool is_shorter, is_smaller; /* with neither, it is the release of its hold */
	struct job job;		     /* as it would be */
	struct chunk chunk;	     /* to ask for, if it is smaller */
};
struct offer_list LIST_OF(struct offer);

/* On one job. All but the estimate is for ADVICE_FULL only. */
struct counsel {
	struct estimate estimate;
	struct text_list nodes;	  /* on which it starts now */
	struct job_id after_job;  /* whose end is its start; number 0 for none */
	const char *after_window; /* likewise a maintenance or a reservation */
	int64_t limit_running,
		limit_kept; /* of the limit that it waits for: in use, and kept for waiting jobs */
	struct line_view line;
	bool was_searched; /* for offers */
	struct offer_list offers;
	int64_t running_points; /* of its present run, or those of its tasks */
};

/* A job that the caller might submit now. */
struct sample {
	struct job job;
	struct chunk chunk; /* as it would be asked for */
	struct estimate estimate;
};

struct advice {
	struct LIST_OF(struct counsel) counsels; /* one for each job of the reply */
	struct LIST_OF(struct sample) samples;
};

extern const struct schema advice_query_schema, advice_schema;

#endif
