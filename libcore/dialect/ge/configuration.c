#include "libcore/dialect/ge/configuration.h"

#include "libcore/base/display.h"
#include "libcore/base/namemap.h"
#include "libcore/base/text.h"
#include "libcore/base/units.h"
#include "libcore/dialect/ge/resources.h"
#include "libcore/dialect/ge/words.h"

#define LABEL_WIDTH 21
#define COMPLEX_ROW "%-19s %-10s %-9s %-5s %-11s %-10s %-8s %s"
#define COMPLEX_RULE 86
#define NONE "NONE"
#define UNLIMITED "INFINITY"

/* -pe takes any name. Tools that choose from a list find one of each kind. */
#define ENVIRONMENTS "mpi smp"

static void show_line(struct buf *out, const char *text)
{
	display_escaped(out, text);
	buf_char(out, '\n');
}

void ge_show_queue_names(const struct ge_site *site, struct buf *out)
{
	list_each (queue, &site->queues)
		show_line(out, queue->name);
}

void ge_show_host_names(const struct ge_site *site, struct buf *out)
{
	list_each (node, &site->nodes.nodes)
		show_line(out, node->record.settings.name);
}

void ge_show_environment_names(const struct ge_site *site, struct buf *out)
{
	struct text_list names = text_split(out->arena, ENVIRONMENTS, ' ');

	(void)site;
	list_each (name, &names)
		show_line(out, *name);
}

static int by_name(const void *a, const void *b)
{
	return strcmp(((const struct ge_complex *)a)->name, ((const struct ge_complex *)b)->name);
}

/* Of two with one name, the first is the one that -l means. */
static struct ge_complex_list complexes_of(struct arena *arena, const struct ge_site *site)
{
	struct ge_complex_list all = ge_complexes(arena), distinct = { 0 };
	struct namemap seen = { 0 };

	list_each (counted, &site->house.counted)
		list_add(arena, &all,
			 (struct ge_complex){ counted->name, "", "INT", "<=", "JOB", "0" });
	list_each (node, &site->nodes.nodes) {
		list_each (property, &node->record.settings.properties) {
			size_t length = strcspn(*property, "=");
			bool has_value = (*property)[length];

			list_add(arena, &all,
				 (struct ge_complex){ arena_text(arena, *property, length), "",
						      has_value ? "CSTRING" : "BOOL", "==", "NO",
						      has_value ? NONE : "0" });
		}
	}
	list_each (complex, &all) {
		if (!namemap_get(&seen, complex->name))
			list_add(arena, &distinct, *complex);
		namemap_put(arena, &seen, complex->name, complex);
	}
	list_sort(&distinct, by_name);
	return distinct;
}

void ge_show_complexes(const struct ge_site *site, struct buf *out)
{
	struct ge_complex_list complexes = complexes_of(out->arena, site);

	buf_printf(out, COMPLEX_ROW "\n#", "#name", "shortcut", "type", "relop", "requestable",
		   "consumable", "default", "urgency ");
	buf_fill(out, '-', COMPLEX_RULE);
	buf_char(out, '\n');
	list_each (each, &complexes)
		show_line(out,
			  arena_printf(out->arena, COMPLEX_ROW, each->name,
				       text_or(each->shortcut, each->name), each->type,
				       each->relation, "YES", each->consumable, each->usual, "0"));
}

static int64_t slots_of(const struct ge_instance *instance)
{
	return instance->node->capacity.cores;
}

/* Those of the first node, and then the exceptions: 8,[n3=16]. */
static const char *slots_text(struct arena *arena, const struct ge_instance_list *instances)
{
	int64_t usual = instances->n ? slots_of(instances->at) : 0;
	struct buf text = { .arena = arena };

	buf_puts(&text, format_integer(arena, usual));
	list_each (instance, instances)
		if (slots_of(instance) != usual)
			buf_printf(&text, ",[%s=%" PRId64 "]", instance->node->record.settings.name,
				   slots_of(instance));
	return buf_text(&text);
}

static void show_setting(struct buf *out, const char *name, const char *value)
{
	show_line(out,
		  arena_printf(out->arena, "%-*s %s", LABEL_WIDTH, name, text_or(value, NONE)));
}

static void show_limits(const struct queue *queue, struct buf *out)
{
	struct arena *arena = out->arena;
	const char *time = queue->max_walltime ? format_duration(arena, queue->max_walltime) : "";
	const char *memory = queue->most.memory ? ge_size(arena, queue->most.memory, 3) : "";
	const char *const limits[][2] = { { "rt", time }, { "cpu" },	     { "fsize" },
					  { "data" },	  { "stack" },	     { "core" },
					  { "rss" },	  { "vmem", memory } };

	for (size_t i = 0; i < COUNT_OF(limits); i++) {
		show_setting(out, arena_printf(arena, "s_%s", limits[i][0]), UNLIMITED);
		show_setting(out, arena_printf(arena, "h_%s", limits[i][0]),
			     text_or(limits[i][1], UNLIMITED));
	}
}

/* Readers expect every line. Those that tickq has no setting for have Grid Engine's defaults. */
static void show_queue(const struct ge_site *site, const struct queue *queue,
		       const struct ge_instance_list *instances, const char *hosts_label,
		       struct buf *out)
{
	struct arena *arena = out->arena;
	struct buf hosts = { .arena = arena };

	list_each (instance, instances)
		buf_join(&hosts, " ", instance->node->record.settings.name);
	const char *const settings[][2] = {
		{ "qname", queue->name },
		{ hosts_label, buf_text(&hosts) },
		{ "seq_no", "0" },
		{ "load_thresholds" },
		{ "suspend_thresholds" },
		{ "nsuspend", "1" },
		{ "suspend_interval", "00:05:00" },
		{ "priority", "0" },
		{ "min_cpu_interval", "00:05:00" },
		{ "processors", "UNDEFINED" },
		{ "qtype", "BATCH INTERACTIVE" },
		{ "ckpt_list" },
		{ "pe_list", ENVIRONMENTS },
		{ "rerun", "FALSE" },
		{ "slots", slots_text(arena, instances) },
		{ "tmpdir", "/tmp" },
		{ "shell", "/bin/sh" },
		{ "prolog" },
		{ "epilog" },
		{ "shell_start_mode", "unix_behavior" },
		{ "starter_method" },
		{ "suspend_method" },
		{ "resume_method" },
		{ "terminate_method" },
		{ "notify", format_duration(arena, site->house.notify_delay) },
		{ "owner_list" },
		{ "user_lists", text_join(arena, &queue->users, " ") },
		{ "xuser_lists" },
		{ "subordinate_list" },
		{ "complex_values" },
		{ "projects" },
		{ "xprojects" },
		{ "calendar" },
		{ "initial_state", queue->started ? "default" : "disabled" },
	};

	for (size_t i = 0; i < COUNT_OF(settings); i++)
		show_setting(out, settings[i][0], settings[i][1]);
	show_limits(queue, out);
}

bool ge_show_queues(const struct ge_site *site, const char *pattern, struct buf *out,
		    struct error *err)
{
	struct arena *arena = out->arena;
	bool by_instance = strchr(pattern, '@'), any = false;

	list_each (queue, &site->queues) {
		struct ge_instance_list own = { 0 };

		list_each (instance, &site->instances)
			if (instance->queue == queue &&
			    ge_instance_is_named(arena, pattern, instance))
				list_add(arena, &own, *instance);
		if (by_instance) {
			list_each (instance, &own)
				show_queue(site, queue,
					   &(struct ge_instance_list){ instance, 1, 1 }, "hostname",
					   out);
			any |= own.n > 0;
		} else if (ge_instance_matches(arena, pattern, queue->name, "")) {
			show_queue(site, queue, &own, "hostlist", out);
			any = true;
		}
	}
	return any || fail(err, ERROR_UNKNOWN_QUEUE,
			   "No cluster queue or queue instance matches the phrase \"%.80s\"; "
			   "qconf -sql lists the queues",
			   pattern);
}

const char *ge_change_cure(const char *option)
{
	/* By what follows the letter for add, delete, modify or replace. */
	static const char *const cures[][2] = {
		{ "q", "edit the queue sections of tickq.conf" },
		{ "e", "edit the node sections of tickq.conf" },
		{ "hgrp", "set a queue's \"nodes\" in tickq.conf" },
		{ "c", "edit the resource sections of tickq.conf, or a node's \"properties\"" },
		{ "p", "-pe takes any name, with no setting up" },
		{ "m", "set \"managers\" in tickq.conf" },
		{ "o", "set \"managers\" in tickq.conf" },
		{ "u", "set a queue's \"users\" in tickq.conf" },
		{ "prj", "edit the project sections of tickq.conf" },
		{ "stree", "set the \"shares\" of projects and users in tickq.conf" },
		{ "rqs", "set the limits in tickq.conf" },
	};

	if (*option != '-' || !(char_in(option[1], "aAdDmMrRck") || text_is(option, "-purge")))
		return NULL;
	for (size_t i = 0; char_in(option[1], "aAdDmM") && i < COUNT_OF(cures); i++)
		if (text_is(option + 2, cures[i][0]))
			return cures[i][1];
	return "edit tickq.conf, as tickq.conf(5) describes";
}
