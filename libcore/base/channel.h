/*
 * Records over a byte stream, each behind a four-byte length. Nothing here waits on a descriptor
 * that is non-blocking: the owner polls, and calls channel_fill or channel_flush.
 */
#ifndef TICKQ_BASE_CHANNEL_H
#define TICKQ_BASE_CHANNEL_H

#include "libcore/base/codec.h"

#define MESSAGE_LIMIT ((size_t)(128 * MIB))

/* It points into itself: do not move one that is open. */
struct channel {
	int read_fd, write_fd;
	bool ended; /* the other side has closed */
	struct arena memory;
	struct buf incoming, outgoing;
	size_t sent;
};

void channel_open(struct channel *channel, int read_fd, int write_fd);

/* Frees the buffers. The descriptors remain the owner's. */
void channel_close(struct channel *channel);

/* Queues the record, and writes as much as the stream takes. */
MUST_CHECK bool channel_send(struct channel *channel, const struct schema *schema,
			     const void *record, struct error *err);
MUST_CHECK bool channel_flush(struct channel *channel, struct error *err);
bool channel_has_output(const struct channel *channel);
void channel_drop_output(struct channel *channel);

/* For a channel with nothing queued: copies nothing, and waits until all is written. */
MUST_CHECK bool channel_send_encoded(const struct channel *channel, struct bytes record,
				     struct error *err);

/* Has a message that has begun to come go straight into the arena for which it will be taken. */
MUST_CHECK bool channel_make_room(struct channel *channel, struct arena *arena, struct error *err);

/* Reads once. */
MUST_CHECK bool channel_fill(struct channel *channel, struct error *err);

/* Reads a blocking descriptor until there is a message or the end. Refuses one over `limit`. */
MUST_CHECK bool channel_await(struct channel *channel, size_t limit, struct error *err);

/* Whether channel_take has something to return, be it an error. With no schema it gives bytes. */
bool channel_has_message(const struct channel *channel);
MUST_CHECK bool channel_take(struct channel *channel, struct arena *arena,
			     const struct schema *schema, void *record, struct error *err);

#endif
