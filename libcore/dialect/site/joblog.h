/* joblog's layouts: finished jobs in a box whose columns the user chooses, or as JSON. */
#ifndef TICKQ_DIALECT_SITE_JOBLOG_H
#define TICKQ_DIALECT_SITE_JOBLOG_H

#include "libcore/dialect/site/grid.h"
#include "libcore/dialect/view.h"

#define JOBLOG_ITEM_LIMIT 40

/* Adds the items of a list such as "jobid,exit_status". A wrong name is ERROR_USAGE. */
MUST_CHECK bool joblog_parse_items(struct arena *arena, const char *list, struct int_list *items,
				   struct error *err);

/* Whether the request must ask for details, to show them. */
bool joblog_needs_details(const struct int_list *items);

/* With no items: the usual ones for that request, and a sentence that sums the jobs up. */
void joblog_show(struct buf *out, const struct request *request, const struct reply *reply,
		 const struct int_list *items, const struct terminal *terminal);

MUST_CHECK bool joblog_show_json(struct sink *sink, const struct request *request,
				 const struct reply *reply, struct error *err);

#endif
