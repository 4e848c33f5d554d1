/*
 * The steps of scheduling, and the state that they share: collect what the nodes report, make a
 * pass, dispatch orders. Each may be repeated, or cut off, at any point. Nothing here is needed
 * to recover: a new sched finds everything in the spool and on the nodes.
 */
#ifndef TICKQ_CYCLE_CYCLE_H
#define TICKQ_CYCLE_CYCLE_H

#include "libcore/config/config.h"
#include "libcore/config/instance.h"
#include "libcore/cycle/link.h"
#include "spool/spool.h"

struct cycle {
	struct arena *arena;
	struct arena scratch; /* freed at each turn */
	const struct instance *instance;
	struct spool *spool;
	struct config config;
	struct link_list links;
	int64_t all_reasons_at; /* on the boot clock: when a long line's may next be rewritten */
	void (*complain)(const char *line); /* optional */
};

/* For the log, and for whoever runs sched. */
void cycle_complain(struct cycle *cycle, const char *line);

struct collected {
	bool jobs_changed, nodes_changed;
};

/* Records the links' new reports and failures, in one transaction. */
MUST_CHECK bool cycle_collect(struct cycle *cycle, struct collected *news, struct error *err);

/* Times are on the boot clock. */
struct outlook {
	bool changed_jobs;
	bool has_work;	    /* a job runs, or waits for a node or a time */
	bool needs_answer;  /* from a node that is being dialled */
	int64_t again_at;   /* when a lingering sched should make another pass; or NEVER */
	int64_t settled_at; /* if not 0, this pass is unfinished, and is to be repeated by then */
};

/* Settles dependencies, plans, commits the starts and the reasons, and dials the nodes needed. */
MUST_CHECK bool cycle_pass(struct cycle *cycle, struct outlook *outlook, struct error *err);

/* Tells each connected node what should be there, if that is not what it has. */
MUST_CHECK bool cycle_dispatch(struct cycle *cycle, struct error *err);

#endif
