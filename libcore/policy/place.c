#include "libcore/policy/place.h"

#include "libcore/base/text.h"
#include "libcore/base/units.h"
#include "libcore/model/explain.h"

#define SEARCH_STEPS 200000

static int fullest_first(const void *left, const void *right)
{
	const struct candidate *a = left, *b = right;

	if (a->free.gpus != b->free.gpus)
		return COMPARE(a->free.gpus, b->free.gpus);
	if (a->free.cores != b->free.cores)
		return COMPARE(a->free.cores, b->free.cores);
	return COMPARE(a->node, b->node);
}

static int hardest_first(const void *left, const void *right)
{
	const struct chunk *a = ((const struct piece *)left)->chunk,
			   *b = ((const struct piece *)right)->chunk;

	if (!*a->host != !*b->host)
		return *a->host ? -1 : 1;
	if (a->properties.n != b->properties.n)
		return COMPARE(b->properties.n, a->properties.n);
	if (a->each.gpus != b->each.gpus)
		return COMPARE(b->each.gpus, a->each.gpus);
	if (a->each.cores != b->each.cores)
		return COMPARE(b->each.cores, a->each.cores);
	if (a->each.memory != b->each.memory)
		return COMPARE(b->each.memory, a->each.memory);
	return COMPARE(a, b);
}

static int as_written(const void *left, const void *right)
{
	const struct piece *a = left, *b = right;

	return a->chunk != b->chunk ? COMPARE(a->chunk, b->chunk) : COMPARE(a->node, b->node);
}

static bool node_suits(const struct site_node *node, const struct chunk *chunk)
{
	return (!*chunk->host || text_is(chunk->host, node->name)) &&
	       text_all_listed(&node->properties, &chunk->properties);
}

static const struct candidate *single_node(const struct placer *placer,
					   const struct resources *resources)
{
	struct amount total = resources_total(resources);
	const struct candidate *best = NULL;

	list_each (candidate, &placer->candidates) {
		bool suits = amount_fits(total, candidate->free) &&
			     (!best || fullest_first(candidate, best) < 0);

		for (size_t i = 0; suits && i < resources->chunks.n; i++)
			suits = node_suits(&placer->nodes->at[candidate->node],
					   &resources->chunks.at[i]);
		if (suits)
			best = candidate;
	}
	return best;
}

static void move_piece(struct placer *placer, struct piece *piece, bool in)
{
	struct candidate *candidate = &placer->candidates.at[piece->candidate];
	int64_t sign = in ? -1 : 1;

	candidate->free.cores += sign * piece->chunk->each.cores;
	candidate->free.memory += sign * piece->chunk->each.memory;
	candidate->free.gpus += sign * piece->chunk->each.gpus;
	candidate->pieces = in ? candidate->pieces + 1 : candidate->pieces - 1;
	piece->node = candidate->node;
}

static bool advance_to_room(const struct placer *placer, struct piece *piece, bool scatter,
			    int64_t *steps)
{
	for (; piece->candidate < placer->candidates.n; piece->candidate++, ++*steps) {
		const struct candidate *candidate = &placer->candidates.at[piece->candidate];

		if (amount_fits(piece->chunk->each, candidate->free) &&
		    !(scatter && candidate->pieces) &&
		    node_suits(&placer->nodes->at[candidate->node], piece->chunk))
			return true;
	}
	return false;
}

/* Depth first. Pieces that are alike take candidates in order, so no layout is tried twice. */
static bool spread(struct placer *placer, bool scatter)
{
	struct piece *first = placer->pieces.at, *last = first + placer->pieces.n - 1,
		     *piece = first;
	int64_t steps = 0;

	for (;;) {
		if (advance_to_room(placer, piece, scatter, &steps)) {
			move_piece(placer, piece, true);
			if (piece == last)
				return true;
			piece++;
			piece->candidate =
				piece->chunk == piece[-1].chunk ? piece[-1].candidate : 0;
			continue;
		}
		/* Moving pieces of the last kind among themselves cannot make room for one more. */
		do {
			if (piece == first || ++steps > SEARCH_STEPS)
				return false;
			move_piece(placer, --piece, false);
		} while (piece->chunk == last->chunk);
		piece->candidate++;
	}
}

bool place(struct placer *placer, const char *queue, const struct resources *resources,
	   const struct vacancy *vacancies)
{
	struct amount offered = { 0 };

	placer->candidates.n = placer->pieces.n = 0;
	for (size_t i = 0; i < placer->nodes->n; i++) {
		struct amount free = vacancies[i].free;

		if (free.cores <= 0 || (resources->exclusive && !vacancies[i].whole) ||
		    text_listed(&placer->nodes->at[i].barred_queues, queue))
			continue;
		free.memory = MAX(free.memory, 0);
		free.gpus = MAX(free.gpus, 0);
		amount_add(&offered, free, 1);
		list_add(placer->arena, &placer->candidates,
			 (struct candidate){ .node = i, .free = free });
	}
	if (!amount_fits(resources_total(resources), offered))
		return false;

	bool scatter =
		resources->arrangement == ARRANGE_SCATTER && resources_chunk_count(resources) > 1;
	const struct candidate *single = scatter ? NULL : single_node(placer, resources);
	if (!single && resources->arrangement == ARRANGE_PACK)
		return false;
	list_each (chunk, &resources->chunks)
		for (int64_t i = 0; i < chunk->count; i++)
			list_add(placer->arena, &placer->pieces,
				 (struct piece){ .chunk = chunk,
						 .node = single ? single->node : 0 });
	if (placer->arena->exhausted || !placer->pieces.n)
		return false;
	if (single)
		return true;

	list_sort(&placer->candidates, fullest_first);
	list_sort(&placer->pieces, hardest_first);
	if (!spread(placer, scatter))
		return false;
	list_sort(&placer->pieces, as_written);
	return true;
}

int64_t place_cores_held(const struct placer *placer, const struct resources *resources)
{
	bool *counted = resources->exclusive ?
				arena_alloc(placer->arena, placer->nodes->n, sizeof *counted) :
				NULL;
	int64_t cores = 0;

	if (!counted)
		return resources_total(resources).cores;
	list_each (piece, &placer->pieces) {
		cores += counted[piece->node] ? 0 : placer->nodes->at[piece->node].capacity.cores;
		counted[piece->node] = true;
	}
	return cores;
}

bool amount_check(struct arena *arena, struct amount asked, const char *where, struct amount there,
		  const char *holder, struct error *err)
{
	if (asked.cores > there.cores)
		return fail(err, ERROR_TOO_LARGE,
			    "it asks for %" PRId64 " cores%s, and %s %" PRId64, asked.cores, where,
			    holder, there.cores);
	if (asked.gpus > there.gpus)
		return fail(err, ERROR_TOO_LARGE,
			    "it asks for %" PRId64 " GPU%s%s, and %s %" PRId64, asked.gpus,
			    plural(asked.gpus), where, holder, there.gpus);
	if (asked.memory <= there.memory)
		return true;
	const char *wanted = format_size_roughly(arena, asked.memory),
		   *found = format_size_roughly(arena, there.memory);
	bool alike = text_is(wanted, found);
	return fail(err, ERROR_TOO_LARGE, "it asks for %s of memory%s, and %s %s",
		    alike ? format_size(arena, asked.memory) : wanted, where, holder,
		    alike ? format_size(arena, there.memory) : found);
}

static bool within_one_node(struct arena *arena, const struct site_node_list *nodes,
			    const struct chunk *chunk, const char *scope, struct error *err)
{
	const char *with = chunk->properties.n ?
				   arena_printf(arena, " with %.200s",
						text_join(arena, &chunk->properties, " and ")) :
				   "";
	struct amount most = { 0 };

	list_each (node, nodes) {
		if (!node_suits(node, chunk))
			continue;
		most.cores = MAX(most.cores, node->capacity.cores);
		most.memory = MAX(most.memory, node->capacity.memory);
		most.gpus = MAX(most.gpus, node->capacity.gpus);
	}
	if (!most.cores && *chunk->host)
		return fail(err, ERROR_TOO_LARGE,
			    "it asks for node \"%.80s\"%s, and there is none of that name%s; "
			    "pbsnodes -a lists the nodes",
			    chunk->host, with, scope);
	if (!most.cores)
		return fail(
			err, ERROR_TOO_LARGE,
			"it asks for a node%s, and there is none%s; pbsnodes -a lists the nodes",
			with, scope);
	return amount_check(arena, chunk->each, " on one node", most,
			    *chunk->host ?
				    arena_printf(arena, "%s has", chunk->host) :
				    arena_printf(arena, "the largest node%s%s has", with, scope),
			    err);
}

/* `scope` says which nodes these are, if not all. */
static bool name_misfit(struct arena *arena, const struct site_node_list *nodes, const char *scope,
			const struct resources *resources, struct error *err)
{
	struct amount site = { 0 }, total = resources_total(resources);
	int64_t chunks = resources_chunk_count(resources);

	list_each (node, nodes)
		amount_add(&site, node->capacity, 1);
	list_each (chunk, &resources->chunks)
		if (!within_one_node(arena, nodes, chunk, scope, err))
			return false;
	if (!amount_check(arena, total, "", site,
			  arena_printf(arena, "all nodes%s together have", scope), err))
		return false;
	if (resources->arrangement == ARRANGE_PACK &&
	    !within_one_node(arena, nodes, &(struct chunk){ .each = total, .host = "" }, scope,
			     err))
		return false;
	if (resources->arrangement == ARRANGE_SCATTER && chunks > (int64_t)nodes->n)
		return fail(err, ERROR_TOO_LARGE,
			    "it asks for %" PRId64 " separate nodes, and there %s %zu%s", chunks,
			    nodes->n == 1 ? "is" : "are", nodes->n, scope);
	return fail(err, ERROR_TOO_LARGE,
		    "it asks for %s in %s chunk%s; the %zu nodes%s have %s in all, "
		    "but not in such pieces (see pbsnodes -a)",
		    explain_amount(arena, total), format_integer(arena, chunks), plural(chunks),
		    nodes->n, scope, explain_amount(arena, site));
}

bool place_check(struct arena *arena, const struct site_node_list *nodes, const char *queue,
		 const struct resources *resources, int64_t *cores_held, struct error *err)
{
	struct vacancy *empty = arena_alloc(arena, nodes->n, sizeof *empty);
	struct placer placer = { .arena = arena, .nodes = nodes };
	struct site_node_list usable = { 0 };

	if (!empty)
		return out_of_memory(err);
	for (size_t i = 0; i < nodes->n; i++)
		empty[i] = (struct vacancy){ nodes->at[i].capacity, true };
	if (place(&placer, queue, resources, empty)) {
		*cores_held = place_cores_held(&placer, resources);
		return true;
	}
	list_each (node, nodes)
		if (!text_listed(&node->barred_queues, queue))
			list_add(arena, &usable, *node);
	return arena_check(arena, err) &&
	       name_misfit(arena, &usable,
			   usable.n < nodes->n ? arena_printf(arena, " in queue %s", queue) : "",
			   resources, err);
}
