/* What was mended in an input, and what is doubtful or wrong with it. */
#ifndef TICKQ_GAUSSIAN_FINDINGS_H
#define TICKQ_GAUSSIAN_FINDINGS_H

#include "libcore/base/arena.h"

#define FINDING_LIMIT 200 /* that are kept, of each level; the rest are counted */

enum level { LEVEL_FIXED, LEVEL_WARNING, LEVEL_ERROR, LEVEL_COUNT };

struct place {
	const char *file; /* NULL for the input as a whole */
	int line;	  /* 0 likewise */
};

struct remark {
	enum level level;
	struct place place;
	const char *text;
};

struct findings {
	struct arena *arena;
	const char *input;
	struct LIST_OF(struct remark) list;
	int64_t counts[LEVEL_COUNT];
};

#define WHOLE_INPUT ((struct place){ 0 })

extern const char *const level_names[LEVEL_COUNT];

void findings_add(struct findings *findings, enum level level, struct place place,
		  const char *format, ...) PRINTF_LIKE(4, 5);

/* An error, at the place that it names if it does. */
void findings_add_failure(struct findings *findings, const struct error *failure);

/* "FILE:LINE: LEVEL: TEXT" for each: the errors last, and each kind in the order of the lines. */
struct text_list findings_lines(const struct findings *findings);

#endif
