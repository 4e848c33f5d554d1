/*
 * The values of -l. They are gathered first, as the command line beats the directives and an
 * earlier directive beats a later one, and then read as one wish.
 */
#ifndef TICKQ_DIALECT_PBS_RESOURCE_LIST_H
#define TICKQ_DIALECT_PBS_RESOURCE_LIST_H

#include "libcore/model/request.h"

struct written_resource {
	const char *name, *value;
	const char *where; /* "FILE:LINE"; empty on the command line */
};
struct written_resources LIST_OF(struct written_resource);

/* Checks and adds NAME=VALUE[,...]. Directives must be added before the command line. */
MUST_CHECK bool pbs_resources_gather(struct arena *arena, const char *text, const char *where,
				     struct written_resources *written, struct text_list *notices,
				     struct error *err);

/* Adds a chunk to select. The first on the command line replaces those of the directives. */
MUST_CHECK bool pbs_resources_add_chunk(struct arena *arena, const char *chunk, const char *where,
					struct written_resources *written, struct error *err);

/* Fills in the submission's wish and foreign resources, and adds to its notices. */
MUST_CHECK bool pbs_resources_read(struct arena *arena, const struct written_resources *written,
				   struct submission *submission, struct error *err);

#endif
