/* What begins and ends on the machine within a period, in order of time. */
#ifndef TICKQ_REPORT_TIMELINE_H
#define TICKQ_REPORT_TIMELINE_H

#include "libcore/model/chronicle.h"
#include "libcore/report/period.h"

/* A stint or an absence, cut to the period, and never of no length. */
struct stay {
	const struct stint *stint;
	const struct absence *absence;
	int64_t start, end;
	struct berth_list berths;
};

struct turn {
	int64_t date;
	const struct stay *stay;
	bool begins;
};

struct timeline {
	const struct chronicle *chronicle;
	struct period period;
	struct LIST_OF(struct stay) stays;
	struct LIST_OF(struct turn) turns; /* at one date, the ends come first */

	/* With the cores numbered through all nodes: each node's first, and then their number. */
	int64_t *first_core, cores;
};

MUST_CHECK bool timeline_make(struct arena *arena, const struct chronicle *chronicle,
			      struct period period, struct timeline *timeline, struct error *err);

/* The place of the node that has that core. */
size_t timeline_node_of(const struct timeline *timeline, int64_t core);

/* In ascending edges: the last of the first `count` that is not above the value. */
size_t edge_below(const int64_t *edges, size_t count, int64_t value);

#endif
