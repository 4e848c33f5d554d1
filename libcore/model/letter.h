/* Mail about a job: whether an event calls for it, to whom it goes, and what it says. */
#ifndef TICKQ_MODEL_LETTER_H
#define TICKQ_MODEL_LETTER_H

#include "libcore/model/lifecycle.h"

#define RECIPIENT_LIMIT 20

/* It waits in the spool, and holds all that it needs: the job may be gone before it is sent. */
struct letter {
	int64_t number; /* its place in the outbox */
	struct job job;
	enum event_kind event;
	const char *recipients; /* as the user gave them */
	const char *warning; /* if not empty, it is about the points of the job's project, not the
				event */
};

extern const struct schema letter_schema;

/* For a job to which the event has just happened. */
bool letter_is_due(const struct job *job, enum event_kind event);

/* Whether it can be handed to sendmail: NAME or NAME@HOST, and no file, pipe or option. */
bool letter_address_is_plain(const char *address);

/* The plain addresses among its recipients, or else the owner. A bare name gets `domain`, if any.
 */
struct text_list letter_addresses(struct arena *arena, const struct letter *letter,
				  const char *domain);

/* Headers and body. `from` may be empty. */
const char *letter_text(struct arena *arena, const struct letter *letter,
			const struct text_list *addresses, const char *from, const char *server);

#endif
