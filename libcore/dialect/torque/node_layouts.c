/* The output of TORQUE's pbsnodes. */
#include "libcore/base/text.h"
#include "libcore/base/units.h"
#include "libcore/dialect/pbs/occupancy.h"
#include "libcore/dialect/torque/layouts.h"
#include "libcore/dialect/torque/words.h"
#include "libcore/model/parts.h"

enum { FREE = 1, BUSY = 2, OFFLINE = 4, DOWN = 8, UNKNOWN = 16, ACTIVE = 32 };

static const struct {
	const char *word;
	int any_of;
} groups[] = {
	{ "active", ACTIVE }, { "all", ~0 },	      { "busy", BUSY },	      { "down", DOWN },
	{ "free", FREE },     { "offline", OFFLINE }, { "unknown", UNKNOWN }, { "up", FREE | BUSY },
};

static int states_named(const char *word)
{
	for (size_t i = 0; i < COUNT_OF(groups); i++)
		if (text_is(word, groups[i].word))
			return groups[i].any_of;
	return 0;
}

bool torque_names_states(const char *word)
{
	return states_named(word) != 0;
}

static int states_of(const struct node_view *node, const struct occupancy *use, const char *state)
{
	int states = use->jobs.n ? ACTIVE : 0;

	if (!pbs_node_is_troubled(node))
		return states | (text_is(state, "free") ? FREE : BUSY);
	return states | (node->record.offline ? OFFLINE : 0) |
	       (text_after(state, "down") ? DOWN : 0) |
	       (text_after(state, "state-unknown") ? UNKNOWN : 0);
}

/* TORQUE calls a full node exclusive. */
static const char *state_of(struct arena *arena, const struct node_view *node,
			    const struct occupancy *use)
{
	const char *state = pbs_node_state(arena, node, use), *rest = text_after(state, "job-busy");

	return rest ? arena_printf(arena, "job-exclusive%s", rest) : state;
}

static const char *jobs_on(struct arena *arena, const struct reply *reply, const char *node)
{
	struct buf text = { .arena = arena };

	list_each (job, &reply->jobs) {
		bool is_here = false;

		list_each (slot, &job->slots)
			is_here |= text_is(slot->node, node) && part_holds_slot(job, slot);
		if (is_here)
			buf_join(&text, ",",
				 arena_printf(arena, "%s/%s", torque_cores_on(arena, job, node),
					      job_label(arena, job, reply->server)));
	}
	return buf_text(&text);
}

static struct attributes full_attributes(struct arena *arena, const struct reply *reply,
					 const struct node_view *node, const struct occupancy *use)
{
	const struct node *settings = &node->record.settings;
	const char *state = state_of(arena, node, use),
		   *memory = format_kilobytes(arena, node->capacity.memory);
	struct attributes list = { .arena = arena };

	attribute_add(&list, "state", state);
	attribute_add(&list, "power_state", "Running");
	attribute_add_int(&list, "np", node->capacity.cores);
	attribute_add_text(&list, "properties", text_join(arena, &settings->properties, ","));
	attribute_add(&list, "ntype", "cluster");
	attribute_add_text(&list, "jobs", jobs_on(arena, reply, settings->name));
	attribute_add_text(
		&list, "status",
		arena_printf(
			arena,
			"opsys=linux,totmem=%s,availmem=%s,physmem=%s,ncpus=%" PRId64 ",jobs=%s",
			memory,
			format_kilobytes(arena, MAX(node->capacity.memory - use->booked.memory, 0)),
			memory, node->capacity.cores, text_join(arena, &use->jobs, " ")));
	attribute_add_text(&list, "note", pbs_node_comment(arena, node));
	if (node->capacity.gpus)
		attribute_add_int(&list, "gpus", node->capacity.gpus);
	return list;
}

static void show_node(const struct reply *reply, const struct node_view *node,
		      const struct torque_node_style *style, struct buf *out)
{
	struct arena *arena = out->arena;
	const char *name = node->record.settings.name, *note = pbs_node_comment(arena, node);
	struct occupancy use = pbs_occupancy(arena, reply, name);
	const char *state = state_of(arena, node, &use);
	struct attributes list = full_attributes(arena, reply, node, &use);

	if (style->brief &&
	    !(states_of(node, &use, state) &
	      (style->states ? states_named(style->states) : OFFLINE | DOWN | UNKNOWN)))
		return;
	if (style->xml) {
		attributes_as_xml(&list, "Node", "name", name, out);
	} else if (!style->brief) {
		buf_printf(out, "%s\n", name);
		attributes_as_text(&list, 5, false, out);
	} else if (style->notes && *note) {
		buf_printf(out, "%-20s %-26s ", name, state);
		display_escaped(out, note);
		buf_char(out, '\n');
	} else {
		buf_printf(out, "%-20s %s\n", name, state);
	}
}

void torque_show_nodes(const struct reply *reply, const struct torque_node_style *style,
		       struct buf *out)
{
	if (style->xml)
		buf_puts(out, "<Data>");
	list_each (node, &reply->nodes)
		if (!style->property ||
		    text_listed(&node->record.settings.properties, style->property))
			show_node(reply, node, style, out);
	if (style->xml)
		buf_puts(out, "</Data>\n");
}
