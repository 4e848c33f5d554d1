/*
 * Going on from where a run was stopped. Progress is counted in parts: a step is one, but one that
 * has both Opt and Freq is two. A restart's text has as many parts as were left, so counts add up
 * over any number of restarts.
 */
#ifndef TICKQ_GAUSSIAN_RESTART_H
#define TICKQ_GAUSSIAN_RESTART_H

#include "libcore/gaussian/deck.h"
#include "libcore/gaussian/log.h"

struct position {
	int64_t parts;		 /* that are done */
	const struct step *step; /* the one that is under way; NULL if all are done */
	size_t number, count;	 /* of that step, from 1; and of all that have a route */
	bool is_optimised;	 /* its Opt is done, and its Freq is not */
};

/* For the log of a run that began when so many parts of this deck were done. */
struct position restart_position(const struct deck *deck, int64_t done_before,
				 const struct gaussian_log *log);

struct restart {
	const char *text;
	const char *account; /* of what it does, as a clause */
	bool resumes;	     /* the step does not just begin again */
};

/*
 * For a deck whose steps name their checkpoints, and a position within it. `was_resumed` says that
 * the logged run had itself resumed that part. Fails if the step needs input that cannot be picked
 * out.
 */
MUST_CHECK bool restart_write(const struct surroundings *around, const struct deck *deck,
			      const struct position *position, const struct gaussian_log *log,
			      bool was_resumed, struct restart *restart, struct error *err);

/* The keyword whose input would keep the step from being resumed from its checkpoint, or NULL. */
const struct keyword *restart_obstacle(const struct step *step);

#endif
