#include "libcore/dialect/ge/marking.h"

#include "libcore/base/text.h"

/* Every instance on the node changes, so each is named. */
static void mark(struct arena *arena, const struct ge_instance_list *instances,
		 const struct node_view *node, struct ge_marking *marking)
{
	const char *state = marking->disable ? "disabled" : "enabled";

	if (text_listed(&marking->nodes, node->record.settings.name))
		return;
	list_add(arena, &marking->nodes, node->record.settings.name);
	list_each (instance, instances) {
		if (instance->node != node)
			continue;
		if (node->record.offline == marking->disable)
			list_add(arena, &marking->lines,
				 arena_printf(arena,
					      "Queue instance \"%s\" is already in the specified "
					      "state: %s",
					      instance->name, state));
		else
			list_add(arena, &marking->lines,
				 arena_printf(arena, "%s@%s changed state of \"%s\" (%s)",
					      marking->user, marking->host, instance->name, state));
	}
}

static bool is_named(struct arena *arena, const struct text_list *patterns,
		     const struct ge_instance *instance)
{
	list_each (pattern, patterns)
		if (ge_instance_is_named(arena, *pattern, instance))
			return true;
	return false;
}

static bool check_alone(struct arena *arena, const struct ge_instance_list *instances,
			const struct text_list *patterns, const struct ge_instance *instance,
			struct error *err)
{
	list_each (other, instances)
		if (other->node == instance->node && !is_named(arena, patterns, other))
			return fail(
				err, ERROR_VALUE,
				"%s shares its node with queue %s, and a node is in service for "
				"all or none; name nodes, as in %s, or set the queue's "
				"\"started\" in tickq.conf",
				instance->queue->name, other->queue->name, instance->name);
	return true;
}

bool ge_marking_draft(struct arena *arena, const struct ge_instance_list *instances,
		      const struct text_list *patterns, struct ge_marking *marking,
		      struct error *err)
{
	list_each (pattern, patterns) {
		bool any = false;

		list_each (instance, instances) {
			if (!ge_instance_is_named(arena, *pattern, instance))
				continue;
			if (!strchr(*pattern, '@') &&
			    !check_alone(arena, instances, patterns, instance, err))
				return false;
			mark(arena, instances, instance->node, marking);
			any = true;
		}
		if (!any)
			list_add(arena, &marking->lines,
				 arena_printf(arena, "invalid queue \"%s\"", *pattern));
		marking->has_unknown |= !any;
	}
	return arena_check(arena, err);
}
