/*
 * Memory that is freed all at once, and growing lists in it. A zeroed arena is ready for use.
 *
 * Running out of memory is sticky. arena_alloc returns NULL; the text functions return "" and
 * list_add adds nothing; all of them mark the arena. Whoever acts on what was built (a commit,
 * a message, a spawn, printing) calls arena_check first, so a partial result never escapes.
 */
#ifndef TICKQ_BASE_ARENA_H
#define TICKQ_BASE_ARENA_H

#include "libcore/base/error.h"

#include <stdarg.h>

struct arena {
	struct arena_block *blocks;
	bool exhausted;
};

/* Zeroed room for count items. */
MUST_CHECK void *arena_alloc(struct arena *arena, size_t count, size_t size);
/* For bytes that are written before they are read: they are not zeroed. */
MUST_CHECK char *arena_alloc_unset(struct arena *arena, size_t size);

MUST_CHECK bool arena_check(const struct arena *arena, struct error *err);
void arena_free(struct arena *arena);
/* Like arena_free, but keeps the memory, for work that is done over and over. */
void arena_reuse(struct arena *arena);

const char *arena_text(struct arena *arena, const char *text, size_t length);
const char *arena_printf(struct arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);
const char *arena_vprintf(struct arena *arena, const char *format, va_list args) PRINTF_LIKE(2, 0);

#define out_of_memory(err) fail(err, ERROR_SYSTEM, "out of memory")

/* NOLINTBEGIN(bugprone-macro-parentheses): types and declared names cannot take them */

/* The body of a list type: `struct job_list LIST_OF(struct job);`. A zeroed list is empty. */
#define LIST_OF(type) \
	{ \
		type *at; \
		size_t n; \
		size_t room; \
	}

struct any_list LIST_OF(void);
struct text_list LIST_OF(const char *);
struct int_list LIST_OF(int64_t);

MUST_CHECK bool list_make_room(struct arena *arena, void *list, size_t item_size, size_t more);
void list_put_in_order(void *items, size_t count, size_t size,
		       int (*compare)(const void *, const void *));

#define list_reserve(arena, list, more) \
	((list)->n + (more) <= (list)->room || \
	 list_make_room(arena, list, sizeof *(list)->at, more))
#define list_add(arena, list, ...) \
	(list_reserve(arena, list, 1) ? \
		 (void)((list)->at[(list)->n] = (__VA_ARGS__), (list)->n++) : \
		 (void)0)
#define list_sort(list, compare) \
	list_put_in_order((list)->at, (list)->n, sizeof *(list)->at, compare)

/* Declares `item`, a pointer to each element in turn. The list must not grow meanwhile. */
#define list_each(item, list) \
	for (__typeof__(&*(list)->at) item = (list)->at; item && item < (list)->at + (list)->n; \
	     item++)

/* NOLINTEND(bugprone-macro-parentheses) */

#endif
