/* The output of qshare, and of qadm tickets. It is the same in every dialect. */
#ifndef TICKQ_DIALECT_SHARE_LAYOUTS_H
#define TICKQ_DIALECT_SHARE_LAYOUTS_H

#include "libcore/base/buf.h"
#include "libcore/model/request.h"

void show_share_tree(const struct reply *reply, bool json, struct buf *out);

/* Of the reply's one job. */
void show_priority(const struct reply *reply, bool json, struct buf *out);
void show_grants(const struct reply *reply, struct buf *out);

#endif
