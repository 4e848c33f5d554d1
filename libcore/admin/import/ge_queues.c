/* Grid Engine's hosts and queues. */
#include "libcore/admin/import/ge.h"
#include "libcore/base/text.h"
#include "libcore/base/units.h"

/* Sets of hosts are maps from their names. Groups are entered too, so that none is read twice. */
static void add_hosts(struct sketch *sketch, const char *list, struct namemap *hosts)
{
	struct text_list names = ge_items(sketch->arena, list);

	list_each (name, &names) {
		if (namemap_get(hosts, *name))
			continue;
		namemap_put(sketch->arena, hosts, *name, sketch);
		const struct fact *members = fact_take(
			&sketch->facts, facts_find(&sketch->facts, "group", *name), "hostlist");
		if (members)
			add_hosts(sketch, members->value, hosts);
	}
}

/* An attribute of a queue: USUAL,[HOST=VALUE],[@GROUP=VALUE]... */
struct override {
	struct namemap hosts;
	const char *value;
	bool is_of_group;
};

struct varying {
	struct fact *fact;
	const char *usual;
	struct LIST_OF(struct override) overrides;
};

static struct varying take_varying(struct sketch *sketch, const struct object *queue,
				   const char *key)
{
	struct varying varying = { fact_take(&sketch->facts, queue, key), "NONE" };
	struct text_list pieces =
		text_split(sketch->arena, varying.fact ? varying.fact->value : "NONE", '[');

	list_each (piece, &pieces) {
		const char *equals = strchr(*piece, '=');
		size_t length = strlen(*piece);

		while (length && char_in((*piece)[length - 1], BLANKS ",]"))
			length--;
		if (piece == pieces.at) {
			varying.usual = arena_text(sketch->arena, *piece, length);
		} else if (equals) {
			size_t name_length = (size_t)(equals - *piece);
			struct override override = { .value = arena_text(sketch->arena, equals + 1,
									 length - name_length - 1),
						     .is_of_group = **piece == '@' };

			add_hosts(sketch, arena_text(sketch->arena, *piece, name_length),
				  &override.hosts);
			list_add(sketch->arena, &varying.overrides, override);
		}
	}
	return varying;
}

/* A host's own value beats its group's; of two groups that disagree, neither counts. */
static const char *value_on(const struct varying *varying, const char *host)
{
	const char *of_group = NULL;
	bool is_ambiguous = false;

	list_each (override, &varying->overrides) {
		if (!namemap_get(&override->hosts, host))
			continue;
		if (!override->is_of_group)
			return override->value;
		is_ambiguous |= of_group && !text_is(of_group, override->value);
		of_group = override->value;
	}
	return of_group && !is_ambiguous ? of_group : varying->usual;
}

/* For what tickq has once in a queue: the value that all its hosts have, else the usual one. */
static const char *one_value(struct sketch *sketch, const struct varying *varying,
			     const struct text_list *hosts)
{
	const char *value = hosts->n ? value_on(varying, hosts->at[0]) : varying->usual;

	list_each (host, hosts) {
		if (text_is(value, value_on(varying, *host)))
			continue;
		omit(&sketch->facts, varying->fact,
		     "A queue has one value for all its nodes, and the first was taken: make a "
		     "queue "
		     "for the others.");
		return varying->usual;
	}
	return value;
}

static int64_t number_in(const char *text)
{
	int64_t number;

	return text && scan_digits(&text, &number) ? number : 0;
}

/* K, M, G and T are powers of 1024, and their small letters of 1000. */
static const char *memory_in(struct arena *arena, const char *text)
{
	char *unit;
	double bytes = strtod(text, &unit);
	const char *units = char_in(*unit, "kmgt") ? "kmgt" : "KMGT";

	for (const char *at = units; char_in(*unit, at); at++)
		bytes *= *units == 'k' ? 1000 : 1024;
	return bytes >= MIB && bytes < (double)SIZE_LIMIT ?
		       format_size(arena, (int64_t)bytes / MIB * MIB) :
		       text;
}

/* HOURS:MINUTES:SECONDS, any of which may be empty or large; or seconds. */
static void carry_time(struct sketch *sketch, struct stanza *stanza, const char *key,
		       const char *text, struct fact *from)
{
	struct text_list fields = text_split(sketch->arena, text, ':');
	int64_t seconds = 0;

	if (matches_any("infinity none", text))
		return;
	list_each (field, &fields)
		seconds = add_capped(multiply_capped(seconds, MINUTE_S), number_in(*field));
	sketch_set(sketch, stanza, key,
		   text_only(text, DIGITS ":") ? format_duration(sketch->arena, seconds) : text,
		   from);
}

static void carry_complex(struct sketch *sketch, struct stanza *node, const char *item,
			  struct fact *from)
{
	const char *name = arena_text(sketch->arena, item, strcspn(item, "="));
	const char *value = item + strlen(name) + (item[strlen(name)] == '=');
	const struct object *complex = facts_find(&sketch->facts, "complex", name);
	const struct fact *type = fact_peek(complex, "type"),
			  *used = fact_peek(complex, "consumable");

	if (matches_any("slots " GE_GPUS, name) && number_in(value))
		sketch_set(sketch, node, text_is(name, "slots") ? "cores" : "gpus",
			   format_integer(sketch->arena, number_in(value)), from);
	else if (matches_any("h_vmem mem_free virtual_free m_mem_free", name))
		sketch_set(sketch, node, "memory", memory_in(sketch->arena, value), from);
	else if (!type || !used || !matches_any("no", used->value) ||
		 !matches_any("bool *string", type->value))
		omit(&sketch->facts, from,
		     "%.80s is left out: a node counts cores, memory and GPUs; a resource section "
		     "counts for the whole site; place=excl takes a whole node.",
		     name);
	else if (!matches_any("bool", type->value))
		sketch_add(sketch, node, "properties", item, from);
	else if (matches_any("true 1", value))
		sketch_add(sketch, node, "properties", name, from);
}

static void carry_host(struct sketch *sketch, const struct object *host, int64_t slots,
		       int64_t widest)
{
	struct stanza *node = sketch_section(sketch, "node", host->name, host->origin);
	struct fact *load = fact_take(&sketch->facts, host, "load_values"),
		    *given = fact_take(&sketch->facts, host, "complex_values"),
		    *processors = fact_take(&sketch->facts, host, "processors");
	struct text_list loads = ge_items(sketch->arena, load ? load->value : ""),
			 items = ge_items(sketch->arena, given ? given->value : "");
	const char *memory = variable_get(&loads, "mem_total"),
		   *arch = variable_get(&loads, "arch");
	int64_t present = processors ? number_in(processors->value) : 0;

	/* Queues that overlap on a host are not meant to be full at once. */
	sketch_set(sketch, node, "cores",
		   format_integer(sketch->arena, MIN(slots, MAX(present, widest))),
		   fact_peek(host, "hostname"));
	if (memory)
		sketch_set(sketch, node, "memory", memory_in(sketch->arena, memory), load);
	if (arch)
		sketch_add(sketch, node, "properties", arena_printf(sketch->arena, "arch=%s", arch),
			   load);
	list_each (item, &items)
		if (strchr(*item, '='))
			carry_complex(sketch, node, *item, given);
}

struct ge_queue {
	const struct object *object;
	struct namemap hosts;
	struct varying slots;
	int64_t order;
};
struct ge_queue_list LIST_OF(struct ge_queue);

static int64_t slots_on(const struct ge_queue *queue, const char *host)
{
	return namemap_get(&queue->hosts, host) ? number_in(value_on(&queue->slots, host)) : 0;
}

static void carry_hosts(struct sketch *sketch, const struct ge_queue_list *queues)
{
	struct object_list hosts = facts_of_kind(&sketch->facts, "node"),
			   groups = facts_of_kind(&sketch->facts, "group");

	list_each (host, &hosts) {
		int64_t slots = 0, widest = 0;

		list_each (queue, queues) {
			slots = add_capped(slots, slots_on(queue, (*host)->name));
			widest = MAX(widest, slots_on(queue, (*host)->name));
		}
		if (slots)
			carry_host(sketch, *host, slots, widest);
		else
			omit_object(&sketch->facts, *host,
				    "No queue has slots on this host, so it is no node.");
	}
	list_each (group, &groups) {
		struct namemap members = { 0 };

		add_hosts(sketch, (*group)->name, &members);
		list_each (host, &hosts)
			if (namemap_get(&members, (*host)->name) &&
			    !text_is((*group)->name, "@allhosts"))
				sketch_add(sketch, sketch_find(sketch, "node", (*host)->name),
					   "properties", (*group)->name + 1,
					   fact_peek(*group, "group_name"));
	}
}

/* Returns the names of its nodes. */
static struct text_list place_queue(struct sketch *sketch, const struct ge_queue *queue,
				    struct stanza *stanza)
{
	struct varying scratch = take_varying(sketch, queue->object, "tmpdir");
	struct stanza_list nodes = sketch_of_kind(sketch, "node");
	struct text_list names = { 0 };
	int64_t slots = 0, cores = 0;

	list_each (node, &nodes) {
		const char *name = (*node)->name, *folder = value_on(&scratch, name);
		struct object *host = facts_find(&sketch->facts, "node", name);
		const struct fact *set = fact_peek(host, "tmpdir");
		int64_t has = number_in(stanza_value(*node, "cores"));

		if (!slots_on(queue, name))
			continue;
		list_add(sketch->arena, &names, name);
		slots += MIN(slots_on(queue, name), has);
		cores += has;
		if (set && scratch.fact && !text_is(set->value, folder))
			omit(&sketch->facts, scratch.fact,
			     "A node has one scratch_dir, and an earlier queue's was taken.");
		if (set || !host)
			continue;
		facts_add(&sketch->facts, host, "tmpdir", folder, host->origin);
		if (!text_is(folder, "/tmp"))
			sketch_set(sketch, *node, "scratch_dir", folder, scratch.fact);
	}
	for (size_t i = 0; names.n < nodes.n && i < names.n; i++)
		sketch_put_item(sketch, stanza, "nodes", names.at[i]);
	if (slots < cores) {
		sketch_limit(sketch, "queue", stanza->name, "running_cores",
			     format_integer(sketch->arena, slots), queue->slots.fact);
		omit(&sketch->facts, queue->slots.fact,
		     "The queue's slots became a limit on its cores in all, not on each node.");
	}
	return names;
}

static void carry_queue(struct sketch *sketch, const struct ge_queue *queue)
{
	const struct object *object = queue->object;
	struct stanza *stanza = sketch_section(sketch, "queue", object->name, object->origin);

	if (!stanza)
		return;
	struct text_list hosts = place_queue(sketch, queue, stanza);
	struct varying time = take_varying(sketch, object, "h_rt"),
		       users = take_varying(sketch, object, "user_lists"),
		       state = take_varying(sketch, object, "initial_state");
	const char *sets = one_value(sketch, &users, &hosts);
	struct text_list people = ge_people(sketch, sets);

	carry_time(sketch, stanza, "max_walltime", one_value(sketch, &time, &hosts), time.fact);
	list_each (person, &people)
		sketch_add(sketch, stanza, "users", *person, users.fact);
	if (text_is(one_value(sketch, &state, &hosts), "disabled"))
		sketch_put(sketch, stanza, "started", "false");
	if (!hosts.n || (ge_items(sketch->arena, sets).n && !stanza_values(stanza, "users"))) {
		sketch_put(sketch, stanza, "enabled", "false");
		omit_line(&sketch->facts, object->origin,
			  "It has no hosts or admits nobody, so it is disabled: set its nodes and "
			  "users.");
	}
}

static int compare_queues(const void *a, const void *b)
{
	const struct ge_queue *one = a, *other = b;

	return one->order != other->order ? COMPARE(one->order, other->order) :
					    strcmp(one->object->name, other->object->name);
}

/* Grid Engine tries every queue in turn. The nearest to that is the first that is open to all. */
static void choose_default(struct sketch *sketch)
{
	struct stanza_list queues = sketch_of_kind(sketch, "queue");

	list_each (queue, &queues) {
		if (stanza_value(*queue, "users") || stanza_value(*queue, "enabled") ||
		    stanza_value(*queue, "started"))
			continue;
		sketch_put(sketch, &sketch->top, "default_queue", (*queue)->name);
		break;
	}
	if (queues.n > 1)
		omit_line(&sketch->facts, (struct origin){ "qconf -sql", "the choice of a queue" },
			  "A job that names no queue goes to default_queue, not to any that fits.");
}

void ge_translate_queues(struct sketch *sketch)
{
	struct object_list objects = facts_of_kind(&sketch->facts, "queue");
	struct ge_queue_list queues = { 0 };

	list_each (object, &objects) {
		const struct fact *hosts = fact_take(&sketch->facts, *object, "hostlist");
		struct ge_queue queue = { *object, .slots = take_varying(sketch, *object, "slots"),
					  .order = number_in(
						  take_varying(sketch, *object, "seq_no").usual) };

		add_hosts(sketch, hosts ? hosts->value : "", &queue.hosts);
		list_add(sketch->arena, &queues, queue);
	}
	list_sort(&queues, compare_queues);
	carry_hosts(sketch, &queues);
	list_each (queue, &queues)
		carry_queue(sketch, queue);
	choose_default(sketch);
}
