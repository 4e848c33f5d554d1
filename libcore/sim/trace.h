/*
 * A workload to replay, and the outages of the machine meanwhile. Times count from its beginning.
 */
#ifndef TICKQ_SIM_TRACE_H
#define TICKQ_SIM_TRACE_H

#include "libcore/base/buf.h"
#include "libcore/base/namemap.h"
#include "libcore/model/job.h"

#define TRACE_JOB_LIMIT 20000000
#define TRACE_TIME_LIMIT INT64_C(10000000000)

struct trace_job {
	int64_t number, submit, run;
	int64_t walltime; /* 0 for none */
	int64_t cores;
	float busy; /* the part of its cores' time that it used */
	const char *user, *group, *project, *queue, *qos;
	const struct resources *shape; /* NULL if only the cores are known */

	/* As it really went; only for export. The status is SWF's. */
	int64_t waited;
	int status;
};
struct trace_job_list LIST_OF(struct trace_job);

struct drop {
	const char *reason;
	int64_t count;
};
struct drop_list LIST_OF(struct drop);

/* `reason` must outlast the list. */
void drops_count(struct arena *arena, struct drop_list *drops, const char *reason);

struct outage {
	int64_t start, end;
	bool is_failure; /* it comes unannounced, and ends the jobs there */
	int64_t count; /* of nodes, or of a flat pool's processors; 0 if they are named, or for all
			*/
	struct text_list nodes;
	int line;
};

struct trace {
	struct trace_job_list jobs; /* by their submit times */
	struct drop_list drops;	    /* of those that were left out as unusable */
	int64_t procs;		    /* of the machine that it was logged on, or 0 */
	int64_t began;		    /* the date of time 0, or 0 */
	struct LIST_OF(struct outage) outages;
};

/* A whole file, or with "-" standard input; unpacked if it is gzip's. */
MUST_CHECK bool trace_read_file(struct arena *arena, const char *path, struct bytes *text,
				struct error *err);

/* Lines of "START END all|COUNT|NODES [failure|maintenance]". */
MUST_CHECK bool trace_parse_outages(struct arena *arena, const char *path, struct bytes text,
				    struct trace *trace, struct error *err);

/* From finished jobs and tasks. */
void trace_from_history(struct arena *arena, const struct job_list *jobs, struct trace *trace);

struct trace_filter {
	int64_t from, to, widest; /* by submit time, and cores */
	double load;		  /* 2 brings the jobs twice as fast */
	const char *qos;	  /* given to that percentage of the jobs, always the same ones */
	double qos_percent;
};

/* Also puts the jobs in order, keeping that of equal times. */
void trace_filter(struct arena *arena, struct trace *trace, const struct trace_filter *filter);

/* As a message calls it. */
const char *trace_file_name(const char *path);

#endif
