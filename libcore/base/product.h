/* What this build is, and where its programs are. */
#ifndef TICKQ_BASE_PRODUCT_H
#define TICKQ_BASE_PRODUCT_H

#include "libcore/base/arena.h"

extern const char product_version[];

/*
 * The path of a command, or of a helper that users do not call. Programs are sought relative to
 * the running one first, so that a build tree and a moved installation both work.
 */
const char *product_command(struct arena *arena, const char *name);
const char *product_helper(struct arena *arena, const char *name);

#endif
