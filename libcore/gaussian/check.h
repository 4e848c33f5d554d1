/*
 * The faults that make Gaussian stop in its first seconds. Only what is sure to fail is an error;
 * whatever is not understood turns off the checks that would depend on it.
 */
#ifndef TICKQ_GAUSSIAN_CHECK_H
#define TICKQ_GAUSSIAN_CHECK_H

#include "libcore/gaussian/deck.h"

/* Everything but Link 0, which files.h and sizing.h have. */
void check_deck(const struct surroundings *around, const struct deck *deck,
		struct findings *findings);

/* Parts of that. */
void check_route(const struct step *step, struct findings *findings);
void check_molecules(const struct step *step, struct findings *findings);

#endif
