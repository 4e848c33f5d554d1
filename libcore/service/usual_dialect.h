/*
 * The dialect of a command whose own words do not settle it: that of the folder of links that it
 * was started from; else $TICKQ_DIALECT; else the word in ~/.config/tickq/dialect; else the site's.
 */
#ifndef TICKQ_SERVICE_USUAL_DIALECT_H
#define TICKQ_SERVICE_USUAL_DIALECT_H

#include "libcore/service/client.h"

MUST_CHECK bool usual_dialect(struct client *client, struct arena *arena, enum dialect *dialect,
			      struct error *err);

/* Away from the head, asking costs an ssh; so what each reply says is kept for the next command. */
void usual_dialect_remember(struct arena *arena, enum dialect dialect);

#endif
