/* One request in progress, and the functions that handle each kind. For the files of this folder.
 */
#ifndef TICKQ_SERVICE_CALL_H
#define TICKQ_SERVICE_CALL_H

#include "libcore/base/account.h"
#include "libcore/config/instance.h"
#include "libcore/policy/situation.h"
#include "libcore/service/wake.h"
#include "spool/spool.h"

/* How long a user of a shared instance may hold the spool's lock. */
#define WRITE_PATIENCE_S 5

struct call {
	const struct instance *instance;
	const struct account *account;
	const char *caller;	     /* its name */
	struct text_list identities; /* that name, and @GROUP for each of its groups */
	const char *group;	     /* its usual one */
	struct text_list
		projects; /* its usual one, and those that list it; set with the identities */
	bool is_manager;
	struct request request;
	struct bytes config_text;
	struct config config;
	struct reply reply;
	struct arena *arena; /* the reply's */
	bool writes, changed;
	bool is_half_done; /* a visitor has failed after a change */
	int64_t deadline;  /* on the boot clock; 0 for none */
	int64_t ranges_seen;
	size_t text_kept; /* bytes, in a reply of history */
	struct int_list to_purge;
	struct scheduler_need need; /* of the jobs in the reply */
};

/* A handler that fails undoes the whole request. To fail for one name only, it adds a failure. */
typedef bool handler_fn(struct txn *txn, struct call *call, struct error *err);

handler_fn handle_submit, handle_dry_run, handle_change, handle_list, handle_await, handle_trace,
	handle_queues, handle_nodes, handle_mark_nodes, handle_shares, handle_grant, handle_reserve,
	handle_reservations, handle_unreserve, handle_standing, handle_summary, handle_advice,
	handle_history, handle_chronicle, handle_post, handle_ledger, handle_gaussian, handle_fit,
	handle_live;

/*
 * Calls `visit` for each job or task that a name of the request stands for. An error of its own
 * that is not ERROR_SYSTEM becomes a failure for that job, so it must come before any change; or
 * else the visitor sets `is_half_done`, and the whole request is undone.
 */
typedef bool visitor_fn(struct txn *txn, struct call *call, struct job *job, struct error *err);
MUST_CHECK bool call_visit_named(struct txn *txn, struct call *call, visitor_fn *visit,
				 struct error *err);

MUST_CHECK bool call_check_time(const struct call *call, struct error *err);
void call_add_failure(struct call *call, const char *subject, const struct error *cause);
/* A job, node or reservation that there is none of, in the dialect's own words. */
void call_add_unknown(struct call *call, enum error_kind kind, const char *name);

/* The node records, with what this host has now standing in for a record that is missing or
 * smaller. */
MUST_CHECK bool call_node_records(struct txn *txn, const struct call *call,
				  struct node_record_list *records, struct error *err);

/* All that a plan needs, supposing that every node of known size that is not down would answer. */
MUST_CHECK bool call_world(struct txn *txn, const struct call *call, struct world *world,
			   struct error *err);

/* What a pass would decide now, with reasons. */
MUST_CHECK bool call_foresee(struct txn *txn, const struct world *world,
			     struct situation *situation, struct error *err);

/* As far as the nodes have reported, which is what the rules go by. Only a limited one's are
 * complete. */
MUST_CHECK bool call_project_funds(struct txn *txn, const char *project, struct funds *funds,
				   struct error *err);

/* Whether the job passes the request's users, projects, `own` and `own_projects`. */
bool call_wants_job(const struct call *call, const struct job *job);

/* The node that the configuration calls localhost also answers to this host's name. */
const char *call_node_name(struct arena *arena, const struct call *call, const char *name);

/* NULL, and ERROR_UNKNOWN_QUEUE with the list of queues, if the site has no such queue. */
const struct queue *call_queue(struct arena *arena, const struct call *call, const char *name,
			       struct error *err);

#endif
