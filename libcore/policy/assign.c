#include "libcore/policy/assign.h"

#include "libcore/model/parts.h"

/* A flag for each number, grown on demand. */
struct flags {
	struct LIST_OF(bool) taken;
	size_t lowest_free;
};

struct numbers_in_use {
	struct flags cores, gpus;
};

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

static struct int_list take_lowest(struct arena *arena, struct flags *flags, int64_t count)
{
	struct int_list numbers = { 0 };

	for (size_t i = flags->lowest_free; (int64_t)numbers.n < count && !arena->exhausted; i++)
		if (!is_taken(flags, i))
			list_add(arena, &numbers, (int64_t)i);
	mark(arena, flags, &numbers);
	return numbers;
}

/* Whole vnodes where they are free; jobs of single cores may have left none that is. */
static struct int_list take_cores(struct arena *arena, struct flags *flags, int64_t count,
				  size_t vnode, size_t node_cores)
{
	struct int_list numbers = { 0 };

	for (size_t first = 0;
	     vnode && first + vnode <= node_cores && (int64_t)(numbers.n + vnode) <= count;
	     first += vnode) {
		size_t end = first;

		while (end < first + vnode && !is_taken(flags, end))
			end++;
		for (size_t i = first; end == first + vnode && i < end; i++)
			list_add(arena, &numbers, (int64_t)i);
	}
	if ((int64_t)numbers.n != count)
		return take_lowest(arena, flags, count);
	mark(arena, flags, &numbers);
	return numbers;
}

static void mark_running(struct arena *arena, const struct world *world,
			 const struct survey *survey, struct numbers_in_use *in_use)
{
	list_each (running, &survey->snapshot.running) {
		const struct job *job = &world->jobs.at[running->tag];
		bool ending = parts_are_ending(job);

		list_each (slot, &job->slots) {
			const struct site_node *node = namemap_get(&survey->nodes, slot->node);

			if (!node || (ending && !part_holds_slot(job, slot)))
				continue;
			mark(arena, &in_use[node - world->nodes.at].cores, &slot->cores);
			mark(arena, &in_use[node - world->nodes.at].gpus, &slot->gpus);
		}
	}
}

static int as_written(const void *left, const void *right)
{
	const struct piece *a = left, *b = right;

	return a->chunk != b->chunk ? COMPARE(a->chunk, b->chunk) : COMPARE(a->first, b->first);
}

static struct slot_list slots_for(struct arena *arena, const struct world *world,
				  struct start *start, struct numbers_in_use *in_use)
{
	struct slot_list slots = { 0 };

	list_sort(&start->pieces, as_written);
	list_each (piece, &start->pieces) {
		for (int64_t i = 0; i < piece->chunks * (int64_t)piece->count; i++) {
			size_t node = piece->first + (size_t)(i / piece->chunks);
			struct slot slot = { world->nodes.at[node].name,
					     piece->chunk - start->job->resources->chunks.at,
					     piece->chunk->each.memory };

			slot.cores =
				take_cores(arena, &in_use[node].cores, piece->chunk->each.cores,
					   (size_t)world->jobs.at[start->job->tag].bill.vnode_cores,
					   (size_t)world->nodes.at[node].capacity.cores);
			slot.gpus = take_lowest(arena, &in_use[node].gpus, piece->chunk->each.gpus);
			list_add(arena, &slots, slot);
		}
	}
	return slots;
}

struct assignment_list assign_starts(struct arena *arena, const struct world *world,
				     const struct survey *survey, const struct plan *plan)
{
	struct assignment_list assignments = { 0 };

	if (!plan->starts.n)
		return assignments;
	struct numbers_in_use *in_use = arena_alloc(arena, world->nodes.n, sizeof *in_use);
	int64_t *next_index = arena_alloc(arena, world->jobs.n, sizeof *next_index);
	if (!in_use || !next_index)
		return assignments;
	mark_running(arena, world, survey, in_use);
	list_each (start, &plan->starts) {
		const struct job *job = &world->jobs.at[start->job->tag];
		struct assignment assignment = { job, job->id.index,
						 slots_for(arena, world, start, in_use),
						 holdings_cores(&start->holdings),
						 start->walltime };

		assignment.by_cpu = world->nodes.at[start->pieces.at->first].duty.by_cpu;

		if (job_is_array(job)) {
			assignment.index =
				array_next_startable(&job->array, next_index[start->job->tag] - 1);
			next_index[start->job->tag] = assignment.index + 1;
		}
		list_add(arena, &assignments, assignment);
	}
	return assignments;
}

struct lodging_list assign_lodgings(struct arena *arena, const struct site_node_list *nodes,
				    const struct holding_list *holdings)
{
	struct lodging_list lodgings = { 0 };

	holdings_each (node, holding, holdings)
		list_add(arena, &lodgings,
			 (struct lodging){ nodes->at[node].name, holding->amount });
	return lodgings;
}

struct aftermath *assign_aftermath(struct arena *arena, const struct world *world,
				   const struct snapshot *snapshot, const struct plan *plan,
				   int64_t now)
{
	struct aftermath *all = arena_alloc(arena, world->jobs.n, sizeof *all);

	if (!all)
		return NULL;
	/* An array's first batch that is left speaks for it. */
	list_each (job, &snapshot->waiting) {
		const struct verdict_on *verdict = &plan->verdicts[job - snapshot->waiting.at];
		struct aftermath *own = &all[job->tag];

		if (own->is_waiting || verdict->started == job->count)
			continue;
		*own = (struct aftermath){ true, verdict->wait, job->age,
					   .bypassed = (int64_t)job->bypassed + verdict->bypasses };
		age_set_blocked(&own->age, verdict->blocked, now);
	}
	list_each (room, &plan->reservations)
		if (snapshot->census->policy->ordering.keep_reservations &&
		    !all[room->job->tag].promise.start)
			all[room->job->tag].promise =
				(struct promise){ room->start, assign_lodgings(arena, &world->nodes,
									       &room->holdings) };
	return all;
}
