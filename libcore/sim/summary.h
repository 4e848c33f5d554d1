/*
 * The figures of one replay. Bounded slowdown is (wait + run) / run, with the run taken as at least
 * 10 seconds and the result as at least 1. Percentiles are by nearest rank.
 */
#ifndef TICKQ_SIM_SUMMARY_H
#define TICKQ_SIM_SUMMARY_H

#include "libcore/sim/replay.h"

enum figure { FIGURE_WAIT, FIGURE_EFFECTIVE_WAIT, FIGURE_SLOWDOWN, FIGURE_COUNT };
enum statistic {
	STATISTIC_MEAN,
	STATISTIC_P50,
	STATISTIC_P90,
	STATISTIC_P99,
	STATISTIC_MAX,
	STATISTIC_COUNT
};
enum grouping { BY_SIZE, BY_LENGTH, BY_PROJECT, BY_QOS, BY_USER, GROUPING_COUNT };

extern const char *const figure_names[FIGURE_COUNT], *const statistic_names[STATISTIC_COUNT],
							     *const grouping_names[GROUPING_COUNT];

struct cohort {
	const char *name;
	int64_t jobs;
	double core_seconds;
	double figures[FIGURE_COUNT][STATISTIC_COUNT];
};

struct summary {
	const char *label, *policy, *config; /* the last may be empty */
	struct chronicle chronicle;	     /* empty unless it is to be saved */
	struct replay replay;
	int64_t dropped;
	double utilisation, corrected_utilisation;
	struct cohort all;
	struct LIST_OF(struct cohort) groups[GROUPING_COUNT];
};
struct summary_list LIST_OF(struct summary);

/* Fills in what follows `replay`. */
MUST_CHECK bool summary_make(struct arena *arena, const struct trace *trace,
			     struct summary *summary, struct error *err);

#endif
