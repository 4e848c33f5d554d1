/* What jsub, jdel, jhold and jrls print about what they have done. */
#ifndef TICKQ_DIALECT_SITE_RECEIPT_H
#define TICKQ_DIALECT_SITE_RECEIPT_H

#include "libcore/model/request.h"

/* One for each script. */
struct reply_list LIST_OF(struct reply);

void site_show_dry_runs(const struct reply_list *replies, bool as_json, struct buf *out);
void site_submissions_json(const struct reply_list *replies, struct buf *out);

/* The jobs that a request has changed, and those for which it failed. */
void site_changes_json(const struct reply *reply, struct buf *out);

#endif
