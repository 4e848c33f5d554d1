/* A period of history, real or simulated, as reports need it. Times are dates. */
#ifndef TICKQ_MODEL_CHRONICLE_H
#define TICKQ_MODEL_CHRONICLE_H

#include "libcore/model/absence.h"
#include "libcore/model/job.h"
#include "libcore/model/shares.h"

/* Snapshots are of the dates that are multiples of this. */
#define SAMPLE_INTERVAL_S INT64_C(300)

/* Stored in the spool. None is kept of an idle machine. */
struct use_sample {
	int64_t date, cores, busy_cores;
};
struct use_sample_list LIST_OF(struct use_sample);

/* So many cores on each of a run of nodes, which are known by their places in the chronicle. */
struct berth {
	int64_t first, count, cores;
};
struct berth_list LIST_OF(struct berth);

/* Puts them in order, and joins neighbours. The cores of two on the same nodes may be summed. */
void berths_tidy(struct berth_list *berths, bool sums_cores);

enum stint_outcome { STINT_ENDED, STINT_RUNNING, STINT_LOST, STINT_RENEWED, STINT_OUTCOME_COUNT };

/* One run of a job or a task. */
struct stint {
	struct job_id id;
	const char *name, *user, *group; /* the last is its project, if it has one */
	enum stint_outcome outcome;
	int64_t started, run;
	int64_t renewed; /* the length of the job's earlier runs that were renewed */
	int64_t wait, effective_wait;
	int64_t cores, walltime;
	int64_t points;
	bool hides_points; /* from whoever asked */
	struct berth_list berths;
};

struct chronicle_node {
	const char *name;
	int64_t cores;
};

struct allotment {
	const char *name;
	double share;
};
struct allotment_list LIST_OF(struct allotment);

struct chronicle {
	const char *label, *source; /* the policy and the log; or "history" and the server */
	bool is_simulated;
	int64_t since, until;
	bool is_complete; /* nothing is known after `until` */
	int64_t dropped;  /* jobs that a simulation could not run */
	struct LIST_OF(struct chronicle_node) nodes;
	struct LIST_OF(struct stint) stints;
	struct absence_list absences;
	struct use_sample_list samples; /* by date */

	/* The part of the machine that is due to each project with none below it. Where there are
	 * no projects, the shares of the users that the site lists. */
	struct allotment_list projects, users;
};
struct chronicle_list LIST_OF(struct chronicle);

extern const struct schema use_sample_schema, chronicle_schema;

/* Wait plus run, over the run or 10 seconds if that is more; at least 1. */
double bounded_slowdown(int64_t wait, int64_t run);

/* Fills in `projects` and `users`. */
void chronicle_allot(struct arena *arena, const struct policy *policy, struct chronicle *chronicle);

/* The file that qsim saves, and qreport reads. Reading appends, and points into the contents. */
void chronicles_write(const struct chronicle_list *chronicles, struct buf *out);
MUST_CHECK bool chronicles_read(struct arena *arena, const char *path, struct bytes contents,
				struct chronicle_list *chronicles, struct error *err);

#endif
