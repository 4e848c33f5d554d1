/* How a command reaches the service: one request, one reply. A zeroed client is ready for use. */
#ifndef TICKQ_SERVICE_CLIENT_H
#define TICKQ_SERVICE_CLIENT_H

#include "libcore/model/request.h"
#include "libcore/service/service.h"

struct client {
	struct arena memory;
	struct service service; /* in this process; opened by the first call */
	const char *user;
};

/* Does nothing if it is open. client_call does this too. */
MUST_CHECK bool client_open(struct client *client, struct error *err);

/* False only if there is no reply. Look at the reply's failures too. */
MUST_CHECK bool client_call(struct client *client, struct arena *arena,
			    const struct request *request, struct reply *reply, struct error *err);
void client_close(struct client *client);

#endif
