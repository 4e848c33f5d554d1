#include "libcore/policy/bookings.h"

#include "libcore/model/parts.h"

/* A flag for each number, grown on demand. */
struct flags {
	struct LIST_OF(bool) taken;
	size_t lowest_free;
};

struct numbers_in_use {
	struct flags cores, gpus;
};

void load_change(struct load *load, struct amount amount, bool exclusive, int64_t sign)
{
	load->amount.cores += sign * amount.cores;
	load->amount.memory += sign * amount.memory;
	load->amount.gpus += sign * amount.gpus;
	load->slots += sign;
	load->exclusive_slots += exclusive ? sign : 0;
}

struct vacancy load_vacancy(const struct load *load, struct amount capacity)
{
	if (load->exclusive_slots)
		return (struct vacancy){ 0 };
	return (struct vacancy){
		.free = { MAX(capacity.cores - load->amount.cores, 0),
			  MAX(capacity.memory - load->amount.memory, 0),
			  MAX(capacity.gpus - load->amount.gpus, 0) },
		.whole = !load->slots,
	};
}

static bool is_taken(const struct flags *flags, size_t number)
{
	return number < flags->taken.n && flags->taken.at[number];
}

static void mark(struct arena *arena, struct flags *flags, const struct int_list *numbers)
{
	list_each (number, numbers) {
		if (*number < 0 || *number > CORE_LIMIT)
			continue;
		size_t place = (size_t)*number;
		if (place >= flags->taken.n &&
		    !list_reserve(arena, &flags->taken, place + 1 - flags->taken.n))
			return;
		flags->taken.n = MAX(flags->taken.n, place + 1);
		flags->taken.at[place] = true;
	}
	while (is_taken(flags, flags->lowest_free))
		flags->lowest_free++;
}

static struct int_list lowest_free(struct arena *arena, const struct flags *flags, int64_t count)
{
	struct int_list numbers = { 0 };

	for (size_t i = flags->lowest_free; (int64_t)numbers.n < count && !arena->exhausted; i++)
		if (!is_taken(flags, i))
			list_add(arena, &numbers, (int64_t)i);
	return numbers;
}

static void book(struct bookings *bookings, size_t node, const struct slot *slot,
		 const struct resources *resources, int64_t start)
{
	struct booking booking = {
		.node = node,
		.amount = slot_amount(slot),
		.resources = resources,
		.end = resources->walltime ? start + resources->walltime : NO_END,
		.sequence = bookings->jobs,
	};

	mark(bookings->arena, &bookings->numbers[node].cores, &slot->cores);
	mark(bookings->arena, &bookings->numbers[node].gpus, &slot->gpus);
	load_change(&bookings->loads[node], booking.amount, resources->exclusive, 1);
	list_add(bookings->arena, &bookings->list, booking);
}

struct named_node {
	const char *name;
	size_t node;
};

static int by_name(const void *a, const void *b)
{
	return strcmp(((const struct named_node *)a)->name, ((const struct named_node *)b)->name);
}

bool bookings_open(struct bookings *bookings, struct arena *arena, const struct snapshot *snapshot)
{
	size_t count = snapshot->nodes.n;
	struct named_node *names = arena_alloc(arena, count, sizeof *names);

	*bookings = (struct bookings){
		.arena = arena,
		.nodes = &snapshot->nodes,
		.loads = arena_alloc(arena, count, sizeof *bookings->loads),
		.numbers = arena_alloc(arena, count, sizeof *bookings->numbers),
	};
	if (!names || !bookings->loads || !bookings->numbers)
		return false;
	for (size_t i = 0; i < count; i++)
		names[i] = (struct named_node){ snapshot->nodes.at[i].name, i };
	qsort(names, count, sizeof *names, by_name);

	list_each (job, &snapshot->jobs) {
		if (!job_is_placed(job))
			continue;
		list_each (slot, &job->slots) {
			struct named_node wanted = { .name = slot->node };
			const struct named_node *found =
				bsearch(&wanted, names, count, sizeof *names, by_name);

			if (found && part_holds_slot(job, slot))
				book(bookings, found->node, slot, &job->resources, job->started);
		}
		bookings->jobs++;
	}
	return !arena->exhausted;
}

struct slot_list bookings_add(struct bookings *bookings, const struct resources *resources,
			      const struct piece_list *pieces, int64_t now)
{
	struct slot_list slots = { 0 };

	list_each (piece, pieces) {
		const struct numbers_in_use *in_use = &bookings->numbers[piece->node];
		struct slot slot = {
			.node = bookings->nodes->at[piece->node].name,
			.chunk = piece->chunk - resources->chunks.at,
			.memory = piece->chunk->each.memory,
			.cores = lowest_free(bookings->arena, &in_use->cores,
					     piece->chunk->each.cores),
			.gpus = lowest_free(bookings->arena, &in_use->gpus,
					    piece->chunk->each.gpus),
		};

		book(bookings, piece->node, &slot, resources, now);
		list_add(bookings->arena, &slots, slot);
	}
	bookings->jobs++;
	return slots;
}
