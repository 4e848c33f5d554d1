#include "libcore/policy/typing.h"

#include "libcore/base/text.h"
#include "libcore/base/units.h"

#include <math.h>

/* In the measure of distance(): about as far as a job of half as many cores again. */
#define NAMING_DISTANCE 0.4
#define OTHER_TYPE_DISTANCE 100

static int64_t ceiling_of(int64_t amount, int64_t unit)
{
	return amount / unit + (amount % unit != 0);
}

static int64_t cores_held(const struct jobtype *type, const struct resources *resources)
{
	int64_t cores = resources_total(resources).cores, node = type->largest.cores;

	if (!resources->exclusive || node >= CORE_LIMIT)
		return cores;
	return node * (resources->arrangement == ARRANGE_SCATTER ?
			       resources_chunk_count(resources) :
			       ceiling_of(cores, node));
}

/* `most` is 0 for no limit. */
static bool within(const struct jobtype *type, int64_t asked, const char *what, int64_t least,
		   int64_t most, struct error *err)
{
	return (asked >= least && (!most || asked <= most)) ||
	       fail(err, ERROR_TOO_LARGE,
		    "a %s job has %s %" PRId64 " %s, and this one would have %" PRId64, type->name,
		    asked < least ? "at least" : "at most", asked < least ? least : most, what,
		    asked);
}

static bool takes_chunk(struct arena *arena, const struct jobtype *type, const struct chunk *chunk,
			struct error *err)
{
	int64_t cores = chunk->each.cores,
		memory = multiply_capped(type->class.memory_per_core, cores);

	if (type->by_vnode && cores % type->class.vnode_cores)
		return fail(err, ERROR_TOO_LARGE,
			    "a %s job has whole vnodes of %" PRId64
			    " cores, and this one has a chunk of %" PRId64,
			    type->name, type->class.vnode_cores, cores);
	if (!within(type, cores, "cores in a chunk", 1, type->largest.cores, err) ||
	    !within(type, chunk->each.gpus, "GPUs in a chunk", 0, type->largest.gpus, err))
		return false;
	return !memory || chunk->each.memory <= memory ||
	       fail(err, ERROR_TOO_LARGE,
		    "memory comes with the cores: a %s job has %s with %" PRId64
		    ", and this one asks for %s",
		    type->name, format_size(arena, memory), cores,
		    format_size(arena, chunk->each.memory));
}

static bool takes(struct arena *arena, const struct jobtype *type, const struct typing *typing,
		  const struct resources *resources, struct error *err)
{
	int64_t cores = cores_held(type, resources), gpus = resources_total(resources).gpus,
		bound = !typing->is_exempt;
	const char *noun = resources->exclusive ?
				   "cores, counting those of the nodes that it has to itself" :
				   "cores";

	if (gpus && !jobtype_takes_gpus(type))
		return fail(err, ERROR_TOO_LARGE, "a %s job has no GPUs", type->name);
	if (!within(type, gpus, type->min_gpus == 1 && !gpus ? "GPU" : "GPUs", type->min_gpus,
		    bound * type->max_gpus, err))
		return false;
	list_each (chunk, &resources->chunks)
		if (!takes_chunk(arena, type, chunk, err))
			return false;
	return within(type, cores, noun, type->min_cores, bound * type->max_cores, err) &&
	       (!type->by_vnode || within(type, ceiling_of(cores, type->class.vnode_cores),
					  "vnodes", 1, bound * type->max_vnodes, err)) &&
	       (!gpus ||
		within(type, cores,
		       arena_printf(arena, "%s with %" PRId64 " GPU%s", noun, gpus, plural(gpus)),
		       gpus * type->min_cores_per_gpu, bound * gpus * type->max_cores_per_gpu,
		       err));
}

struct search {
	struct arena *arena;
	const struct typing *typing;
	struct amount asked;
	int64_t chunks;
	const struct jobtype *best;
	struct chunk nearest;
	double distance;
};

/* Less than was asked is twice as far as more. */
static double gap(int64_t offered, int64_t asked)
{
	double ratio = log(((double)offered + 1) / ((double)asked + 1));

	return ratio < 0 ? -2 * ratio : ratio;
}

static double distance(const struct search *search, const struct jobtype *type,
		       const struct chunk *chunk)
{
	int64_t cores = chunk->count * chunk->each.cores, gpus = chunk->count * chunk->each.gpus,
		memory = multiply_capped(type->class.memory_per_core, cores);
	double far = gap(cores, search->asked.cores) + gap(gpus, search->asked.gpus);

	if (memory && memory < search->asked.memory)
		far += 4 * gap(memory, search->asked.memory);
	if (!gpus != !search->asked.gpus)
		far += 2 * OTHER_TYPE_DISTANCE;
	if (*search->typing->named)
		return far + (text_is(type->name, search->typing->named) ? 0 : OTHER_TYPE_DISTANCE);
	return far + (type->must_be_named ? NAMING_DISTANCE : 0);
}

static void consider(struct search *search, const struct jobtype *type, struct chunk chunk)
{
	const struct resources resources = { { &chunk, 1, 1 } };
	struct error ignored;

	if (chunk.count > CHUNK_LIMIT ||
	    (search->typing->no_fewer &&
	     (type->must_be_named || chunk.count * chunk.each.cores < search->asked.cores)) ||
	    !takes(search->arena, type, search->typing, &resources, &ignored))
		return;
	double far = distance(search, type, &chunk);
	if (search->best && far >= search->distance)
		return;
	search->best = type;
	search->nearest = chunk;
	search->distance = far;
}

/* Shares the totals among so many chunks, rounding each way. */
static void consider_split(struct search *search, const struct jobtype *type, struct amount total,
			   int64_t count)
{
	int64_t unit = type->by_vnode ? type->class.vnode_cores : 1;

	for (int way = 0; count > 0 && way < 4; way++) {
		int64_t units = way & 1 ? total.cores / (count * unit) :
					  ceiling_of(total.cores, count * unit),
			gpus = way & 2 ? total.gpus / count : ceiling_of(total.gpus, count);

		consider(search, type,
			 (struct chunk){ count, { units * unit, 0, gpus }, .host = "" });
	}
}

static int64_t clamp(int64_t value, int64_t least, int64_t most)
{
	return MAX(most ? MIN(value, most) : value, least);
}

static void consider_type(struct search *search, const struct jobtype *type)
{
	int64_t bound = !search->typing->is_exempt, per_core = type->class.memory_per_core,
		vnode = type->class.vnode_cores;
	struct amount total = search->asked;

	total.cores = MIN(MAX(total.cores, per_core ? ceiling_of(total.memory, per_core) : 0),
			  CORE_LIMIT);
	total.gpus = jobtype_takes_gpus(type) ?
			     clamp(total.gpus, type->min_gpus, bound * type->max_gpus) :
			     0;
	total.cores = clamp(total.cores, type->min_cores, bound * type->max_cores);
	if (total.gpus)
		total.cores = clamp(total.cores, total.gpus * type->min_cores_per_gpu,
				    bound * total.gpus * type->max_cores_per_gpu);
	if (type->by_vnode)
		total.cores = clamp(total.cores, vnode, bound * type->max_vnodes * vnode);

	int64_t fewest = MAX(ceiling_of(total.cores, type->largest.cores),
			     ceiling_of(total.gpus, MAX(type->largest.gpus, 1)));
	consider_split(search, type, total, search->chunks);
	consider_split(search, type, total, fewest);
	consider_split(search, type, total, fewest - 1);
	if (!type->by_vnode)
		return;
	consider_split(search, type, total, ceiling_of(total.cores, vnode));
	consider_split(search, type, total, total.cores / vnode);
}

const struct jobtype *typing_nearest(struct arena *arena, const struct jobtype_list *types,
				     const struct typing *typing, const struct resources *resources,
				     struct chunk *nearest)
{
	struct search search = { arena, typing, resources_total(resources),
				 resources_chunk_count(resources) };

	list_each (type, types)
		consider_type(&search, type);
	*nearest = search.nearest;
	return search.best;
}

static const char *suggestion(struct arena *arena, const struct jobtype *type,
			      const struct chunk *chunk, const struct typing *typing,
			      const struct resources *asked)
{
	struct buf text = { .arena = arena };
	int64_t memory = multiply_capped(type->class.memory_per_core, chunk->each.cores);

	buf_printf(&text, "select=%" PRId64 ":ncpus=%" PRId64, chunk->count, chunk->each.cores);
	if (chunk->each.gpus)
		buf_printf(&text, ":ngpus=%" PRId64, chunk->each.gpus);
	if (type->must_be_named || *typing->named)
		buf_printf(&text, ":jobtype=%s", type->name);
	if (memory && resources_total(asked).memory)
		buf_printf(&text, ", which has %s of memory a chunk", format_size(arena, memory));
	if (asked->exclusive)
		buf_puts(&text, ", without place=excl");
	return buf_text(&text);
}

/* The type that objects to nothing but the memory, if there is one. */
static const struct jobtype *but_for_memory(struct arena *arena, const struct jobtype_list *types,
					    const struct typing *typing,
					    const struct resources *resources)
{
	struct resources lean = *resources;
	struct error ignored;

	lean.chunks = (struct chunk_list){ 0 };
	list_each (chunk, &resources->chunks)
		list_add(arena, &lean.chunks, *chunk);
	list_each (chunk, &lean.chunks)
		chunk->each.memory = 0;
	list_each (type, types)
		if (!type->must_be_named && takes(arena, type, typing, &lean, &ignored))
			return type;
	return NULL;
}

const struct jobtype *typing_choose(struct arena *arena, const struct jobtype_list *types,
				    const struct typing *typing, const struct resources *resources,
				    struct error *err)
{
	const struct jobtype *named = jobtype_find(types, typing->named);
	struct chunk chunk;

	list_each (type, types)
		if ((named ? type == named : !type->must_be_named) &&
		    takes(arena, type, typing, resources, err))
			return type;
	const struct jobtype *nearest = typing_nearest(arena, types, typing, resources, &chunk),
			     *blamed = named ? named :
					       but_for_memory(arena, types, typing, resources);
	blamed = blamed ? blamed : nearest;
	if (!blamed || takes(arena, blamed, typing, resources, err))
		error_set(err, ERROR_TOO_LARGE, "none that is given without being named takes it");
	error_set(err, ERROR_TOO_LARGE, "%s: %s%s%s",
		  named ? "it does not fit the type that it names" : "it fits no job type",
		  err->text,
		  nearest ? "; the nearest that fits is -l " : "; tickq.conf lists the types",
		  nearest ? suggestion(arena, nearest, &chunk, typing, resources) : "");
	return NULL;
}

void typing_apply(const struct jobtype *type, struct resources *resources, struct bill *bill)
{
	list_each (chunk, &resources->chunks)
		if (type->class.memory_per_core)
			chunk->each.memory =
				multiply_capped(type->class.memory_per_core, chunk->each.cores);
	bill->jobtype = type->name;
	bill->rates = type->rates;
	bill->vnode_cores = type->by_vnode ? type->class.vnode_cores : 0;
	bill->by_cpu = type->class.by_cpu;
}
