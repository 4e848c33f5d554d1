/*
 * The calendar of the nodes, together with one for each hard limit, on which a forecast books run
 * after run. Times are as in calendar.h. If memory runs out, the arena is marked.
 */
#ifndef TICKQ_POLICY_TIMETABLE_H
#define TICKQ_POLICY_TIMETABLE_H

#include "libcore/policy/calendar.h"

#define LIKENESSES_KEPT 1024

/* A limit on what runs at once. Its lane counts jobs as memory. */
struct cap {
	struct amount most;
	struct lane lane;
	double busy_until; /* for rough estimates */
};

/* Some runs of one job. */
struct runs {
	const struct waiting *job;
	struct cap *own_cap; /* an array's, or NULL */
	int64_t from, count;
};

struct booked {
	int64_t first, last; /* of the starts; NO_END if there is no room */
	bool is_rough;
};

struct timetable {
	struct calendar calendar;
	struct LIST_OF(struct cap) caps;      /* by the places of the census's quotas */
	double busy_until[JOBTYPE_LIMIT + 1]; /* the nodes of each type, for rough estimates */
	int64_t latest;			      /* start of a job that no limit delayed */
	size_t work;
	struct likeness {
		struct waiting job;
		int64_t start; /* before which there is no room for its like */
	} likenesses[LIKENESSES_KEPT];
};

/* With the running jobs. NULL if memory runs out. */
struct timetable *timetable_open(struct arena *arena, const struct snapshot *snapshot, int64_t now);

/* When a running job gives back its room. */
int64_t timetable_end_of(const struct timetable *table, const struct running *job);

/* For an array that may run so many tasks at once; and to count one that runs until `end`. */
struct cap cap_on_tasks(int64_t limit);
void timetable_count_task(struct timetable *table, struct cap *cap, int64_t end);

/*
 * Books one run, from `runs->from`, in that room. It counts against its limits from `counted`, as a
 * job for which a plan keeps room does so at once.
 */
void timetable_enter(struct timetable *table, const struct runs *runs,
		     const struct holding_list *room, int64_t counted);

/* Books them as early as can be; with a count of 0, only looks where one would go. */
struct booked timetable_book(struct timetable *table, const struct runs *runs);

#endif
