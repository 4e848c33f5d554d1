/* For the programs that every job passes through. Without cli.h they load neither LMDB nor
 * libconfuse, which would be a tenth of a short job's cost. */
#ifndef TICKQ_CMD_HELPER_H
#define TICKQ_CMD_HELPER_H

#include "libcore/base/arena.h"

typedef bool helper_fn(struct arena *arena, const struct text_list *arguments, struct error *err);

/* Runs it, prints its error after the name, and returns the exit status. */
int helper_main(const char *name, helper_fn *run, char **argv);

#endif
