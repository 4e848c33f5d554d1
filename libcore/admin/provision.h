/* The account, folders and file modes that a host of a shared instance needs: one table, to make
 * them and to check them. */
#ifndef TICKQ_ADMIN_PROVISION_H
#define TICKQ_ADMIN_PROVISION_H

#include "libcore/admin/admin.h"
#include "libcore/model/inspection.h"

/* A head also gets the spool's folder and the log's. */
MUST_CHECK bool provision_host(const struct admin *admin, bool head, struct account *site,
			       struct error *err);

void provision_check_head(struct arena *arena, const struct account *site,
			  struct finding_list *findings);

#endif
