#include "tests/unit/check.h"

static struct arena memory;
static struct error last_error;
static const struct test *current;
static uint64_t seed;

struct arena *const arena = &memory;
struct error *const err = &last_error;

void check_failed(const char *file, int line, const char *text)
{
	printf("not ok - %s\n# %s:%d: %s\n# last error: %s\n", current->name, file, line, text,
	       err->text);
	exit(1);
}

void check_int(const char *file, int line, const char *what, int64_t got, int64_t wanted)
{
	if (got != wanted)
		check_failed(
			file, line,
			arena_printf(arena, "%s is %" PRId64 ", not %" PRId64, what, got, wanted));
}

void check_text(const char *file, int line, const char *got, const char *wanted, bool whole)
{
	if (whole ? !text_is(got, wanted) : !strstr(got, wanted))
		check_failed(file, line,
			     arena_printf(arena, "got \"%s\", wanted \"%s\"", got, wanted));
}

int64_t random_below(int64_t limit)
{
	seed = seed * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
	return (int64_t)((seed >> 24) % (uint64_t)limit);
}

int main(void)
{
	for (current = tests; current->name; current++) {
		last_error = (struct error){ 0 };
		seed = 1;
		current->run();
		CHECK(!arena->exhausted);
		arena_free(arena);
		printf("ok - %s\n", current->name);
	}
	return 0;
}
