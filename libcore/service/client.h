/*
 * How a command reaches the service: in process, through the gate, or through the user's ssh to the
 * gate on the head. One request, one reply. A zeroed client is ready for use.
 */
#ifndef TICKQ_SERVICE_CLIENT_H
#define TICKQ_SERVICE_CLIENT_H

#include "libcore/model/request.h"
#include "libcore/service/service.h"

#include <signal.h>

struct client {
	struct arena memory;
	bool is_open;
	struct service service; /* has a spool only if the instance is personal */
	pid_t last_gate;	/* that has answered, and is yet to be waited for */
};

/* Finds the instance. A call does so by itself. */
MUST_CHECK bool client_open(struct client *client, struct error *err);

/* False only if there is no reply. Look at the reply's failures too. */
MUST_CHECK bool client_call(struct client *client, struct arena *arena,
			    const struct request *request, struct reply *reply, struct error *err);

/*
 * Asks about the job until it has finished or has a door, and fails if `*interrupted` is set
 * meanwhile. The arena is emptied each time, and ends with the last reply, which has the job.
 */
MUST_CHECK bool client_follow(struct client *client, struct arena *arena, const char *id,
			      bool until_door, const volatile sig_atomic_t *interrupted,
			      struct reply *reply, struct error *err);

void client_close(struct client *client);

#endif
