#include "libcore/policy/misfit.h"

#include "libcore/base/text.h"
#include "libcore/base/units.h"
#include "libcore/model/explain.h"
#include "libcore/policy/place.h"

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

static const char *scope_of(struct arena *arena, const struct credentials *credentials)
{
	if (!*credentials->queue)
		return " outside exclusive queues";
	return arena_printf(arena, "%s in queue %s",
			    credentials->is_long ? " open to so long a job" :
			    credentials->type	 ? " for its job type" :
						   "",
			    credentials->queue);
}

bool place_check(struct arena *arena, const struct site_node_list *nodes,
		 const struct credentials *credentials, const struct resources *resources,
		 int64_t *cores_held, struct error *err)
{
	struct placer placer = { .arena = arena, .nodes = nodes };
	struct site_node_list usable = { 0 };

	if (place_on_empty(&placer, credentials, resources, NODE_OFFLINE)) {
		struct holding_list holdings = place_holdings(&placer);

		*cores_held = holdings_cores(&holdings);
		return true;
	}
	list_each (node, nodes)
		if (node_welcome(node, credentials) != WELCOME_NONE)
			list_add(arena, &usable, *node);
	return arena_check(arena, err) &&
	       name_misfit(arena, &usable, usable.n < nodes->n ? scope_of(arena, credentials) : "",
			   resources, err);
}
