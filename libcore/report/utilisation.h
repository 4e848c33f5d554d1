/* How much of the machine was used, step by step; qreport(1) defines the figures. */
#ifndef TICKQ_REPORT_UTILISATION_H
#define TICKQ_REPORT_UTILISATION_H

#include "libcore/report/timeline.h"

struct step {
	struct period period;
	double offered, used, down, reserved; /* core-seconds */
	double seen_busy, seen_cores;	      /* summed over its snapshots */
	int64_t snapshots;
	int64_t missed; /* of those: no pass took them, and the job records stand in */
};

struct utilisation {
	enum pace pace;
	struct LIST_OF(struct step) steps;
	struct step whole;
};

MUST_CHECK bool utilisation_measure(struct arena *arena, const struct timeline *timeline,
				    enum pace pace, struct utilisation *utilisation,
				    struct error *err);

/* NAN, which stands for an unknown figure, if the whole is nothing. */
double fraction_of(double part, double whole);

double step_corrected(const struct step *step);
double step_by_snapshots(const struct step *step);

#endif
