/*
 * The socket by which a job's owner gets inside the job (see model/visit.h). The shepherd only
 * looks at who is there; it reads nothing from them.
 *
 * Whoever is admitted hands over the two ends of their connection, and waits until the socket
 * closes. Anything that comes on the socket meanwhile is the reason for a failure.
 */
#ifndef TICKQ_NODE_DOOR_H
#define TICKQ_NODE_DOOR_H

#include "libcore/base/arena.h"

#include <sys/types.h>

/* The shepherd's side. The second gives the socket of one visitor with that user id, or -1. */
MUST_CHECK bool door_open(struct arena *arena, const char *claim, int *door, struct error *err);
int door_admit(int door, uid_t owner);

/* The visitor's side: hands over standard input and output, and returns when the visit is over. */
MUST_CHECK bool door_enter(struct arena *arena, const char *path, struct error *err);

/* Inside: takes those two from the socket. */
MUST_CHECK bool door_receive(int socket, int ends[2], struct error *err);

#endif
