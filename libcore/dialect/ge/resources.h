/* What Grid Engine's -l and -pe ask for: slots, with memory for each, and limits for the job. */
#ifndef TICKQ_DIALECT_GE_RESOURCES_H
#define TICKQ_DIALECT_GE_RESOURCES_H

#include "libcore/dialect/pbs/resource_list.h"

struct ge_needs {
	int64_t least_slots, most_slots; /* 0 if not given */
	bool is_mpi;			 /* its slots may be on any nodes */
	int64_t slot_memory, gpus;
	int64_t hard_time, soft_time, cpu_time;
	bool exclusive;
	const char *hosts, *queues; /* patterns; NULL if not given */
	int64_t given;		    /* WISH_MEMORY_PER_CORE and the like */
};

/* Checks and adds NAME[=VALUE][,...]. A later value of a resource replaces an earlier one. */
MUST_CHECK bool ge_resources_gather(struct arena *arena, const char *text, const char *where,
				    struct written_resources *written, struct error *err);

/* As qstat -j shows them: h_rt=3600,h_vmem=2G. */
const char *ge_resources_format(struct arena *arena, const struct written_resources *written);

/* Corrects the limits and GPUs in a list of NAME=VALUE where they differ from the job's own. With
 * `adds`, it also gives those that the list leaves out. */
void ge_resources_update(struct arena *arena, struct text_list *list,
			 const struct resources *actual, bool adds);

/* Whether only Grid Engine has one of the resources in the list; or, for the second, only PBS. */
bool ge_resources_are_own(struct arena *arena, const char *text);
bool ge_resources_are_pbs(struct arena *arena, const char *text);

/* A resource in the terms of qconf -sc. The shortcut may be empty. */
struct ge_complex {
	const char *name, *shortcut, *type, *relation, *consumable, *usual;
};
struct ge_complex_list LIST_OF(struct ge_complex);

/* Those that have an effect at every site. */
struct ge_complex_list ge_complexes(struct arena *arena);

/* Adds to `needs`. What is not Grid Engine's goes to `others`, or to the foreign resources. */
MUST_CHECK bool ge_resources_read(struct arena *arena, const struct written_resources *written,
				  struct ge_needs *needs, struct written_resources *others,
				  struct submission *submission, struct error *err);

/* The name and range of -pe. A range is N, N-M, N- or -M; of several, the outer bounds count. */
MUST_CHECK bool ge_slots_read(struct arena *arena, const char *name, const char *range,
			      struct ge_needs *needs, struct error *err);

/* Lays the limits and the memory over the submission's wish, and leaves its chunks as they are. */
void ge_needs_wish(const struct ge_needs *needs, struct submission *submission);

/* Gives the wish chunks for so many slots: one for all, or one for each if they are `spread`. */
void ge_needs_shape(struct arena *arena, const struct ge_needs *needs, int64_t slots, bool spread,
		    struct wish *wish);

#endif
