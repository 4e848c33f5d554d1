#include "libcore/policy/lanes.h"

#define BITS 64

static void add_lane(struct lanes *lanes, struct lane lane)
{
	lanes->starts[lane.first / BITS] |= UINT64_C(1) << lane.first % BITS;
	lanes->lane_at[lane.first] = (uint32_t)lanes->all.n;
	lanes->all.at[lanes->all.n++] = lane;
}

bool lanes_open(struct lanes *lanes, struct arena *arena, const struct site_node_list *nodes,
		size_t expected)
{
	*lanes = (struct lanes){ arena, .nodes = nodes->n,
				 .starts = arena_alloc(arena, nodes->n / BITS + 1,
						       sizeof *lanes->starts),
				 .lane_at = arena_alloc(arena, nodes->n, sizeof *lanes->lane_at) };
	if (!lanes->starts || !lanes->lane_at ||
	    !list_reserve(arena, &lanes->steps, 2 * expected + 1) ||
	    !list_reserve(arena, &lanes->all, MIN(2 * expected, nodes->n)))
		return false;
	lanes->steps.n = 1;
	for (size_t i = 0; i < nodes->n; i += nodes->at[i].alike + 1) {
		const struct site_node *node = &nodes->at[i];
		bool usable = node->presence <= NODE_EXPECTED;

		if (!list_reserve(arena, &lanes->all, 1))
			return false;
		add_lane(lanes, (struct lane){ i, node->alike + 1,
					       usable ? node->capacity : (struct amount){ 0 },
					       .is_usable = usable,
					       .is_ready = node->presence == NODE_READY });
	}
	return true;
}

struct lane *lane_of(const struct lanes *lanes, size_t node)
{
	size_t word = node / BITS;
	uint64_t bits = lanes->starts[word] & UINT64_MAX >> (BITS - 1 - node % BITS);

	while (!bits)
		bits = lanes->starts[--word];
	return &lanes->all
			.at[lanes->lane_at[word * BITS + BITS - 1 - (size_t)__builtin_clzll(bits)]];
}

static size_t copy_steps(struct lanes *lanes, size_t at)
{
	size_t first = lanes->steps.n;

	for (; at && list_reserve(lanes->arena, &lanes->steps, 1); at = lanes->steps.at[at].next) {
		struct step step = lanes->steps.at[at];

		if (lanes->steps.n > first)
			lanes->steps.at[lanes->steps.n - 1].next = lanes->steps.n;
		step.next = 0;
		lanes->steps.at[lanes->steps.n++] = step;
	}
	return lanes->steps.n > first ? first : 0;
}

static void split_at(struct lanes *lanes, size_t node)
{
	if (node >= lanes->nodes || lanes->starts[node / BITS] >> node % BITS & 1 ||
	    !list_reserve(lanes->arena, &lanes->all, 1))
		return;
	struct lane *before = lane_of(lanes, node), after = *before;

	before->count = node - before->first;
	after.first = node;
	after.count -= before->count;
	after.steps = copy_steps(lanes, before->steps);
	add_lane(lanes, after);
}

void lanes_cut(struct lanes *lanes, size_t first, size_t count)
{
	split_at(lanes, first);
	split_at(lanes, first + count);
}

void lane_add_step(struct lanes *lanes, struct lane *lane, int64_t time, struct amount amount,
		   int64_t sign)
{
	size_t before = 0, at = lane->steps;

	for (; at && lanes->steps.at[at].time < time; at = lanes->steps.at[at].next)
		before = at;
	if (at && lanes->steps.at[at].time == time) {
		lanes->steps.at[at].change = amount_plus(lanes->steps.at[at].change, amount, sign);
		return;
	}
	if (!list_reserve(lanes->arena, &lanes->steps, 1))
		return;
	*(before ? &lanes->steps.at[before].next : &lane->steps) = lanes->steps.n;
	lanes->steps.at[lanes->steps.n++] =
		(struct step){ time, amount_plus((struct amount){ 0 }, amount, sign), at };
}

struct amount lane_free(const struct lanes *lanes, const struct lane *lane, int64_t start,
			int64_t end)
{
	const struct step *steps = lanes->steps.at;
	struct amount free = lane->unheld;
	size_t at = lane->steps;

	for (; at && steps[at].time <= start; at = steps[at].next)
		free = amount_plus(free, steps[at].change, 1);
	struct amount least = free;
	for (; lane->is_booked && at && steps[at].time < end; at = steps[at].next) {
		free = amount_plus(free, steps[at].change, 1);
		least = amount_least(least, free);
	}
	return least;
}

int64_t lane_earliest(const struct lanes *lanes, const struct lane *lane, struct amount amount,
		      int64_t from, int64_t duration)
{
	const struct step *steps = lanes->steps.at;
	struct amount free = lane->unheld;

	for (size_t at = lane->steps; at; at = steps[at].next) {
		if (!amount_fits(amount, free))
			from = MAX(from, steps[at].time);
		else if (duration && steps[at].time - from >= duration)
			return from;
		free = amount_plus(free, steps[at].change, 1);
	}
	return amount_fits(amount, free) ? from : NO_END;
}
