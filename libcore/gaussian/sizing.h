/*
 * A job's cores, memory, GPUs and time. Each is the option's, else the largest in the input, else
 * the site's default. An option that does not fit is refused; the others give way.
 */
#ifndef TICKQ_GAUSSIAN_SIZING_H
#define TICKQ_GAUSSIAN_SIZING_H

#include "libcore/gaussian/deck.h"
#include "libcore/gaussian/options.h"
#include "libcore/model/gaussian.h"

struct input_value {
	int64_t amount; /* 0 if no step has one */
	struct place place;
};

struct sizing {
	struct arena *arena;
	const struct gaussian_options *options;
	const struct gaussian_site *site;
	struct input_value input_cores, input_memory, input_gpus;
	bool input_counts_threads;

	struct amount amount; /* of the job */
	int64_t walltime, gaussian_memory;
	const char *cores_from, *memory_from, *walltime_from; /* in words */
};

/* Fills in the rest from the first three members: what to ask the service about. */
void sizing_begin(struct sizing *sizing, const struct deck *deck, struct findings *findings);
MUST_CHECK bool sizing_settle(struct sizing *sizing, const struct fit *fit,
			      struct findings *findings, struct error *err);

/*
 * Makes Link 0 agree; with -noedit, warns where it does not. Fails for Linda, unless it is allowed.
 */
MUST_CHECK bool sizing_impose(const struct sizing *sizing, struct deck *deck,
			      struct findings *findings, struct error *err);

/* Whether Link 0 gives a count of threads, which must not be mixed with a list of cores. */
bool sizing_counts_threads(const struct sizing *sizing);

#endif
