/*
 * The inside of a visit (see model/visit.h): an ordinary process of the job, which starts the
 * visitor's command and carries its input and output. If the visitor goes, the command gets SIGHUP.
 */
#ifndef TICKQ_NODE_RECEPTION_H
#define TICKQ_NODE_RECEPTION_H

#include "libcore/base/arena.h"

/* Standard input is the socket from the door. `status` is the command's, as a shell gives it. */
MUST_CHECK bool reception_serve(struct arena *arena, int *status, struct error *err);

#endif
