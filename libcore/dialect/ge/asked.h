/* What a job asked for, in Grid Engine's terms, whichever dialect it was submitted in. */
#ifndef TICKQ_DIALECT_GE_ASKED_H
#define TICKQ_DIALECT_GE_ASKED_H

#include "libcore/model/job.h"

struct ge_asked {
	const char *pe, *pe_range;   /* empty if it has no parallel environment */
	struct text_list hard, soft; /* NAME=VALUE */
	struct text_list hard_queues, soft_queues;
};

/* Reads the traits; what another dialect asked for or changed is described by the resources. */
struct ge_asked ge_asked(struct arena *arena, enum dialect dialect, const struct text_list *traits,
			 const struct resources *resources);

/* The jobs that it waits for: as it named them, and those of them that have yet to end. */
struct ge_predecessors {
	struct text_list named, left, arrays_named, arrays_left;
};

struct ge_predecessors ge_predecessors(struct arena *arena, const struct job *job,
				       const struct job_detail *detail);

/* One of traits.h; empty if it is not there. */
const char *ge_trait(const struct text_list *traits, const char *name);

/* The pieces between commas; none for empty text. */
struct text_list ge_comma_list(struct arena *arena, const char *text);

/* The two halves of NAME=VALUE. A bare name has an empty value. */
const char *ge_pair_name(struct arena *arena, const char *pair);
const char *ge_pair_value(const char *pair);

#endif
