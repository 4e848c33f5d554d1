/* The output of qsim. */
#ifndef TICKQ_SIM_LAYOUTS_H
#define TICKQ_SIM_LAYOUTS_H

#include "libcore/sim/summary.h"

/* The runs side by side, and then a table for each grouping whose bit is set. */
void sim_show_table(const struct summary_list *runs, unsigned groupings, struct buf *out);

/* One object; for several runs, {"runs": [...]}. */
void sim_show_json(const struct summary_list *runs, struct buf *out);

/* A row for each job of each run. */
void sim_show_starts(const struct summary_list *runs, const struct trace *trace, struct buf *out);

#endif
