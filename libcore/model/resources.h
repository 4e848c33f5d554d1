/* What a job asks for, what it is given, and what it uses. Memory is in bytes. */
#ifndef TICKQ_MODEL_RESOURCES_H
#define TICKQ_MODEL_RESOURCES_H

#include "libcore/base/codec.h"

#define CHUNK_LIMIT 65536     /* chunks in a job */
#define CHUNK_KIND_LIMIT 1024 /* different ones */
#define CORE_LIMIT 1000000    /* cores or MPI ranks in a job; cores in a node */
#define GPU_LIMIT 100000
#define PROPERTY_LIMIT 4096    /* named by a job, in all its chunks */
#define COUNT_LIMIT 1000000000 /* of a counted resource */

struct amount {
	int64_t cores, memory, gpus;
};

/* `count` pieces, each of which must fit on one node. */
struct chunk {
	int64_t count;
	struct amount each;
	int64_t ranks, threads;	     /* 0 if not given */
	const char *host;	     /* empty for any */
	struct text_list properties; /* that its node must have: NAME, or NAME=VALUE */
};
struct chunk_list LIST_OF(struct chunk);

enum arrangement { ARRANGE_FREE, ARRANGE_PACK, ARRANGE_SCATTER, ARRANGE_COUNT };

/* So many of something that the site has a number of, such as licences. */
struct counted {
	const char *name;
	int64_t count;
};
struct counted_list LIST_OF(struct counted);

/* A limit of 0, on time or on memory, is no limit. */
struct resources {
	struct chunk_list chunks;
	enum arrangement arrangement;
	bool exclusive;
	int64_t walltime, cpu_time;
	struct counted_list counted;
};

/* What a user wrote, to be laid over a job's resources. Only the parts named in `given` count. */
struct wish {
	int64_t given;
	struct resources resources;
	struct chunk whole_job;
	int64_t memory_per_core;
};

enum {
	WISH_CHUNKS = 1 << 0,
	WISH_ARRANGEMENT = 1 << 1,
	WISH_EXCLUSIVE = 1 << 2,
	WISH_WALLTIME = 1 << 3,
	WISH_CPU_TIME = 1 << 4,
	WISH_CORES = 1 << 5,
	WISH_MEMORY = 1 << 6,
	WISH_GPUS = 1 << 7,
	WISH_RANKS = 1 << 8,
	WISH_THREADS = 1 << 9,
	WISH_HOST = 1 << 10,
	WISH_MEMORY_PER_CORE = 1 << 11,
};

/* One chunk, placed. Cores and GPUs are numbered from 0 on each node. */
struct slot {
	const char *node;
	int64_t chunk; /* its place in resources.chunks */
	int64_t memory;
	struct int_list cores, gpus;
};
struct slot_list LIST_OF(struct slot);

/* So much of one node, kept for later. */
struct lodging {
	const char *node;
	struct amount amount;
};
struct lodging_list LIST_OF(struct lodging);

struct consumption {
	int64_t wall_ms, cpu_ms, peak_memory;
};

/* The part of its time that those cores were busy; not finite if no time has passed. */
double cpu_efficiency(struct consumption used, int64_t cores);

extern const struct schema amount_schema, counted_schema, chunk_schema, resources_schema,
	wish_schema, slot_schema, lodging_schema, consumption_schema;

static inline bool amount_fits(struct amount wanted, struct amount available)
{
	return wanted.cores <= available.cores && wanted.memory <= available.memory &&
	       wanted.gpus <= available.gpus;
}

/* For amounts within one node, which cannot overflow. `times` may be negative. */
static inline struct amount amount_plus(struct amount a, struct amount b, int64_t times)
{
	return (struct amount){ a.cores + times * b.cores, a.memory + times * b.memory,
				a.gpus + times * b.gpus };
}

static inline struct amount amount_least(struct amount a, struct amount b)
{
	return (struct amount){ MIN(a.cores, b.cores), MIN(a.memory, b.memory),
				MIN(a.gpus, b.gpus) };
}

void amount_add(struct amount *to, struct amount amount, int64_t times);
struct amount slot_amount(const struct slot *slot);

/* Whether a request gives this name a meaning of its own, such as ncpus. */
bool resource_is_built_in(const char *name);

/* NULL if it is not listed. Case is ignored. */
struct counted *counted_find(const struct counted_list *list, const char *name);
int64_t counted_amount(const struct counted_list *list, const char *name);

/* The sum over all chunks. */
struct amount resources_total(const struct resources *resources);
int64_t resources_chunk_count(const struct resources *resources);
int64_t resources_rank_count(const struct resources *resources);
bool resources_same_shape(const struct resources *a, const struct resources *b);

/* Against the limits above. */
MUST_CHECK bool resources_check(const struct resources *resources, struct error *err);

/* Lays the wish over the resources, which may be empty, and checks the result. */
MUST_CHECK bool resources_apply(struct arena *arena, struct resources *resources,
				const struct wish *wish, struct error *err);

/* The nodes of the slots, each once, in order of appearance. */
struct text_list slots_nodes(struct arena *arena, const struct slot_list *slots);

#endif
