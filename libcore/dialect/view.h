/* What every dialect works from: one job with its detail, and the jobs of a reply in turn. */
#ifndef TICKQ_DIALECT_VIEW_H
#define TICKQ_DIALECT_VIEW_H

#include "libcore/model/orders.h"
#include "libcore/model/request.h"

struct job_view {
	const struct job *job;
	const struct job_detail *detail; /* NULL unless the request asked for details */
	const char *server;
};

/* Fills in a part's variables, files and output paths. `noise` is random, for the cookie. */
typedef void dialect_launch_fn(struct arena *arena, const struct job_view *view,
			       const struct part *part, const char *noise, struct launch *launch);

const struct chunk *slot_chunk(const struct job *job, const struct slot *slot);

/* What node files call the slot's node. */
const char *slot_host(struct arena *arena, const struct job *job, const struct slot *slot);

/* Output of any length: layouts add to `text`, which is handed to `write` now and then. */
struct sink {
	struct buf text;
	bool (*write)(struct bytes text, struct error *err);
};

MUST_CHECK bool sink_flush(struct sink *sink, struct error *err);

/* Between two items: checks and empties `scratch`, and flushes if much has gathered. */
MUST_CHECK bool sink_settle(struct sink *sink, struct arena *scratch, struct error *err);

/*
 * Shows each job of the reply; with `tasks`, every task of an array after it, whether it has a
 * record or not. What `show` allocates in `scratch` does not outlast the call.
 */
typedef void job_show_fn(struct arena *scratch, const struct job_view *view, void *context);
MUST_CHECK bool view_each(const struct reply *reply, bool tasks, struct sink *sink,
			  job_show_fn *show, void *context, struct error *err);

#endif
