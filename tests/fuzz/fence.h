/*
 * Keeps a target to itself, whatever its input names. The linker sends the library's calls through
 * fence.c. While the fence is up, no path outside the folder exists; the accounts are those below;
 * and to start a program, send a signal or make a socket is a finding.
 */
#ifndef TICKQ_TESTS_FENCE_H
#define TICKQ_TESTS_FENCE_H

#include "libcore/base/prelude.h"

/* Defines a stand-in. The makefile has the linker divert each function that starts a line so. */
/* NOLINTBEGIN(bugprone-macro-parentheses): types and declared names cannot take them */
#define WRAP(name, type, parameters) \
	__typeof__(name) __real_##name, __wrap_##name; \
	type __wrap_##name parameters
/* NOLINTEND(bugprone-macro-parentheses) */

/* The date stands still, unless the target moves it. */
#define FENCE_DATE INT64_C(1900000000)
extern int64_t fence_date;

/* Each has a group of the same name and id. This process's own id is ann's too. */
enum { UID_ANN = 2001, UID_BOB, UID_BOSS };

/* `folder` is the current one, absolute and with no links in it. */
void fence_raise(const char *folder);
void fence_lower(void);

#endif
