/*
 * The configuration in the words of PBS or TORQUE, for qstat -Qf, -Bf and qmgr. The reply is to
 * REQUEST_QUEUES. An attribute with several values has them in `items`.
 */
#ifndef TICKQ_DIALECT_PBS_SITE_ATTRIBUTES_H
#define TICKQ_DIALECT_PBS_SITE_ATTRIBUTES_H

#include "libcore/dialect/attributes.h"
#include "libcore/model/request.h"

void pbs_add_queue_settings(struct attributes *list, const struct reply *reply,
			    const struct queue *queue, enum dialect dialect);
void pbs_add_server_settings(struct attributes *list, const struct reply *reply,
			     enum dialect dialect);

/* The limits on the queue as a whole; each may be NO_LIMIT. */
struct limits pbs_queue_limits(const struct reply *reply, const struct queue *queue);

/* Sentences on what the configuration holds, and the attributes cannot say. */
struct text_list pbs_unsaid_of_queue(struct arena *arena, const struct reply *reply,
				     const struct queue *queue, enum dialect dialect);
struct text_list pbs_unsaid_of_server(struct arena *arena, const struct reply *reply,
				      enum dialect dialect);

#endif
