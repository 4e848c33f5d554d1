#include "libcore/policy/typical.h"

#define SEVERAL_NODES 4

static void add(struct arena *arena, struct size_list *sizes, const struct jobtype *type,
		int64_t count, int64_t cores, int64_t gpus)
{
	if (cores < 1 || cores >= CORE_LIMIT || gpus >= GPU_LIMIT)
		return;
	list_each (size, sizes)
		if (size->type == type && size->chunk.count == count &&
		    size->chunk.each.cores == cores && size->chunk.each.gpus == gpus)
			return;
	list_add(arena, sizes, (struct size){ { count, { cores, 0, gpus }, .host = "" }, type });
}

static void add_with_gpus(struct arena *arena, struct size_list *sizes, const struct jobtype *type,
			  int64_t gpus)
{
	int64_t cores = type->largest.cores * gpus / MAX(type->largest.gpus, 1);

	if (type->max_cores_per_gpu)
		cores = MIN(cores, gpus * type->max_cores_per_gpu);
	add(arena, sizes, type, 1, MAX(cores, MAX(gpus * type->min_cores_per_gpu, 1)), gpus);
}

static void add_type(struct arena *arena, struct size_list *sizes, const struct jobtype *type)
{
	int64_t unit = type->by_vnode ? type->class.vnode_cores : 1, node = type->largest.cores,
		least = (MAX(type->min_cores, 1) + unit - 1) / unit * unit,
		most = type->max_cores ? MIN(type->max_cores, node) : node;

	if (type->min_gpus) {
		add_with_gpus(arena, sizes, type, type->min_gpus);
		add_with_gpus(arena, sizes, type,
			      MIN(type->largest.gpus, type->max_gpus ? type->max_gpus : GPU_LIMIT));
		return;
	}
	add(arena, sizes, type, (least + node - 1) / node, MIN(least, node), 0);
	if (!type->by_vnode && (most + 1) / 4 > least)
		add(arena, sizes, type, 1, (most + 1) / 4, 0);
	add(arena, sizes, type, 1, most / unit * unit, 0);
	if (most == node)
		add(arena, sizes, type, SEVERAL_NODES, most / unit * unit, 0);
}

struct size_list typical_sizes(struct arena *arena, const struct jobtype_list *types,
			       const struct site_node_list *nodes)
{
	struct size_list sizes = { 0 };
	struct amount largest = { 0 };
	int64_t as_large = 0;

	list_each (type, types)
		add_type(arena, &sizes, type);
	if (types->n)
		return sizes;
	list_each (node, nodes)
		if (node->capacity.cores < CORE_LIMIT)
			largest = (struct amount){ MAX(largest.cores, node->capacity.cores), 0,
						   MAX(largest.gpus, node->capacity.gpus) };
	list_each (node, nodes)
		as_large += node->capacity.cores == largest.cores;
	add(arena, &sizes, NULL, 1, 1, 0);
	for (int64_t parts = 4; parts; parts /= 2)
		add(arena, &sizes, NULL, 1, largest.cores / parts, 0);
	add(arena, &sizes, NULL, MIN(as_large, SEVERAL_NODES), largest.cores, 0);
	if (largest.gpus) {
		add(arena, &sizes, NULL, 1, 1, 1);
		add(arena, &sizes, NULL, 1, largest.gpus, largest.gpus);
	}
	return sizes;
}
