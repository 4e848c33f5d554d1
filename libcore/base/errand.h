/*
 * A program that is run for its exit status and its last words, such as a prologue or sendmail.
 * It has a deadline, and cannot block us: its input and output are files in memory.
 */
#ifndef TICKQ_BASE_ERRAND_H
#define TICKQ_BASE_ERRAND_H

#include "libcore/base/arena.h"
#include "libcore/base/buf.h"
#include "libcore/base/process.h"

#define ERRAND_TIMED_OUT (-1)
#define ERRAND_SIGNALLED (-2)

struct errand {
	pid_t pid; /* 0 unless it is under way */
	int output;
	int64_t patience_s, deadline; /* the second on the boot clock */

	/* Once it is over. */
	int status;	   /* its exit status, or one of the two above */
	char summary[400]; /* how it ended, and the last line that it printed */
};

/* `environment` may be NULL, for this process's own. */
MUST_CHECK bool errand_start(struct arena *arena, struct errand *errand,
			     const struct text_list *command, const struct text_list *environment,
			     struct bytes input, int64_t patience_s, struct error *err);

/* Does not wait. Past the deadline it kills the program and its process group. */
bool errand_is_over(struct errand *errand);
void errand_await(struct errand *errand);

/* Starts and awaits it. Anything but exit status 0 is a failure. `printed` may be NULL. */
MUST_CHECK bool errand_run(struct arena *arena, const struct text_list *command,
			   struct buf *printed, struct error *err);

#endif
