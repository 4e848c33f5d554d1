/*
 * A growing buffer in an arena: `struct buf out = { .arena = arena };`. Its contents always end
 * in NUL. An addition that finds no memory is dropped and marks the arena (see arena.h).
 */
#ifndef TICKQ_BASE_BUF_H
#define TICKQ_BASE_BUF_H

#include "libcore/base/arena.h"

struct buf {
	struct arena *arena;
	char *data;
	size_t size, room;
};

/* Makes room for `more` bytes and a NUL after the contents. */
MUST_CHECK bool buf_reserve(struct buf *buf, size_t more);
void buf_add(struct buf *buf, const void *data, size_t size);
void buf_char(struct buf *buf, char c);
void buf_puts(struct buf *buf, const char *text);
void buf_fill(struct buf *buf, char c, size_t count);
void buf_printf(struct buf *buf, const char *format, ...) PRINTF_LIKE(2, 3);

/* Adds the separator, unless the buffer is empty, and then the text. */
void buf_join(struct buf *buf, const char *separator, const char *text);

void buf_truncate(struct buf *buf, size_t size);
void buf_drop_front(struct buf *buf, size_t size);
const char *buf_text(const struct buf *buf);
struct bytes buf_bytes(const struct buf *buf);

#endif
