/* The tables that count jobs. A job belongs to the period in which it ended. */
#ifndef TICKQ_REPORT_TALLIES_H
#define TICKQ_REPORT_TALLIES_H

#include "libcore/report/figures.h"

bool stint_counts(const struct timeline *timeline, const struct stint *stint);

/* Size, walltime, accuracy and wait. */
void tally_distributions(struct arena *arena, struct figures *figures);

/* TOPIC_GROUPS or TOPIC_USERS, the busiest first. */
void tally_holders(struct arena *arena, struct figures *figures, enum topic topic);

/* The points of those jobs; NAN if there are none, or if any are hidden. */
double tally_points(const struct timeline *timeline);

#endif
