/* Host-based ssh among the cluster's hosts, so that users need no keys of their own. */
#ifndef TICKQ_ADMIN_HOSTBASED_H
#define TICKQ_ADMIN_HOSTBASED_H

#include "libcore/admin/admin.h"

bool hostbased_is_on(void);

/* Makes this host trust those of the roster, and offer its own key to them. */
MUST_CHECK bool hostbased_set_up(struct arena *arena, const char *roster, struct error *err);

#endif
