/* What qstat gives a line to: a job, a task, or the tasks of an array that wait alike. */
#ifndef TICKQ_DIALECT_GE_ENTRIES_H
#define TICKQ_DIALECT_GE_ENTRIES_H

#include "libcore/dialect/ge/instances.h"

/* Of finished jobs, qstat -s z shows the last so many that ended within so long. */
#define GE_ZOMBIE_LIMIT 100
#define GE_ZOMBIE_AGE_S (24 * INT64_C(3600))

enum {
	GE_SHOW_PENDING = 1 << 0,
	GE_SHOW_RUNNING = 1 << 1,
	GE_SHOW_SUSPENDED = 1 << 2,
	GE_SHOW_FINISHED = 1 << 3,
	GE_SHOW_USER_HOLD = 1 << 4,
	GE_SHOW_OPERATOR_HOLD = 1 << 5,
	GE_SHOW_SYSTEM_HOLD = 1 << 6,
	GE_SHOW_TASK_HOLD = 1 << 7,
	GE_SHOW_JOB_HOLD = 1 << 8,
	GE_SHOW_TIME_HOLD = 1 << 9,
	GE_SHOW_LIVE = GE_SHOW_PENDING | GE_SHOW_RUNNING | GE_SHOW_SUSPENDED,
};

/* The value of qstat -s, as GE_SHOW_ bits; 0 if it is not one. */
int ge_parse_states(const char *letters);

struct ge_entry {
	const struct job *job;
	const struct job_detail *detail; /* NULL unless the listing has details */
	const char *state;
	struct indices tasks; /* none unless it is of an array */
	double priority;      /* from 0 to 1 */
};
struct ge_entry_list LIST_OF(struct ge_entry);

/* Those that wait are in the order of their priorities, and the rest in that of their ids. */
struct ge_entries {
	struct ge_entry_list placed, pending, finished;
};

struct ge_entry_filter {
	int states;
	struct text_list users;			  /* patterns; none for everyone */
	const struct ge_instance_list *instances; /* where it runs, or may; NULL for anywhere */
};

/*
 * Applies the words of -u: names, patterns, @GROUP and $user; none for the caller. The service
 * knows only names, so patterns are left to the filter.
 */
void ge_choose_users(struct arena *arena, const struct text_list *given, struct request *request,
		     struct ge_entry_filter *filter);

struct ge_entries ge_entries(struct arena *arena, const struct reply *listing,
			     const struct ge_entry_filter *filter);

#endif
