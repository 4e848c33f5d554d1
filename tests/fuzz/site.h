/*
 * A shared instance in the scratch folder, with the real service and the real steps of sched. Its
 * nodes cn1 to cn3 are links that lead nowhere. Each input finds it as it was:
 *
 *     1    ann's, finished               5    ann's, held
 *     2    ann's, on cn1 and cn2         6    bob's, after 2
 *     3    ann's array, a task running   7    bob's, too wide for now
 *     4    bob's, running                R8   ann's reservation
 */
#ifndef TICKQ_TESTS_FUZZ_SITE_H
#define TICKQ_TESTS_FUZZ_SITE_H

#include "libcore/model/orders.h"
#include "libcore/model/request.h"

#define SITE_NODES 3
#define SECRET "ann-alone-may-see-this" /* in the environment of her jobs */

void site_open(bool has_job_types);
void site_close(void);

/* Gives the encoded reply. */
struct bytes site_answer(uid_t caller, struct bytes request);
struct reply site_ask(uid_t caller, const struct request *request);

/* A job that the site accepts. */
struct submission site_submission(enum dialect dialect);

/* What that node, counted from 0, would report if all went well. */
struct report site_report(size_t node);

/* The bytes arrive from that node, or the report does. */
void site_hear_bytes(size_t node, struct bytes stream);
void site_hear(size_t node, const struct report *report);

int64_t site_commit_number(void);

/* Collects, plans and dispatches; audits the ledger; and shows all jobs in each dialect. */
void site_require_order(void);

/* That the text has nothing that a terminal would obey. */
void require_inert(struct bytes text);

#endif
