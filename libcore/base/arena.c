#include "libcore/base/arena.h"

#include <stdalign.h>
#include <sys/mman.h>

#ifndef __has_feature
#define __has_feature(feature) 0 /* clang's way to ask; gcc has a macro for each */
#endif

#if defined __SANITIZE_ADDRESS__ || __has_feature(address_sanitizer)
#define IS_SANITIZED \
	1 /* a block of just its size for each allocation, so that overruns are seen \
	   */
#else
#define IS_SANITIZED 0
#endif

/*
 * Page faults are most of what a short command costs. So memory is not touched until it is given
 * out, and large blocks are mapped as huge pages, which also go back to the system when freed.
 */
#define FIRST_BLOCK ((size_t)(8 * KIB))
#define MAPPED_FROM ((size_t)(512 * KIB))
#define HUGE_PAGE ((size_t)(2 * MIB))

struct arena_block {
	struct arena_block *next;
	size_t used, size;
	size_t zero_from; /* the rest has not been written to since it was mapped */
	bool is_mapped;
	alignas(max_align_t) char data[];
};

static struct arena_block *map_block(size_t needed)
{
	size_t length =
		(sizeof(struct arena_block) + needed + HUGE_PAGE - 1) / HUGE_PAGE * HUGE_PAGE;
	char *start = mmap(NULL, length + HUGE_PAGE, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (start == MAP_FAILED)
		return NULL;
	size_t lead = -(uintptr_t)start % HUGE_PAGE;
	struct arena_block *block = (void *)(start + lead);
	if (lead)
		BEST_EFFORT(munmap(start, lead));
	BEST_EFFORT(munmap(start + lead + length, HUGE_PAGE - lead));
	BEST_EFFORT(madvise(block, length, MADV_HUGEPAGE));
	*block = (struct arena_block){ .size = length - sizeof *block, .is_mapped = true };
	return block;
}

static struct arena_block *new_block(size_t size)
{
	if (!IS_SANITIZED && size >= MAPPED_FROM)
		return map_block(size);
	struct arena_block *block = malloc(sizeof *block + size);
	if (block)
		*block = (struct arena_block){ .size = size, .zero_from = size };
	return block;
}

static struct arena_block *add_block(struct arena *arena, size_t needed)
{
	struct arena_block *first = arena->blocks, **place = &arena->blocks;
	size_t usual = first ? MIN(2 * first->size, MAPPED_FROM) : FIRST_BLOCK;
	struct arena_block *block = new_block(IS_SANITIZED ? needed : MAX(needed, usual));

	if (!block)
		return NULL;
	/* Whichever has more room left goes first, and serves the next requests. */
	if (first && first->size - first->used > block->size - needed)
		place = &first->next;
	block->next = *place;
	*place = block;
	return block;
}

static void *take(struct arena *arena, size_t size, bool zeroed)
{
	const size_t align = IS_SANITIZED ? 1 : alignof(max_align_t);
	const size_t needed = (size + align - 1) / align * align;
	struct arena_block *block = arena->blocks;

	if (size > SIZE_MAX / 2)
		block = NULL;
	else if (!block || block->size - block->used < needed)
		block = add_block(arena, needed);
	if (!block) {
		arena->exhausted = true;
		return NULL;
	}
	char *room = block->data + block->used;
	if (zeroed && block->used < block->zero_from)
		memset(room, 0, MIN(size, block->zero_from - block->used));
	block->used += needed;
	return room;
}

void *arena_alloc(struct arena *arena, size_t count, size_t size)
{
	size_t total;

	return take(arena, __builtin_mul_overflow(count, size, &total) ? SIZE_MAX : total, true);
}

char *arena_alloc_unset(struct arena *arena, size_t size)
{
	return take(arena, size, false);
}

bool arena_check(const struct arena *arena, struct error *err)
{
	return !arena->exhausted || out_of_memory(err);
}

void arena_free(struct arena *arena)
{
	while (arena->blocks) {
		struct arena_block *next = arena->blocks->next;

		if (arena->blocks->is_mapped)
			BEST_EFFORT(munmap(arena->blocks, sizeof *next + arena->blocks->size));
		else
			free(arena->blocks);
		arena->blocks = next;
	}
	arena->exhausted = false;
}

void arena_reuse(struct arena *arena)
{
	struct arena_block *block = arena->blocks;
	size_t total = 0;

	if (!IS_SANITIZED && block && !block->next && !arena->exhausted) {
		block->zero_from = MAX(block->zero_from, block->used);
		block->used = 0;
		return;
	}
	for (; block; block = block->next)
		total += block->used;
	arena_free(arena);
	/* One block for it all; if there is no memory for that, the next allocation will tell. */
	if (!IS_SANITIZED && total)
		arena->blocks = new_block(MAX(total + total / 2, FIRST_BLOCK));
}

const char *arena_text(struct arena *arena, const char *text, size_t length)
{
	char *copy = arena_alloc_unset(arena, length + 1);

	if (!copy)
		return "";
	copy[length] = '\0';
	return memcpy(copy, text, length);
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

/* Long lists mostly are in order already, and qsort would take as long as ever. */
void list_put_in_order(void *items, size_t count, size_t size,
		       int (*compare)(const void *, const void *))
{
	for (size_t i = 1; i < count; i++) {
		if (compare((char *)items + (i - 1) * size, (char *)items + i * size) > 0) {
			qsort(items, count, size, compare);
			return;
		}
	}
}
