/* The head's side of qadm node add. */
#ifndef TICKQ_ADMIN_RECRUIT_H
#define TICKQ_ADMIN_RECRUIT_H

#include "libcore/admin/admin.h"
#include "libcore/model/inspection.h"

struct recruitment {
	struct text_list logins; /* [USER@]RANGE */
	const char *head;	 /* by which the hosts reach this one; NULL for its own name */
	bool host_based, login_only;
};

/*
 * A host that cannot be added is a finding, and does not stop the others. The new nodes are then
 * checked, by which time this process is the tickq account's.
 */
MUST_CHECK bool recruit_hosts(const struct admin *admin, const struct recruitment *wanted,
			      struct finding_list *findings, struct error *err);

#endif
