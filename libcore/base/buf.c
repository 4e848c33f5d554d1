#include "libcore/base/buf.h"

bool buf_reserve(struct buf *buf, size_t more)
{
	if (more < buf->room - buf->size)
		return true;
	/* With some to spare, or a few bytes after a large piece would have it copied again. */
	size_t room = MAX(buf->size + more + more / 16 + 1, MAX(2 * buf->room, (size_t)64));
	char *data = arena_alloc_unset(buf->arena, room);
	if (!data)
		return false;
	if (buf->size)
		memcpy(data, buf->data, buf->size);
	data[buf->size] = '\0';
	buf->data = data;
	buf->room = room;
	return true;
}

void buf_truncate(struct buf *buf, size_t size)
{
	if (size >= buf->room)
		return;
	buf->size = size;
	buf->data[size] = '\0';
}

void buf_add(struct buf *buf, const void *data, size_t size)
{
	if (!size || !buf_reserve(buf, size))
		return;
	memcpy(buf->data + buf->size, data, size);
	buf_truncate(buf, buf->size + size);
}

void buf_char(struct buf *buf, char c)
{
	if (!buf_reserve(buf, 1))
		return;
	buf->data[buf->size++] = c;
	buf->data[buf->size] = '\0';
}

void buf_puts(struct buf *buf, const char *text)
{
	buf_add(buf, text, strlen(text));
}

void buf_fill(struct buf *buf, char c, size_t count)
{
	if (!count || !buf_reserve(buf, count))
		return;
	memset(buf->data + buf->size, c, count);
	buf_truncate(buf, buf->size + count);
}

void buf_printf(struct buf *buf, const char *format, ...)
{
	size_t needed = 0;

	while (buf_reserve(buf, needed)) {
		va_list args;

		va_start(args, format);
		int length = vsnprintf(buf->data + buf->size, buf->room - buf->size, format, args);
		va_end(args);
		if (length < 0) {
			buf->arena->exhausted = true;
			break;
		}
		needed = (size_t)length;
		if (needed < buf->room - buf->size) {
			buf->size += needed;
			break;
		}
	}
	buf_truncate(buf, buf->size);
}

void buf_join(struct buf *buf, const char *separator, const char *text)
{
	if (buf->size)
		buf_puts(buf, separator);
	buf_puts(buf, text);
}

void buf_drop_front(struct buf *buf, size_t size)
{
	if (!size)
		return;
	memmove(buf->data, buf->data + size, buf->size - size);
	buf_truncate(buf, buf->size - size);
}

const char *buf_text(const struct buf *buf)
{
	return buf->data ? buf->data : "";
}

struct bytes buf_bytes(const struct buf *buf)
{
	return (struct bytes){ buf_text(buf), buf->size };
}
