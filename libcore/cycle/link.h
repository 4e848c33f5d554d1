/*
 * The head's connection with one node's agent: a pipe for the head itself, otherwise ssh. No call
 * waits, so a dead node delays nobody.
 */
#ifndef TICKQ_CYCLE_LINK_H
#define TICKQ_CYCLE_LINK_H

#include "libcore/base/peer.h"
#include "libcore/model/node.h"
#include "libcore/model/orders.h"

enum link_state {
	LINK_CLOSED,
	LINK_DIALLING, /* until its first report is in the spool */
	LINK_UP,
};

struct link {
	const char *name;
	enum link_state state;
	struct peer peer;
	struct arena memory; /* of this connection */
	struct buf settings; /* the encoded struct node that it was dialled with */

	struct arena report_memory;
	struct report report; /* the latest */
	bool has_report;      /* that the spool has not seen */
	bool is_urgent;	      /* that report is more than routine */
	bool has_failure;     /* likewise; the link is closed */
	struct error failure;

	int64_t serial;		/* of the last orders sent */
	struct buf last_orders; /* encoded, without launches */

	int64_t failures; /* in a row */
	bool passed_over; /* by a pass, for being slow to answer */
	int64_t dialled_at, sent_at, heard_at, needed_at, retry_at; /* on the boot clock */
};
struct link_list LIST_OF(struct link *); /* sorted by name */

#define LINK_POLL_FDS PEER_POLL_FDS

/* NULL if the node has never been dialled. */
struct link *link_find(const struct link_list *links, const char *name);
/* A closed link, for a node that has none. NULL without memory. */
struct link *link_add(struct arena *arena, struct link_list *links, const char *name);

/* A failure shows in `has_failure`, as does any later one. */
void link_dial(struct link *link, const struct node *node, const struct hello *hello, bool shared);
void link_send(struct link *link, struct orders *orders);
void link_fail(struct link *link, const char *cause);
/* Neither counts as a failure. A sched that stays cuts a link; one that leaves need only close it.
 */
void link_cut(struct link *link);
void link_close(struct link *link);

bool link_awaits_answer(const struct link *link);

/* It may be hanging: a job sent there now would hang with it. */
bool link_is_slow(const struct link *link);

/* Of a link that is not closed: poll what link_watch asks for until link_deadline, then link_serve.
 */
void link_watch(const struct link *link, struct pollfd fds[LINK_POLL_FDS]);
int64_t link_deadline(const struct link *link);
void link_serve(struct link *link, const struct pollfd fds[LINK_POLL_FDS]);

#endif
