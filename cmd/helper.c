#include "cmd/helper.h"

#include "libcore/base/display.h"
#include "libcore/base/process.h"

#include <unistd.h>

int helper_main(const char *name, helper_fn *run, char **argv)
{
	struct arena arena = { 0 };
	struct text_list arguments = process_words(&arena, *argv ? argv + 1 : argv);
	struct error err;
	bool ok =
		process_prepare(&err) && arena_check(&arena, &err) && run(&arena, &arguments, &err);
	struct buf line = { .arena = &arena };

	arena_free(&arena);
	if (!ok) {
		display_escaped(&line, err.text);
		BEST_EFFORT(dprintf(STDERR_FILENO, "%s: %s\n", name,
				    arena.exhausted ? "out of memory" : buf_text(&line)));
		arena_free(&arena);
	}
	return !ok;
}
