/*
 * What Grid Engine's qdel, qhold, qrls and qmod do to jobs, and what they say of it. The steps are
 * made from a listing, go to the service as one request, and are then worded by its reply.
 */
#ifndef TICKQ_DIALECT_GE_CONTROL_H
#define TICKQ_DIALECT_GE_CONTROL_H

#include "libcore/dialect/ge/selection.h"

enum ge_deed { GE_DELETE, GE_HOLD, GE_RELEASE, GE_CLEAR, GE_SUSPEND, GE_RESUME, GE_RERUN };

struct ge_order {
	enum ge_deed deed;
	struct ge_selection selection; /* with no items, all the jobs of its users */
	int64_t holds;
	bool force;
	const char *user, *host; /* who gives it, and where */
};

struct ge_step {
	const char *name;	/* in the request; NULL if there is nothing to ask */
	struct job_id id;	/* likewise */
	struct text_list lines; /* to say, unless the service fails it */
	int status;
};
struct ge_step_list LIST_OF(struct ge_step);

/* The dialect that the arguments of qdel, qhold or qrls settle, or `usual`. */
enum dialect ge_control_dialect(const struct text_list *arguments, enum dialect usual);

/* Letters from uos, or n for none. */
MUST_CHECK bool ge_parse_holds(const char *text, int64_t *holds, struct error *err);

/* The listing that the steps are made from. */
struct request ge_order_listing(struct arena *arena, const struct ge_order *order);
struct ge_step_list ge_order_steps(struct arena *arena, const struct ge_order *order,
				   const struct reply *listing);

/* It must not be sent if it has no names. */
struct request ge_order_request(struct arena *arena, const struct ge_order *order,
				const struct ge_step_list *steps);

/* Writes what happened, failures included, as Grid Engine does; gives the exit status. */
int ge_order_account(const struct ge_order *order, const struct ge_step_list *steps,
		     const struct failure_list *failures, struct buf *out);

#endif
