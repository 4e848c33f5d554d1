/* The nodes of OpenPBS and TORQUE, and which queues they serve. */
#include "libcore/admin/import/pbs.h"
#include "libcore/base/text.h"
#include "libcore/base/units.h"

#include <strings.h>

/* The host of a vnode such as cn1[0]; else the node itself. */
static const char *host_of(struct arena *arena, const struct object *node)
{
	return arena_text(arena, node->name, strcspn(node->name, "["));
}

/* The vnodes of a host add up. Its natural vnode then has 0 of everything. */
static void add_amount(struct sketch *sketch, struct stanza *stanza, const char *key,
		       const char *amount, struct fact *from)
{
	const char *so_far = text_or(stanza_value(stanza, key), "0");
	struct error err;
	int64_t old, more;

	if (!parse_size(key, amount, &more, &err) || !parse_size(key, so_far, &old, &err))
		omit(&sketch->facts, from, "Not taken as %s (%s).", key, err.text);
	else if (more && text_is(key, "memory"))
		sketch_set(sketch, stanza, key,
			   format_size(sketch->arena, add_capped(old, more) / MIB * MIB), from);
	else if (more)
		sketch_set(sketch, stanza, key,
			   old ? format_integer(sketch->arena, add_capped(old, more)) : amount,
			   from);
}

static void carry_amounts(struct sketch *sketch, const struct object *node, struct stanza *stanza)
{
	static const char *const amounts[][2] = { { "np", "cores" },
						  { AVAILABLE "ncpus", "cores" },
						  { AVAILABLE "mem", "memory" },
						  { "gpus", "gpus" },
						  { AVAILABLE "ngpus", "gpus" } };
	struct fact *status = fact_peek(node, "status");
	const char *memory = status ? strstr(status->value, "physmem=") : NULL;

	if (memory && !fact_peek(node, AVAILABLE "mem")) {
		memory += strlen("physmem=");
		facts_add(&sketch->facts, status->object, AVAILABLE "mem",
			  arena_text(sketch->arena, memory, strcspn(memory, ",")), status->origin);
	}
	for (size_t i = 0; i < COUNT_OF(amounts); i++) {
		struct fact *fact = fact_take(&sketch->facts, node, amounts[i][0]);
		bool is_restated = i && text_is(amounts[i - 1][1], amounts[i][1]) &&
				   fact_peek(node, amounts[i - 1][0]);

		if (fact && !is_restated)
			add_amount(sketch, stanza, amounts[i][1], fact->value, fact);
	}
}

/* An amount that jobs use up is no property. */
static bool is_amount(const struct sketch *sketch, const char *resource, const char *value)
{
	const struct object *declared = facts_find(&sketch->facts, "resource", resource);
	const struct fact *type = fact_peek(declared, "type"), *flag = fact_peek(declared, "flag");
	struct error ignored;
	int64_t amount;

	if (type)
		return matches_any("long size float", type->value) &&
		       (!flag || strpbrk(flag->value, "nfq"));
	return parse_size("", value, &amount, &ignored);
}

static void carry_properties(struct sketch *sketch, const struct object *node,
			     struct stanza *stanza)
{
	list_each (each, &node->facts) {
		struct fact *fact = *each;
		const char *resource = text_after(fact->key, AVAILABLE), *property = fact->value;

		if (fact->is_settled || (!resource && !text_is(fact->key, "properties")) ||
		    (resource && (matches_any("host vnode", resource) ||
				  is_amount(sketch, resource, fact->value))))
			continue;
		fact->is_settled = true;
		/* Every node of tickq says that it is Linux. */
		if (resource && (matches_any("false no", fact->value) ||
				 (text_is(resource, "arch") && text_is(fact->value, "linux"))))
			continue;
		if (resource)
			property = matches_any("true yes", fact->value) ?
					   resource :
					   arena_printf(sketch->arena, "%s=%s", resource, property);
		sketch_add(sketch, stanza, "properties", property, fact);
	}
}

void pbs_translate_nodes(struct sketch *sketch)
{
	struct object_list nodes = facts_of_kind(&sketch->facts, "node");

	list_each (each, &nodes) {
		const char *host = host_of(sketch->arena, *each);
		struct stanza *stanza = sketch_section(sketch, "node", host, (*each)->origin);
		struct fact *mom = fact_take(&sketch->facts, *each, "Mom");

		carry_amounts(sketch, *each, stanza);
		carry_properties(sketch, *each, stanza);
		if (mom && !text_is(mom->value, host) &&
		    !text_after(mom->value, arena_printf(sketch->arena, "%s.", host)))
			sketch_carry(sketch, stanza, "address", mom);
		if (!text_is(host, (*each)->name))
			omit_line(
				&sketch->facts, (*each)->origin,
				"The vnodes of a host are joined into one node; see vnode_cores.");
	}
}

static bool has_property(const struct stanza *node, const char *property)
{
	const struct text_list *properties = stanza_values(node, "properties");

	for (size_t i = 0; properties && i < properties->n; i++)
		if (strcasecmp(properties->at[i], property) == 0)
			return true;
	return false;
}

/* The property by which a default of the queue picks its nodes, or NULL. */
static const char *property_asked(struct arena *arena, const struct fact *fact)
{
	const char *resource = text_after(fact->key, "default_chunk.");

	if (text_is(fact->key, "resources_default.neednodes"))
		return fact->value;
	if (!resource || fact->is_settled)
		return NULL;
	return matches_any("true yes", fact->value) ?
		       resource :
		       arena_printf(arena, "%s=%s", resource, fact->value);
}

static struct stanza_list nodes_tied_to(struct sketch *sketch, const struct object *queue,
					struct stanza *stanza)
{
	struct object_list nodes = facts_of_kind(&sketch->facts, "node");
	struct stanza_list tied = { 0 };
	bool is_exclusive = true;

	list_each (node, &nodes) {
		struct fact *tie = fact_peek(*node, "queue");

		if (!tie || !text_is(tie->value, queue->name))
			continue;
		struct stanza *host = sketch_find(sketch, "node", host_of(sketch->arena, *node));
		if (!host)
			continue;
		/* The other vnodes of its host may serve other queues. */
		tie->is_settled = text_is(host->name, (*node)->name);
		is_exclusive &= tie->is_settled;
		list_add(sketch->arena, &tied, host);
	}
	if (tied.n && is_exclusive)
		sketch_put(sketch, stanza, "exclusive", "true");
	return tied;
}

void pbs_place_queue(struct sketch *sketch, const struct object *queue, struct stanza *stanza)
{
	struct stanza_list nodes = nodes_tied_to(sketch, queue, stanza);
	bool is_confined = nodes.n;

	if (!is_confined)
		nodes = sketch_of_kind(sketch, "node");
	list_each (fact, &queue->facts) {
		const char *property = property_asked(sketch->arena, *fact);
		struct stanza_list having = { 0 };

		list_each (node, &nodes)
			if (property && has_property(*node, property))
				list_add(sketch->arena, &having, *node);
		if (!having.n)
			continue;
		nodes = having;
		is_confined = (*fact)->is_settled = true;
	}
	for (size_t i = 0; is_confined && i < nodes.n; i++)
		sketch_put_item(sketch, stanza, "nodes", nodes.at[i]->name);
}
