/* Plain words for why a job waits and for how it ended. Each is one sentence, with no full stop. */
#ifndef TICKQ_MODEL_EXPLAIN_H
#define TICKQ_MODEL_EXPLAIN_H

#include "libcore/model/job.h"

#define DATE_LAYOUT "%Y-%m-%d %H:%M:%S"
#define MINUTE_LAYOUT "%Y-%m-%d %H:%M"

/* For a pending job, or an array with tasks yet to start. */
const char *explain_wait(struct arena *arena, const struct job *job, const char *server,
			 int64_t now);
const char *explain_ending(struct arena *arena, const struct job *job);

/* "4 cores, 8gb of memory and 1 GPU" */
const char *explain_amount(struct arena *arena, struct amount amount);

#endif
