/* The way to the service, which a command lends to work that takes several requests. */
#ifndef TICKQ_DIALECT_ASKER_H
#define TICKQ_DIALECT_ASKER_H

#include "libcore/model/request.h"

struct asker {
	struct arena *arena; /* the command's */
	void *context;

	/* The user sees the reply's warnings and failures. False if it failed as a whole. */
	bool (*ask)(const struct asker *asker, const struct request *request, struct reply *reply,
		    struct error *err);

	/* The user sees nothing, and a refusal is a reply like any other. */
	bool (*ask_quietly)(const struct asker *asker, struct arena *arena,
			    const struct request *request, struct reply *reply, struct error *err);
};

#endif
