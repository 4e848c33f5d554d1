/*
 * The job script. It holds all its directives, so that jsub can take it as it is; and one line of
 * it starts with Gaussian's name and a blank, which other tools look for.
 */
#ifndef TICKQ_GAUSSIAN_SCRIPT_H
#define TICKQ_GAUSSIAN_SCRIPT_H

#include "libcore/gaussian/draft.h"

/* STEM.sh, unless that is a file of the user's own. */
const char *script_name(const struct surroundings *around, const char *stem);
const char *script_write(const struct gaussian_draft *draft);

#endif
