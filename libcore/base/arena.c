#include "libcore/base/arena.h"

#include <stdalign.h>

#ifndef __has_feature
#define __has_feature(feature) 0 /* clang's way to ask; gcc has a macro for each */
#endif

#if defined __SANITIZE_ADDRESS__ || __has_feature(address_sanitizer)
#define BLOCK_SIZE 0 /* a block of just its size for each allocation, so that overruns are seen */
#else
#define BLOCK_SIZE ((size_t)(64 * KIB))
#endif

struct arena_block {
	struct arena_block *next;
	size_t used, size;
	alignas(max_align_t) char data[];
};

static struct arena_block *add_block(struct arena *arena, size_t needed)
{
	bool dedicated = needed > BLOCK_SIZE / 4;
	size_t size = dedicated ? needed : BLOCK_SIZE;
	struct arena_block *block = calloc(1, sizeof *block + size);

	if (!block)
		return NULL;
	/* A dedicated block goes second, so that the first keeps serving small requests. */
	struct arena_block **place =
		dedicated && arena->blocks ? &arena->blocks->next : &arena->blocks;
	block->size = size;
	block->next = *place;
	*place = block;
	return block;
}

void *arena_alloc(struct arena *arena, size_t count, size_t size)
{
	const size_t align = BLOCK_SIZE ? alignof(max_align_t) : 1;
	struct arena_block *block = arena->blocks;
	size_t needed;

	if (__builtin_mul_overflow(count, size, &needed) || needed > SIZE_MAX / 2) {
		arena->exhausted = true;
		return NULL;
	}
	needed = (needed + align - 1) / align * align;
	if (!block || block->size - block->used < needed)
		block = add_block(arena, needed);
	if (!block) {
		arena->exhausted = true;
		return NULL;
	}
	block->used += needed;
	return block->data + block->used - needed;
}

bool arena_check(const struct arena *arena, struct error *err)
{
	return !arena->exhausted || out_of_memory(err);
}

void arena_free(struct arena *arena)
{
	while (arena->blocks) {
		struct arena_block *next = arena->blocks->next;

		free(arena->blocks);
		arena->blocks = next;
	}
	arena->exhausted = false;
}

void arena_reuse(struct arena *arena)
{
	struct arena_block *block = arena->blocks;
	size_t total = 0;

	if (BLOCK_SIZE && block && !block->next && !arena->exhausted) {
		memset(block->data, 0, block->used);
		block->used = 0;
		return;
	}
	for (; block; block = block->next)
		total += block->size;
	arena_free(arena);
	/* One block for it all; if there is no memory for that, the next allocation will tell. */
	if (BLOCK_SIZE && total)
		BEST_EFFORT(add_block(arena, total + total / 2));
}

const char *arena_text(struct arena *arena, const char *text, size_t length)
{
	char *copy = arena_alloc(arena, length + 1, 1);

	return copy ? memcpy(copy, text, length) : "";
}

const char *arena_vprintf(struct arena *arena, const char *format, va_list args)
{
	char short_text[256];
	va_list again;
	const char *result = "";

	va_copy(again, args);
	int length = vsnprintf(short_text, sizeof short_text, format, args);
	if (length < 0) {
		arena->exhausted = true;
	} else if ((size_t)length < sizeof short_text) {
		result = arena_text(arena, short_text, (size_t)length);
	} else {
		char *text = arena_alloc(arena, (size_t)length + 1, 1);

		if (text && vsnprintf(text, (size_t)length + 1, format, again) == length)
			result = text;
	}
	va_end(again);
	return result;
}

const char *arena_printf(struct arena *arena, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	const char *text = arena_vprintf(arena, format, args);
	va_end(args);
	return text;
}

bool list_make_room(struct arena *arena, void *list, size_t item_size, size_t more)
{
	struct any_list old;

	memcpy(&old, list, sizeof old);
	if (old.n + more <= old.room)
		return true;
	struct any_list grown = { .n = old.n, .room = MAX(old.n + more, 2 * old.n) };
	grown.at = arena_alloc(arena, grown.room, item_size);
	if (!grown.at)
		return false;
	if (old.n)
		memcpy(grown.at, old.at, old.n * item_size);
	memcpy(list, &grown, sizeof grown);
	return true;
}
