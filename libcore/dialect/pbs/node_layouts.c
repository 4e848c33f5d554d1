/* The output of PBS's pbsnodes. */
#include "libcore/base/display.h"
#include "libcore/base/text.h"
#include "libcore/base/units.h"
#include "libcore/dialect/pbs/layouts.h"
#include "libcore/dialect/pbs/occupancy.h"

static struct attributes full_attributes(struct arena *arena, const struct node_view *node,
					 const struct occupancy *use)
{
	const struct node *settings = &node->record.settings;
	struct attributes list = { .arena = arena };

	attribute_add_text(&list, "Mom", text_or(settings->address, settings->name));
	attribute_add(&list, "ntype", "PBS");
	attribute_add(&list, "state", pbs_node_state(arena, node, use));
	attribute_add_int(&list, "pcpus",
			  node->record.detected.cores ? node->record.detected.cores :
							node->capacity.cores);
	if (use->jobs.n)
		list_add(arena, &list.list,
			 (struct attribute){ "jobs", buf_text(&use->cores), ATTRIBUTE_LIST,
					     use->jobs });
	attribute_add(&list, "resources_available.arch", "linux");
	attribute_add_text(&list, "resources_available.host", settings->name);
	attribute_add(&list, "resources_available.mem",
		      format_kilobytes(arena, node->capacity.memory));
	attribute_add_int(&list, "resources_available.ncpus", node->capacity.cores);
	attribute_add_int(&list, "resources_available.ngpus", node->capacity.gpus);
	attribute_add_text(&list, "resources_available.vnode", settings->name);
	list_each (property, &settings->properties) {
		const char *equals = strchrnul(*property, '=');

		attribute_add(&list,
			      arena_printf(arena, "resources_available.%.*s",
					   (int)(equals - *property), *property),
			      *equals ? equals + 1 : "True");
	}
	attribute_add(&list, "resources_assigned.mem", format_kilobytes(arena, use->booked.memory));
	attribute_add_int(&list, "resources_assigned.ncpus", use->booked.cores);
	attribute_add_int(&list, "resources_assigned.ngpus", use->booked.gpus);
	attribute_add_text(&list, "comment", pbs_node_comment(arena, node));
	attribute_add(&list, "sharing", "default_shared");
	return list;
}

struct attributes pbs_node_attributes(struct arena *arena, const struct reply *reply,
				      const struct node_view *node)
{
	struct occupancy use = pbs_occupancy(arena, reply, node->record.settings.name);

	return full_attributes(arena, node, &use);
}

static const char *free_of(struct arena *arena, int64_t total, int64_t booked, int64_t unit,
			   const char *suffix)
{
	return arena_printf(arena, "%" PRId64 "%s/%" PRId64 "%s", MAX(total - booked, 0) / unit,
			    suffix, total / unit, suffix);
}

static void show_summary(struct arena *arena, const struct node_view *node,
			 const struct occupancy *use, bool as_json, struct json *json)
{
	bool small = node->capacity.memory < GIB;
	const char *name = node->record.settings.name, *state = pbs_node_state(arena, node, use);
	const char *memory = free_of(arena, node->capacity.memory, use->booked.memory,
				     small ? MIB : GIB, small ? "mb" : "gb");
	const char *cores = free_of(arena, node->capacity.cores, use->booked.cores, 1, "");
	const char *gpus = free_of(arena, node->capacity.gpus, use->booked.gpus, 1, "");
	int64_t jobs = (int64_t)use->jobs.n;

	if (!as_json) {
		buf_printf(json->out,
			   "%-15s %-15s %6" PRId64 " %5" PRId64 " %6" PRId64
			   " %12s %7s %7s %7s %s\n",
			   name, state, jobs, jobs - use->suspended, use->suspended, memory, cores,
			   "0/0", gpus, text_or(text_join(arena, &use->numbers, ","), "--"));
		return;
	}
	json_open(json, name, '{');
	json_text(json, "State", state);
	json_text(json, "state", state); /* as Open OnDemand spells it */
	json_int(json, "Total Jobs", jobs);
	json_int(json, "Running Jobs", jobs - use->suspended);
	json_int(json, "Suspended Jobs", use->suspended);
	json_text(json, "mem f/t", memory);
	json_text(json, "ncpus f/t", cores);
	json_text(json, "nmics f/t", "0/0");
	json_text(json, "ngpus f/t", gpus);
	json_texts(json, "jobs", &use->jobs);
	json_close(json, '}');
}

static void show_node(const struct reply *reply, const struct node_view *node,
		      const struct pbs_node_style *style, struct json *json)
{
	struct buf *out = json->out;
	const char *name = node->record.settings.name;
	struct occupancy use = pbs_occupancy(out->arena, reply, name);
	struct attributes list = full_attributes(out->arena, node, &use);

	if (style->summary) {
		show_summary(out->arena, node, &use, style->json, json);
	} else if (style->json) {
		attributes_as_json(&list, name, json);
	} else if (style->troubled) {
		buf_printf(out, "%-20s %s ", name, pbs_node_state(out->arena, node, &use));
		display_escaped(out, pbs_node_comment(out->arena, node));
		buf_char(out, '\n');
	} else {
		buf_printf(out, "%s\n", name);
		attributes_as_text(&list, 5, false, out);
	}
}

void pbs_show_nodes(const struct reply *reply, const struct pbs_node_style *style, struct buf *out)
{
	struct json json =
		style->json ? pbs_json_begin(reply, "nodes", out) : (struct json){ .out = out };

	if (style->summary && !style->json && reply->nodes.n)
		buf_puts(out, "                                                        mem       "
			      "ncpus   nmics   ngpus\n"
			      "vnode           state           njobs   run   susp      f/t        "
			      "f/t     f/t     f/t   jobs\n"
			      "--------------- --------------- ------ ----- ------ ------------ "
			      "------- ------- ------- -------\n");
	list_each (node, &reply->nodes)
		if (!style->troubled || pbs_node_is_troubled(node))
			show_node(reply, node, style, &json);
	if (style->json)
		pbs_json_end(&json);
}
