/* Keeping a file that is about to be replaced, as FILE.1, FILE.2 and so on; the newest is last. */
#ifndef TICKQ_GAUSSIAN_KEEP_H
#define TICKQ_GAUSSIAN_KEEP_H

#include "libcore/base/arena.h"

/* Each succeeds if there is no such file. */
MUST_CHECK bool keep_aside(struct arena *arena, const char *path, struct error *err);
MUST_CHECK bool keep_copy(struct arena *arena, const char *path, struct error *err);

#endif
