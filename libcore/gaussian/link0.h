/* One Link 0 line: %NAME, or %NAME=VALUE. */
#ifndef TICKQ_GAUSSIAN_LINK0_H
#define TICKQ_GAUSSIAN_LINK0_H

#include "libcore/gaussian/source.h"

enum link0_kind {
	LINK0_OTHER,
	LINK0_MEMORY,
	LINK0_THREADS,
	LINK0_CPUS,
	LINK0_GPUS,
	LINK0_LINDA,
	LINK0_CHECKPOINT,
	LINK0_OLD_CHECKPOINT,
	LINK0_OLD_DATA, /* another file that takes the place of a checkpoint */
	LINK0_RWF,
	LINK0_WORK_FILE,
	LINK0_NO_SAVE,
};

struct link0 {
	const struct line *line; /* NULL if g16sub adds it */
	enum link0_kind kind;
	const char *name, *value; /* the value without its quotes */
	bool is_quoted;

	/* What g16sub will write in its place: NULL for the line as it is, or "" for nothing. */
	const char *replacement;
};
struct link0_list LIST_OF(struct link0);

struct link0 link0_parse(struct arena *arena, const struct line *line);

/* Bytes, cores, GPUs or Linda workers; 0 if the value is not understood. */
int64_t link0_amount(struct arena *arena, const struct link0 *link0);

bool link0_names_file(const struct link0 *link0);

/* The file, with the extension that Gaussian adds to a name that has none; the first, of a list. */
const char *link0_file(struct arena *arena, const struct link0 *link0);

/* Gives it another value, and the line to match. */
void link0_set(struct arena *arena, struct link0 *link0, const char *value);

#endif
