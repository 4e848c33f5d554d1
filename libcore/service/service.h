/*
 * The service answers every request of every command: it checks who asks, validates, and does the
 * work in one transaction. It takes and gives encoded bytes, and is told the caller's name, so it
 * does not care how the request reached it. Commands use client.h.
 */
#ifndef TICKQ_SERVICE_SERVICE_H
#define TICKQ_SERVICE_SERVICE_H

#include "libcore/base/buf.h"
#include "libcore/config/instance.h"
#include "spool/spool.h"

struct service {
	struct instance instance;
	struct spool *spool;
};

/*
 * Appends an encoded struct reply. A refusal is a reply too, with a failure in it. When this
 * returns, a change is on disk and the scheduler has been told.
 */
MUST_CHECK bool service_answer(const struct service *service, const char *caller,
			       struct bytes request, struct buf *reply, struct error *err);

#endif
