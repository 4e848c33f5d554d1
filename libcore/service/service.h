/*
 * The service answers every request of every command: it checks who asks, validates, and does the
 * work in one transaction. It takes and gives encoded bytes, and is told who the caller is, so it
 * does not care how the request reached it. Commands use client.h.
 */
#ifndef TICKQ_SERVICE_SERVICE_H
#define TICKQ_SERVICE_SERVICE_H

#include "libcore/base/account.h"
#include "libcore/base/buf.h"
#include "libcore/config/instance.h"
#include "libcore/model/request.h"
#include "spool/spool.h"

struct service {
	struct instance instance;
	struct spool *spool;
};

/* Opens the instance's spool, which lives in the arena. */
MUST_CHECK bool service_open(struct service *service, struct arena *arena, struct error *err);

/* Also for one that failed to open. */
void service_close(struct service *service);

/* For a signal handler: what to say of a crash that a damaged spool may have caused; or NULL. */
const char *service_last_words(void);

/*
 * Appends an encoded struct reply. A refusal is a reply too, with a failure in it. When this
 * returns, a change is on disk and the scheduler has been told.
 */
MUST_CHECK bool service_answer(const struct service *service, const struct account *caller,
			       struct bytes request, struct buf *reply, struct error *err);

/* Whether a request of that kind changes nothing, and so may be repeated. */
bool service_only_looks(enum request_kind kind);

#endif
