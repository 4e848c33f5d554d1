/* jobinfo -s and -n, from the reply to REQUEST_SUMMARY. */
#ifndef TICKQ_DIALECT_SITE_OVERVIEW_H
#define TICKQ_DIALECT_SITE_OVERVIEW_H

#include "libcore/dialect/site/grid.h"
#include "libcore/model/request.h"

void site_show_summary(const struct reply *reply, const struct terminal *terminal, struct buf *out);
void site_summary_json(const struct reply *reply, struct buf *out);

void site_show_nodes(const struct reply *reply, const struct terminal *terminal, struct buf *out);
void site_nodes_json(const struct reply *reply, struct buf *out);

#endif
