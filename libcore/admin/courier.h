/*
 * Carrying enrolments to hosts by the administrator's own ssh: that of $SUDO_USER, or else root's.
 * It logs in to each host once, on this terminal, so ssh may prompt; there it is root, or uses
 * sudo.
 */
#ifndef TICKQ_ADMIN_COURIER_H
#define TICKQ_ADMIN_COURIER_H

#include "libcore/admin/enrol.h"

struct courier {
	const struct admin *admin;
	const struct account *traveller;
	const char *folder;	 /* of the control sockets */
	struct text_list logins; /* [USER@]HOST, in the order of those */
	const char *password;	 /* for sudo, once it has been asked */
};

MUST_CHECK bool courier_open(struct courier *courier, const struct admin *admin, struct error *err);
MUST_CHECK bool courier_deliver(struct courier *courier, const char *login,
				const struct enrolment *enrolment, struct host_facts *facts,
				struct error *err);

/* Ends its logins. */
void courier_close(struct courier *courier);

#endif
