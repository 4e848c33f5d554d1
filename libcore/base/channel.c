#include "libcore/base/channel.h"
#include "libcore/base/file.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <unistd.h>

#define HEADER sizeof(uint32_t)
#define PORTION ((size_t)(64 * KIB))
#define LARGE_PIPE (256 * KIB)

void channel_open(struct channel *channel, int read_fd, int write_fd)
{
	*channel = (struct channel){ .read_fd = read_fd, .write_fd = write_fd };
	channel->incoming.arena = channel->outgoing.arena = &channel->memory;
}

void channel_close(struct channel *channel)
{
	arena_free(&channel->memory);
	channel_open(channel, -1, -1);
}

static uint32_t header_for(size_t length)
{
	return htonl((uint32_t)MIN(length, (size_t)UINT32_MAX));
}

bool channel_send(struct channel *channel, const struct schema *schema, const void *record,
		  struct error *err)
{
	struct buf *out = &channel->outgoing;
	size_t start = out->size;

	buf_fill(out, 0, HEADER);
	codec_encode(out, schema, record);
	if (!arena_check(&channel->memory, err))
		return false;
	uint32_t header = header_for(out->size - start - HEADER);
	memcpy(out->data + start, &header, HEADER);
	return channel_flush(channel, err);
}

bool channel_send_encoded(const struct channel *channel, struct bytes record, struct error *err)
{
	const size_t first = MIN(record.size, PIPE_BUF - HEADER);
	uint32_t header = header_for(record.size);
	char start[PIPE_BUF];

	/* One write for a short record, and for a long one a pipe that fills less often. */
	memcpy(start, &header, HEADER);
	memcpy(start + HEADER, record.data, first);
	if (record.size > PORTION)
		BEST_EFFORT(fcntl(channel->write_fd, F_SETPIPE_SZ, (int)LARGE_PIPE));
	return (fd_write_all(channel->write_fd, start, HEADER + first) &&
		fd_write_all(channel->write_fd, record.data + first, record.size - first)) ||
	       fail_errno(err, "the connection broke");
}

bool channel_has_output(const struct channel *channel)
{
	return channel->sent < channel->outgoing.size;
}

bool channel_flush(struct channel *channel, struct error *err)
{
	while (channel_has_output(channel)) {
		ssize_t count = write(channel->write_fd, channel->outgoing.data + channel->sent,
				      channel->outgoing.size - channel->sent);

		if (count < 0 && errno != EINTR)
			return errno == EAGAIN || fail_errno(err, "the connection broke");
		channel->sent += (size_t)MAX(count, 0);
	}
	channel_drop_output(channel);
	return true;
}

void channel_drop_output(struct channel *channel)
{
	channel->sent = 0;
	buf_truncate(&channel->outgoing, 0);
}

bool channel_fill(struct channel *channel, struct error *err)
{
	struct buf *in = &channel->incoming;

	if (!buf_reserve(in, PORTION))
		return out_of_memory(err);
	ssize_t count = read(channel->read_fd, in->data + in->size, in->room - in->size - 1);
	if (count < 0)
		return errno == EAGAIN || errno == EINTR || fail_errno(err, "the connection broke");
	channel->ended = count == 0;
	buf_truncate(in, in->size + (size_t)count);
	return true;
}

static size_t announced_length(const struct channel *channel)
{
	uint32_t length;

	memcpy(&length, channel->incoming.data, HEADER);
	return ntohl(length);
}

bool channel_has_message(const struct channel *channel)
{
	if (channel->incoming.size < HEADER)
		return false;
	size_t length = announced_length(channel);
	return length > MESSAGE_LIMIT || length <= channel->incoming.size - HEADER;
}

bool channel_make_room(struct channel *channel, struct arena *arena, struct error *err)
{
	struct buf *in = &channel->incoming, whole = { .arena = arena };

	if (in->arena == arena || in->size < HEADER || channel_has_message(channel))
		return true;
	if (!buf_reserve(&whole, HEADER + announced_length(channel) + PORTION))
		return out_of_memory(err);
	buf_add(&whole, in->data, in->size);
	*in = whole;
	return true;
}

bool channel_await(struct channel *channel, size_t limit, struct error *err)
{
	while (!channel_has_message(channel) && !channel->ended) {
		if (!channel_fill(channel, err))
			return false;
		if (channel->incoming.size >= HEADER && announced_length(channel) > limit)
			return fail(err, ERROR_SYSTEM,
				    "what was sent is not a tickq message, or is over %zu bytes",
				    limit);
	}
	return true;
}

bool channel_take(struct channel *channel, struct arena *arena, const struct schema *schema,
		  void *record, struct error *err)
{
	size_t length = announced_length(channel);

	if (length > MESSAGE_LIMIT)
		return fail(err, ERROR_SYSTEM,
			    "the other side sent something that is not a tickq message");
	struct bytes message = { channel->incoming.data + HEADER, length };
	if (channel->incoming.arena == arena) {
		struct buf rest = { .arena = &channel->memory };

		buf_add(&rest, message.data + length, channel->incoming.size - HEADER - length);
		channel->incoming = rest;
	} else {
		message.data = arena_text(arena, message.data, length);
		buf_drop_front(&channel->incoming, HEADER + length);
	}
	if (!schema)
		*(struct bytes *)record = message;
	return arena_check(arena, err) && arena_check(&channel->memory, err) &&
	       (!schema || codec_decode(arena, schema, message, record, err));
}
