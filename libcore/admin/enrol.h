/* A host's side of qadm node add: root there is sent one enrolment, and answers with the host's
 * facts. */
#ifndef TICKQ_ADMIN_ENROL_H
#define TICKQ_ADMIN_ENROL_H

#include "libcore/admin/admin.h"
#include "libcore/model/orders.h"

struct enrolment {
	const char *head, *gate; /* no head: only the roster is brought up to date */
	const char *agent_key;	 /* empty for a login host */
	struct job_file_list hooks;
	const char *roster;
	bool host_based;
};

struct host_facts {
	const char *failure; /* if not empty, the rest is */
	struct text_list names, keys;
	struct amount detected;
	bool finds_head;
};

extern const struct schema enrolment_schema, host_facts_schema;

struct host_facts enrol_own_facts(struct arena *arena);

/* On standard input and output. */
MUST_CHECK bool enrol_serve(struct arena *arena, struct error *err);

#endif
