/*
 * What is free on each node, and of each counted resource, from now on: running jobs give theirs
 * back when their walltime ends, and reservations and closures take some for a while.
 *
 * Jobs with no walltime are taken to end after all others, oldest first, in a future that has no
 * dates.
 */
#ifndef TICKQ_POLICY_CALENDAR_H
#define TICKQ_POLICY_CALENDAR_H

#include "libcore/policy/lanes.h"
#include "libcore/policy/place.h"

#define UNDATED (INT64_C(1) << 42) /* and later */
#define ROOMIEST_KEPT 8

struct moment {
	int64_t time, cores;
};
struct moment_list LIST_OF(struct moment);

struct calendar {
	struct arena *arena;
	const struct snapshot *snapshot;
	int64_t now;
	struct placer placer; /* has the pieces of the last fit */
	struct lanes lanes;
	struct lane *counted; /* one for each counted resource, which it counts as cores */
	const struct holding_list *only; /* if set, no other nodes are offered */
	int64_t undated;		 /* ends given out so far */
	size_t work;			 /* lanes looked at so far */

	/* No more cores than these are free in all: a quick way to say no. */
	struct moment_list profile, dips;
	bool dips_are_stale;

	/* Likewise: a chunk that fits none of these fits no node that is ready. */
	struct amount roomiest[ROOMIEST_KEPT];
	size_t roomiest_count;
};

/* False if memory runs out. */
MUST_CHECK bool calendar_open(struct calendar *calendar, struct arena *arena,
			      const struct snapshot *snapshot, int64_t now);

/* Whether it can start now and run to its end, on nodes that are ready. */
bool calendar_fits_now(struct calendar *calendar, const struct waiting *job);

/* The same, as if nothing were reserved or closed. */
bool calendar_fits_bare(struct calendar *calendar, const struct waiting *job);

/* The first time from `from` at which it fits, on nodes that are ready or expected; or NO_END. */
int64_t calendar_earliest(struct calendar *calendar, const struct waiting *job, int64_t from);

/* Whether that very room is free for it from `start`. */
bool calendar_has_room(const struct calendar *calendar, const struct waiting *job,
		       const struct holding_list *room, int64_t start);

/* When a run from `start` ends. Each call for a job with no walltime gives a later time. */
int64_t calendar_end_of(struct calendar *calendar, const struct waiting *job, int64_t start);

/* `sign` is 1 to book the room, and -1 to give it back. */
void calendar_book(struct calendar *calendar, const struct resources *resources,
		   const struct holding_list *room, int64_t start, int64_t end, int64_t sign);
void calendar_start(struct calendar *calendar, const struct resources *resources,
		    const struct holding_list *room, int64_t end);

/* Whether the counted resources that it needs are free for a run from `start`. */
bool calendar_has_counted(const struct calendar *calendar, const struct waiting *job,
			  int64_t start);

#endif
