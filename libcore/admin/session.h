/*
 * The spool, opened directly by root or its owner, for work that names files and so cannot be a
 * request. Root reads and writes those files, but must leave no file of its own in the spool or the
 * log.
 */
#ifndef TICKQ_ADMIN_SESSION_H
#define TICKQ_ADMIN_SESSION_H

#include "libcore/base/account.h"
#include "libcore/config/instance.h"
#include "spool/spool.h"

struct session {
	const struct instance *instance;
	struct account site;
	const struct account *keeper; /* whose the spool's files are, unless ours */
	struct spool *spool;
};

/* `action` is qadm's, for the message to one who is not root. */
MUST_CHECK bool session_open(struct session *session, struct arena *arena, const char *action,
			     struct error *err);

/* Also after a failure to open. A `deed` that is not NULL is logged, and sched hears of it. */
void session_close(struct session *session, struct arena *arena, const char *deed);

#endif
