/* qadm check: the configuration, and what usually goes wrong on a head and its nodes. It mends
 * nothing. */
#ifndef TICKQ_ADMIN_CHECK_H
#define TICKQ_ADMIN_CHECK_H

#include "libcore/admin/admin.h"
#include "libcore/model/inspection.h"

/* In a shared instance this is for root, and leaves this process the tickq account's. */
MUST_CHECK bool check_instance(struct arena *arena, const struct instance *instance,
			       struct finding_list *findings, struct error *err);

#endif
