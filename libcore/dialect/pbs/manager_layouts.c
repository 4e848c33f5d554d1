/* What qmgr lists, and what it prints: the commands that would make the same. */
#include "libcore/base/display.h"
#include "libcore/base/hostrange.h"
#include "libcore/base/text.h"
#include "libcore/dialect/pbs/layouts.h"
#include "libcore/dialect/pbs/manager.h"
#include "libcore/dialect/pbs/site_attributes.h"

#include <strings.h>

struct page {
	const struct manager_command *command;
	const struct reply *site;
	enum dialect dialect;
	struct buf *out;
	struct text_list shown;
};

/* A name stands for its members too: resources_max for resources_max.mem. */
static bool is_among(const char *attribute, const char *const *names, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		size_t length = strlen(names[i]);

		if (strncasecmp(attribute, names[i], length) == 0 &&
		    (!attribute[length] || attribute[length] == '.'))
			return true;
	}
	return false;
}

static bool can_be_set(const struct attribute *attribute)
{
	static const char *const facts[] = {
		"total_jobs",	 "state_count", "server_state", "pbs_version",
		"tickq_version", "spool",	"last_pass",	"nodes",
		"Mom",		 "pcpus",	"jobs",		"resources_assigned",
		"sharing",	 "sched_host",	"ntype",	"comment",
		"note",		 "state",
	};

	return !is_among(attribute->name, facts, COUNT_OF(facts));
}

static void print_line(struct buf *out, const char *line)
{
	display_escaped(out, line);
	buf_char(out, '\n');
}

static void print_setting(struct buf *out, const char *subject, const char *name, bool adds,
			  const char *value)
{
	const char *quote = "";

	if (strpbrk(value, "\"' ,;#=["))
		quote = strchr(value, '"') ? "'" : "\"";
	print_line(out, arena_printf(out->arena, "set %s %s %s %s%s%s", subject, name,
				     adds ? "+=" : "=", quote, value, quote));
}

static struct attributes wanted(const struct page *page, const struct attributes *all)
{
	const struct text_list *names = &page->command->attributes;
	struct attributes some = { .arena = all->arena };

	list_each (attribute, &all->list)
		if (!names->n || is_among(attribute->name, names->at, names->n))
			list_add(some.arena, &some.list, *attribute);
	return some;
}

static void print_settings(const struct page *page, const char *subject,
			   const struct attributes *all, struct text_list unsaid)
{
	struct attributes some = wanted(page, all);

	list_each (attribute, &some.list) {
		if (!can_be_set(attribute))
			continue;
		if (!attribute->items.n)
			print_setting(page->out, subject, attribute->name, false, attribute->value);
		list_each (item, &attribute->items)
			print_setting(page->out, subject, attribute->name,
				      item > attribute->items.at, *item);
	}
	list_each (line, &unsaid)
		if (!page->command->attributes.n)
			print_line(page->out, arena_printf(all->arena, "# %s", *line));
}

static void list_object(const struct page *page, const char *title, const char *name,
			const struct attributes *all)
{
	struct attributes some = wanted(page, all);

	buf_printf(page->out, "%s %s\n", title, name);
	list_each (attribute, &some.list) {
		buf_printf(page->out, "%s%s = ", page->dialect == DIALECT_TORQUE ? "\t" : "    ",
			   attribute->name);
		print_line(page->out, attribute->value);
	}
	buf_char(page->out, '\n');
}

/* Whether the command is about it. If it is to be printed, its heading is. */
static bool begin(struct page *page, const char *kind, const char *name)
{
	const struct manager_command *command = page->command;

	if (command->object != OBJECT_SERVER && command->names.n &&
	    !text_listed(&command->names, name))
		return false;
	if (command->verb == VERB_PRINT && !page->shown.n)
		buf_printf(page->out, "#\n# Create %ss and set their %s.\n#\n", kind,
			   text_is(kind, "queue") ? "attributes" : "properties");
	if (command->verb == VERB_PRINT)
		buf_printf(page->out, "#\n# Create and define %s %s\n#\ncreate %s %s", kind, name,
			   kind, name);
	list_add(page->out->arena, &page->shown, name);
	return true;
}

static void finish(const struct page *page, const char *title, const char *kind, const char *name,
		   const struct attributes *list, struct text_list unsaid)
{
	if (page->command->verb == VERB_LIST) {
		list_object(page, title, name, list);
		return;
	}
	buf_char(page->out, '\n');
	print_settings(page, arena_printf(list->arena, "%s %s", kind, name), list, unsaid);
}

static void show_queues(struct page *page)
{
	struct arena *arena = page->out->arena;

	list_each (queue, &page->site->queues) {
		struct attributes list =
			pbs_queue_attributes(arena, page->site, queue, page->dialect);

		/* One that only jobs name, such as a reservation's, is no part of the
		 * configuration. */
		if (page->command->object == OBJECT_SERVER && queue > page->site->queues.at &&
		    (!page->site->house.has_queues || reservation_number(queue->name)))
			continue;
		if (begin(page, "queue", queue->name))
			finish(page, "Queue", "queue", queue->name, &list,
			       pbs_unsaid_of_queue(arena, page->site, queue, page->dialect));
	}
}

static void show_resources(struct page *page)
{
	struct attributes list = { .arena = page->out->arena };

	attribute_add(&list, "type", "long");
	attribute_add(&list, "flag", "q");
	list_each (counted, &page->site->house.counted)
		if (begin(page, "resource", counted->name))
			finish(page, "Resource", "resource", counted->name, &list,
			       (struct text_list){ 0 });
}

static struct attributes torque_node(const struct attributes *usual, const struct node_view *node)
{
	const struct text_list *properties = &node->record.settings.properties;
	struct attributes list = { .arena = usual->arena };

	list_each (attribute, &usual->list)
		if (text_is(attribute->name, "state") || text_is(attribute->name, "jobs"))
			attribute_add(&list, attribute->name, attribute->value);
	attribute_add_int(&list, "np", node->capacity.cores);
	if (properties->n)
		list_add(list.arena, &list.list,
			 (struct attribute){ "properties", text_join(list.arena, properties, ","),
					     ATTRIBUTE_TEXT, *properties });
	attribute_add(&list, "ntype", "cluster");
	attribute_add(&list, "note", node->record.comment);
	if (node->capacity.gpus)
		attribute_add_int(&list, "gpus", node->capacity.gpus);
	return list;
}

/* The nodes that queues have to themselves, as NODE=QUEUE. */
static struct text_list owned_nodes(struct arena *arena, const struct reply *site)
{
	struct text_list owned = { 0 };
	struct error ignored; /* the configuration has been checked */

	list_each (queue, &site->queues) {
		struct text_list names = { 0 };

		list_each (range, &queue->nodes)
			if (queue->is_exclusive)
				BEST_EFFORT(hostrange_expand(arena, *range, &names, &ignored));
		list_each (name, &names)
			list_add(arena, &owned, arena_printf(arena, "%s=%s", *name, queue->name));
	}
	return owned;
}

static void show_nodes(struct page *page, const struct reply *nodes)
{
	struct arena *arena = page->out->arena;
	struct text_list owned = owned_nodes(arena, page->site);

	list_each (node, &nodes->nodes) {
		const struct node_record *record = &node->record;
		const char *name = record->settings.name;
		const char *subject = arena_printf(arena, "node %s", name);
		bool is_torque = page->dialect == DIALECT_TORQUE,
		     prints = page->command->verb == VERB_PRINT;

		if (!begin(page, "node", name))
			continue;
		struct attributes list = pbs_node_attributes(arena, nodes, node);
		attribute_add(&list, "queue", text_or(variable_get(&owned, name), ""));
		if (is_torque)
			list = torque_node(&list, node);
		if (prints && !is_torque && *record->settings.address)
			buf_printf(page->out, " Mom=%s", record->settings.address);
		finish(page, "Node", "node", name, &list, (struct text_list){ 0 });
		if (prints && record->offline)
			print_setting(page->out, subject, "state", false, "offline");
		if (prints && *record->comment)
			print_setting(page->out, subject, is_torque ? "note" : "comment", false,
				      record->comment);
	}
}

static void show_server(struct page *page)
{
	struct arena *arena = page->out->arena;
	struct attributes list = pbs_server_attributes(arena, page->site, page->dialect);

	if (page->command->verb == VERB_LIST) {
		list_object(page, "Server", page->site->server, &list);
		return;
	}
	if (!page->command->attributes.n) {
		if (page->dialect != DIALECT_TORQUE)
			show_resources(page);
		page->shown.n = 0;
		show_queues(page);
	}
	buf_puts(page->out, "#\n# Set server attributes.\n#\n");
	print_settings(page, "server", &list,
		       pbs_unsaid_of_server(arena, page->site, page->dialect));
}

static void show_sched(const struct page *page)
{
	const struct reply *site = page->site;
	struct attributes list = { .arena = page->out->arena };

	attribute_add(&list, "sched_host", site->server);
	attribute_add(&list, "scheduling", *site->scheduler_trouble ? "False" : "True");
	attribute_add(&list, "comment", site->scheduler_trouble);
	if (page->command->verb == VERB_LIST)
		list_object(page, "Sched", "default", &list);
	else
		print_settings(page, "sched", &list, (struct text_list){ 0 });
}

struct text_list manager_show(const struct manager_command *command, const struct reply *site,
			      const struct reply *nodes, enum dialect dialect, struct buf *out)
{
	struct manager_command meant = *command;
	struct page page = { &meant, site, dialect, out };
	struct text_list unknown = { 0 };

	if (meant.object <= OBJECT_SCHED && meant.attributes.n == 1 &&
	    (text_is(*meant.attributes.at, site->server) ||
	     text_is(*meant.attributes.at, "default")))
		meant.attributes.n = 0;
	if (meant.object == OBJECT_SERVER)
		show_server(&page);
	else if (meant.object == OBJECT_SCHED)
		show_sched(&page);
	else if (meant.object == OBJECT_QUEUE)
		show_queues(&page);
	else if (meant.object == OBJECT_NODE)
		show_nodes(&page, nodes);
	else if (meant.object == OBJECT_RESOURCE)
		show_resources(&page);
	list_each (name, &meant.names)
		if (meant.object > OBJECT_SCHED && !text_listed(&page.shown, *name))
			list_add(out->arena, &unknown, *name);
	return unknown;
}
