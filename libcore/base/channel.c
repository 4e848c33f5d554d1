#include "libcore/base/channel.h"

#include <arpa/inet.h>
#include <errno.h>
#include <unistd.h>

#define HEADER sizeof(uint32_t)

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

bool channel_send(struct channel *channel, const struct schema *schema, const void *record,
		  struct error *err)
{
	struct buf *out = &channel->outgoing;
	size_t start = out->size;

	buf_fill(out, 0, HEADER);
	if (schema)
		codec_encode(out, schema, record);
	else
		buf_add(out, ((const struct bytes *)record)->data,
			((const struct bytes *)record)->size);
	if (!arena_check(&channel->memory, err))
		return false;
	uint32_t length = htonl((uint32_t)MIN(out->size - start - HEADER, (size_t)UINT32_MAX));
	memcpy(out->data + start, &length, HEADER);
	return channel_flush(channel, err);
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
	const size_t portion = 64 * KIB;
	struct buf *in = &channel->incoming;

	if (!buf_reserve(in, portion))
		return out_of_memory(err);
	ssize_t count = read(channel->read_fd, in->data + in->size, portion);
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
	struct bytes message = { arena_text(arena, channel->incoming.data + HEADER, length),
				 length };
	buf_drop_front(&channel->incoming, HEADER + length);
	if (!schema)
		*(struct bytes *)record = message;
	return arena_check(arena, err) &&
	       (!schema || codec_decode(arena, schema, message, record, err));
}
