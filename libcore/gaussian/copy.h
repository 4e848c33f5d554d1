/* The text that Gaussian is given: the input, with its Link 0 as repaired and its steps closed. */
#ifndef TICKQ_GAUSSIAN_COPY_H
#define TICKQ_GAUSSIAN_COPY_H

#include "libcore/gaussian/deck.h"

const char *copy_write(struct arena *arena, const struct deck *deck, struct findings *findings);

#endif
