#include "libcore/model/resources.h"

#include "libcore/base/text.h"
#include "libcore/base/units.h"

#include <math.h>
#include <strings.h>

SCHEMA(amount, VALUE(1, amount, cores), VALUE(2, amount, memory), VALUE(3, amount, gpus));

SCHEMA(chunk, VALUE(1, chunk, count), RECORD(2, chunk, each, amount), VALUE(3, chunk, ranks),
       VALUE(4, chunk, threads), VALUE(5, chunk, host), VALUES(6, chunk, properties));

SCHEMA(counted, VALUE(1, counted, name), VALUE(2, counted, count));

SCHEMA(resources, RECORDS(1, resources, chunks, chunk),
       CHOICE(2, resources, arrangement, ARRANGE_COUNT), VALUE(3, resources, exclusive),
       VALUE(4, resources, walltime), VALUE(5, resources, cpu_time),
       RECORDS(6, resources, counted, counted));

SCHEMA(wish, VALUE(1, wish, given), RECORD(2, wish, resources, resources),
       RECORD(3, wish, whole_job, chunk), VALUE(4, wish, memory_per_core));

SCHEMA(slot, VALUE(1, slot, node), VALUE(2, slot, chunk), VALUE(3, slot, memory),
       VALUES(4, slot, cores), VALUES(5, slot, gpus));

SCHEMA(lodging, VALUE(1, lodging, node), RECORD(2, lodging, amount, amount));

SCHEMA(consumption, VALUE(1, consumption, wall_ms), VALUE(2, consumption, cpu_ms),
       VALUE(3, consumption, peak_memory));

void amount_add(struct amount *to, struct amount amount, int64_t times)
{
	to->cores = add_capped(to->cores, multiply_capped(amount.cores, times));
	to->memory = add_capped(to->memory, multiply_capped(amount.memory, times));
	to->gpus = add_capped(to->gpus, multiply_capped(amount.gpus, times));
}

struct amount slot_amount(const struct slot *slot)
{
	return (struct amount){ (int64_t)slot->cores.n, slot->memory, (int64_t)slot->gpus.n };
}

bool resource_is_built_in(const char *name)
{
	static const char *const names[] = { "select",	 "nodes",      "procs", "place", "walltime",
					     "cput",	 "ncpus",      "mem",	"ngpus", "gpus",
					     "mpiprocs", "ompthreads", "host",	"vnode", "vmem",
					     "pmem",	 "pvmem",      "ppn" };

	for (size_t i = 0; i < COUNT_OF(names); i++)
		if (strcasecmp(name, names[i]) == 0)
			return true;
	return false;
}

struct counted *counted_find(const struct counted_list *list, const char *name)
{
	list_each (item, list)
		if (strcasecmp(item->name, name) == 0)
			return item;
	return NULL;
}

int64_t counted_amount(const struct counted_list *list, const char *name)
{
	const struct counted *item = counted_find(list, name);

	return item ? item->count : 0;
}

struct amount resources_total(const struct resources *resources)
{
	struct amount total = { 0 };

	list_each (chunk, &resources->chunks)
		amount_add(&total, chunk->each, chunk->count);
	return total;
}

int64_t resources_chunk_count(const struct resources *resources)
{
	int64_t count = 0;

	list_each (chunk, &resources->chunks)
		count = add_capped(count, chunk->count);
	return count;
}

int64_t resources_rank_count(const struct resources *resources)
{
	int64_t count = 0;

	list_each (chunk, &resources->chunks)
		count = add_capped(count, multiply_capped(chunk->count, chunk->ranks));
	return count;
}

bool resources_same_shape(const struct resources *a, const struct resources *b)
{
	if (a->chunks.n != b->chunks.n || a->arrangement != b->arrangement ||
	    a->exclusive != b->exclusive || a->counted.n != b->counted.n)
		return false;
	list_each (item, &a->counted)
		if (counted_amount(&b->counted, item->name) != item->count)
			return false;
	for (size_t i = 0; i < a->chunks.n; i++) {
		const struct chunk *x = &a->chunks.at[i], *y = &b->chunks.at[i];

		if (x->count != y->count || !amount_fits(x->each, y->each) ||
		    !amount_fits(y->each, x->each) || !text_is(x->host, y->host) ||
		    x->properties.n != y->properties.n ||
		    !text_all_listed(&y->properties, &x->properties))
			return false;
	}
	return true;
}

static bool in_range(const char *what, int64_t value, int64_t least, int64_t most,
		     struct error *err)
{
	if (value >= least && value <= most)
		return true;
	return fail(err, value < least ? ERROR_VALUE : ERROR_TOO_LARGE,
		    "the job asks for %" PRId64 " %s; that must be from %" PRId64 " to %" PRId64,
		    value, what, least, most);
}

bool resources_check(const struct resources *resources, struct error *err)
{
	list_each (chunk, &resources->chunks)
		if (!in_range("chunks", chunk->count, 1, CHUNK_LIMIT, err) ||
		    !in_range("cores", chunk->each.cores, 1, CORE_LIMIT, err) ||
		    !in_range("bytes of memory", chunk->each.memory, 0, SIZE_LIMIT, err) ||
		    !in_range("GPUs", chunk->each.gpus, 0, GPU_LIMIT, err) ||
		    !in_range("MPI ranks", chunk->ranks, 0, CORE_LIMIT, err) ||
		    !in_range("threads", chunk->threads, 0, CORE_LIMIT, err))
			return false;
	struct amount total = resources_total(resources);
	int64_t properties = 0;
	list_each (chunk, &resources->chunks)
		properties += (int64_t)chunk->properties.n;
	return in_range("node properties", properties, 0, PROPERTY_LIMIT, err) &&
	       in_range("kinds of chunk", (int64_t)resources->chunks.n, 1, CHUNK_KIND_LIMIT, err) &&
	       in_range("chunks", resources_chunk_count(resources), 1, CHUNK_LIMIT, err) &&
	       in_range("cores", total.cores, 1, CORE_LIMIT, err) &&
	       (total.memory <= SIZE_LIMIT ||
		fail(err, ERROR_TOO_LARGE,
		     "the job asks for more memory than the limit of 64pb")) &&
	       in_range("GPUs", total.gpus, 0, GPU_LIMIT, err) &&
	       in_range("MPI ranks", resources_rank_count(resources), 0, CORE_LIMIT, err) &&
	       in_range("seconds of walltime", resources->walltime, 0, DURATION_LIMIT, err) &&
	       in_range("seconds of CPU time", resources->cpu_time, 0, DURATION_LIMIT, err);
}

/* A figure for the whole job is shared out evenly among its chunks. */
static bool share_out(const char *what, int64_t total, int64_t chunks, int64_t *each,
		      struct error *err)
{
	if (total % chunks)
		return fail(err, ERROR_VALUE,
			    "%" PRId64 " %s cannot be shared evenly among %" PRId64
			    " chunks; use select",
			    total, what, chunks);
	*each = total / chunks;
	return true;
}

static bool apply_whole_job(struct chunk *chunk, const struct wish *wish, int64_t chunks,
			    struct error *err)
{
	const struct chunk *whole = &wish->whole_job;
	int64_t given = wish->given;

	if ((given & WISH_CORES &&
	     !share_out("cores", whole->each.cores, chunks, &chunk->each.cores, err)) ||
	    (given & WISH_GPUS &&
	     !share_out("GPUs", whole->each.gpus, chunks, &chunk->each.gpus, err)) ||
	    (given & WISH_RANKS &&
	     !share_out("MPI ranks", whole->ranks, chunks, &chunk->ranks, err)))
		return false;
	if (given & WISH_THREADS)
		chunk->threads = whole->threads;
	if (given & WISH_HOST)
		chunk->host = whole->host;
	if (!chunk->each.cores)
		chunk->each.cores = MAX(chunk->ranks, 1);
	if (given & WISH_MEMORY)
		chunk->each.memory =
			whole->each.memory / chunks + (whole->each.memory % chunks != 0);
	else if (given & WISH_MEMORY_PER_CORE)
		chunk->each.memory = multiply_capped(wish->memory_per_core, chunk->each.cores);
	return true;
}

bool resources_apply(struct arena *arena, struct resources *resources, const struct wish *wish,
		     struct error *err)
{
	if (wish->given & WISH_CHUNKS)
		resources->chunks = wish->resources.chunks;
	if (wish->given & WISH_ARRANGEMENT)
		resources->arrangement = wish->resources.arrangement;
	if (wish->given & WISH_EXCLUSIVE)
		resources->exclusive = wish->resources.exclusive;
	if (wish->given & WISH_WALLTIME)
		resources->walltime = wish->resources.walltime;
	if (wish->given & WISH_CPU_TIME)
		resources->cpu_time = wish->resources.cpu_time;

	/* A copy, as the wish may serve several jobs. */
	struct chunk_list chunks = { 0 };
	list_each (chunk, &resources->chunks)
		list_add(arena, &chunks, *chunk);
	if (!chunks.n)
		list_add(arena, &chunks, (struct chunk){ .count = 1, .host = "" });
	resources->chunks = chunks;

	int64_t count = resources_chunk_count(resources);
	if (count < 1)
		return arena_check(arena, err) &&
		       fail(err, ERROR_VALUE, "the job asks for no chunks");
	list_each (chunk, &resources->chunks)
		if (!apply_whole_job(chunk, wish, count, err))
			return false;
	return arena_check(arena, err) && resources_check(resources, err);
}

struct text_list slots_nodes(struct arena *arena, const struct slot_list *slots)
{
	struct text_list nodes = { 0 };

	list_each (slot, slots)
		if (!(slot > slots->at && text_is(slot[-1].node, slot->node)) &&
		    !text_listed(&nodes, slot->node))
			list_add(arena, &nodes, slot->node);
	return nodes;
}

double cpu_efficiency(struct consumption used, int64_t cores)
{
	return used.wall_ms > 0 ?
		       (double)used.cpu_ms / (double)used.wall_ms / (double)MAX(cores, 1) :
		       NAN;
}
