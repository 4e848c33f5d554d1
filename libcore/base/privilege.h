/* What a program that serves other users does about all that it has inherited from its caller. */
#ifndef TICKQ_BASE_PRIVILEGE_H
#define TICKQ_BASE_PRIVILEGE_H

#include "libcore/base/arena.h"

#include <sys/types.h>

/* First thing in main: drops the descriptors, environment, folder, umask and signal settings. */
MUST_CHECK bool privilege_distrust_caller(struct error *err);

/*
 * For root: takes the limits, priorities and CPUs of a fresh login. A hard limit stays where the
 * kernel refuses, as in a container.
 */
void privilege_reset_limits(void);

/*
 * ERROR_SYSTEM, with the likely cause and its cure, unless a setuid program runs as that user id.
 */
MUST_CHECK bool privilege_check_setuid(const char *program, const char *account, uid_t uid,
				       struct error *err);

/*
 * Checks that only root can change the file, or any folder on the way to it, through every link.
 * ERROR_CONFIG if others can. The path is absolute.
 */
MUST_CHECK bool privilege_check_roots(struct arena *arena, const char *path, struct error *err);

#endif
