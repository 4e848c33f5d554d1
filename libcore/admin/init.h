/* Making this host the head of a shared instance. */
#ifndef TICKQ_ADMIN_INIT_H
#define TICKQ_ADMIN_INIT_H

#include "libcore/admin/admin.h"

/* Keeps a configuration, key or spool that is there. Afterwards this process is the tickq
 * account's. */
MUST_CHECK bool init_head(const struct admin *admin, bool timer, struct error *err);

#endif
