/* What is kept beside a log about the run that wrote it, until that has succeeded. */
#ifndef TICKQ_GAUSSIAN_RUN_RECORD_H
#define TICKQ_GAUSSIAN_RUN_RECORD_H

#include "libcore/base/arena.h"

struct run_record {
	const char *job;
	int64_t done_before; /* parts of the user's own input */
	bool was_resumed;
	bool has_rewritten; /* the copy, which is then no longer what the script was written for */
};

const char *run_record_path(struct arena *arena, const char *log);

/* One that is missing, or cannot be read, is that of a run from the start. */
struct run_record run_record_load(struct arena *arena, const char *log);
MUST_CHECK bool run_record_save(struct arena *arena, const char *log,
				const struct run_record *record, struct error *err);

#endif
