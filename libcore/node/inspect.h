/* A node's side of qadm check: what can be seen only from there. It changes nothing. */
#ifndef TICKQ_NODE_INSPECT_H
#define TICKQ_NODE_INSPECT_H

#include "libcore/model/orders.h"

struct inspection inspect_node(struct arena *arena, const struct hello *hello, bool shared);

#endif
