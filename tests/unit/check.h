/* A small harness. A test program lists its tests in `tests`, and gets its main from check.c. */
#ifndef TICKQ_TESTS_CHECK_H
#define TICKQ_TESTS_CHECK_H

#include "libcore/base/text.h"

struct test {
	const char *name;
	void (*run)(void);
};

/* Ends with an entry that has no name. */
extern const struct test tests[];

/* Both are fresh for each test. */
extern struct arena *const arena;
extern struct error *const err;

/* A failed check ends the program. */
_Noreturn void check_failed(const char *file, int line, const char *text);
void check_int(const char *file, int line, const char *what, int64_t got, int64_t wanted);
void check_text(const char *file, int line, const char *got, const char *wanted, bool whole);

#define CHECK(condition) ((condition) ? (void)0 : check_failed(__FILE__, __LINE__, #condition))
#define CHECK_INT(got, wanted) check_int(__FILE__, __LINE__, #got, (int64_t)(got), wanted)
#define CHECK_TEXT(got, wanted) check_text(__FILE__, __LINE__, got, wanted, true)
#define CHECK_MENTIONS(got, wanted) check_text(__FILE__, __LINE__, got, wanted, false)

/* From 0 to below `limit`; the same sequence in every run. */
int64_t random_below(int64_t limit);

#endif
