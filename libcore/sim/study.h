/* One trace, replayed under each of several configurations with each of several policies. */
#ifndef TICKQ_SIM_STUDY_H
#define TICKQ_SIM_STUDY_H

#include "libcore/sim/summary.h"

struct study {
	struct text_list configs;  /* paths; an empty one stands for the defaults */
	struct text_list policies; /* names; an empty one, for the configuration's own */
	struct node_view_list
		nodes;	    /* as they really are, for sizes that are left to be detected */
	const char *qos;    /* that each configuration must define; or NULL */
	const char *source; /* if set, each run gets a chronicle that names this */
	struct replay_options how;
};

/* Appends a labelled summary for each run. After each, the progress is told 0 of 0. */
MUST_CHECK bool study_run(struct arena *arena, const struct study *study, const struct trace *trace,
			  struct summary_list *runs, struct error *err);

/* The runs' chronicles, as a file for qreport. */
void study_save(const struct summary_list *runs, struct buf *out);

#endif
