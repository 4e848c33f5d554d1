#include "libcore/report/timeline.h"

#include "libcore/base/keysort.h"
#include "libcore/base/namemap.h"

static struct berth_list berths_of(struct arena *arena, const struct chronicle *chronicle,
				   const struct namemap *nodes, const struct absence *absence)
{
	size_t count = absence->lodgings.n ? absence->lodgings.n : chronicle->nodes.n;
	struct berth_list berths = { 0 };

	for (size_t i = 0; i < count; i++) {
		const struct lodging *lodging =
			absence->lodgings.n ? &absence->lodgings.at[i] : NULL;
		const struct chronicle_node *node =
			lodging ? namemap_get(nodes, lodging->node) : &chronicle->nodes.at[i];

		if (!node)
			continue;
		struct berth berth = { node - chronicle->nodes.at, 1, node->cores };
		if (lodging && lodging->amount.cores)
			berth.cores = MIN(lodging->amount.cores, node->cores);
		list_add(arena, &berths, berth);
	}
	berths_tidy(&berths, true);
	return berths;
}

static void add_stay(struct arena *arena, struct timeline *timeline, struct stay stay)
{
	stay.start = MAX(stay.start, timeline->period.since);
	stay.end = MIN(stay.end, timeline->period.until);
	if (stay.start < stay.end)
		list_add(arena, &timeline->stays, stay);
}

static void add_turns(struct arena *arena, struct timeline *timeline)
{
	size_t count = 2 * timeline->stays.n;
	struct arena scratch = { 0 };
	struct keyed *order = arena_alloc(&scratch, 2 * count, sizeof *order);

	if (order && list_reserve(arena, &timeline->turns, count)) {
		for (size_t i = 0; i < timeline->stays.n; i++) {
			const struct stay *stay = &timeline->stays.at[i];

			order[2 * i] = (struct keyed){ 2 * (uint64_t)stay->start + 1, i };
			order[2 * i + 1] = (struct keyed){ 2 * (uint64_t)stay->end, i };
		}
		keysort(order, order + count, count);
		for (size_t i = 0; i < count; i++)
			list_add(arena, &timeline->turns,
				 (struct turn){ (int64_t)(order[i].key / 2),
						&timeline->stays.at[order[i].place],
						order[i].key % 2 });
	}
	arena->exhausted |= scratch.exhausted;
	arena_free(&scratch);
}

bool timeline_make(struct arena *arena, const struct chronicle *chronicle, struct period period,
		   struct timeline *timeline, struct error *err)
{
	struct namemap nodes = { 0 };

	*timeline = (struct timeline){ chronicle, period };
	timeline->first_core = arena_alloc(arena, chronicle->nodes.n + 1, sizeof(int64_t));
	if (!timeline->first_core ||
	    !list_reserve(arena, &timeline->stays, chronicle->stints.n + chronicle->absences.n))
		return out_of_memory(err);
	list_each (node, &chronicle->nodes) {
		if (!namemap_get(&nodes, node->name))
			namemap_put(arena, &nodes, node->name, node);
		timeline->cores += node->cores;
		timeline->first_core[node - chronicle->nodes.at + 1] = timeline->cores;
	}
	list_each (absence, &chronicle->absences)
		add_stay(arena, timeline,
			 (struct stay){ NULL, absence, absence->start, absence->end,
					berths_of(arena, chronicle, &nodes, absence) });
	list_each (stint, &chronicle->stints)
		add_stay(arena, timeline,
			 (struct stay){ stint, NULL, stint->started, stint->started + stint->run,
					stint->berths });
	add_turns(arena, timeline);
	return arena_check(arena, err);
}

size_t edge_below(const int64_t *edges, size_t count, int64_t value)
{
	size_t low = 0;

	while (count > 1) {
		size_t half = count / 2;

		low += edges[low + half] <= value ? half : 0;
		count -= half;
	}
	return low;
}

size_t timeline_node_of(const struct timeline *timeline, int64_t core)
{
	return edge_below(timeline->first_core, timeline->chronicle->nodes.n, core);
}
