#include "libcore/dialect/pbs/site_attributes.h"

#include "libcore/base/text.h"
#include "libcore/base/units.h"

#define LIMIT(member) offsetof(struct limits, member)

/* TORQUE has few limits, and no exceptions to them. */
static const struct limit_name {
	size_t offset;
	const char *pbs, *torque[HOLDER_KIND_COUNT];
} limit_names[] = {
	{ LIMIT(hard[MEASURE_JOBS]),
	  "max_run",
	  { "max_user_run", "max_group_run", NULL, "max_running" } },
	{ LIMIT(hard[MEASURE_CORES]), "max_run_res.ncpus" },
	{ LIMIT(hard[MEASURE_GPUS]), "max_run_res.ngpus" },
	{ LIMIT(soft[MEASURE_JOBS]), "max_run_soft" },
	{ LIMIT(soft[MEASURE_CORES]), "max_run_res_soft.ncpus" },
	{ LIMIT(soft[MEASURE_GPUS]), "max_run_res_soft.ngpus" },
	{ LIMIT(submitted), "max_queued", { "max_user_queuable", NULL, NULL, "max_queuable" } },
	{ LIMIT(eligible) },
};

static int64_t limit_of(const struct limits *limits, const struct limit_name *name)
{
	int64_t value;

	memcpy(&value, (const char *)limits + name->offset, sizeof value);
	return value;
}

/* NULL if the dialect cannot say it. */
static const char *limit_attribute(const struct limit_rule *rule, const struct limit_name *name,
				   enum dialect dialect)
{
	bool is_exception = *rule->name && rule->kind != HOLDER_QUEUE;

	if (rule->is_tier || *rule->jobtype ||
	    (is_exception &&
	     (dialect == DIALECT_TORQUE || limit_of(&rule->limits, name) == NO_LIMIT)))
		return NULL;
	return dialect == DIALECT_TORQUE ? name->torque[rule->kind] : name->pbs;
}

static void add_items(struct attributes *list, const char *name, struct text_list items)
{
	if (items.n)
		list_add(list->arena, &list->list,
			 (struct attribute){ name, text_join(list->arena, &items, ","),
					     ATTRIBUTE_TEXT, items });
}

static const char *limit_value(struct arena *arena, const struct limit_rule *rule, int64_t value,
			       enum dialect dialect)
{
	if (dialect == DIALECT_TORQUE)
		return format_integer(arena, value);
	if (rule->kind == HOLDER_QUEUE)
		return arena_printf(arena, "[o:PBS_ALL=%" PRId64 "]", value);
	return arena_printf(arena, "[%c:%s=%" PRId64 "]", *holder_kind_names[rule->kind],
			    text_or(rule->name, "PBS_GENERIC"), value);
}

static void add_limits(struct attributes *list, const struct limit_rule_list *rules, bool of_queue,
		       enum dialect dialect)
{
	for (const struct limit_name *name = limit_names;
	     name < limit_names + COUNT_OF(limit_names); name++) {
		struct text_list items = { 0 };

		list_each (rule, rules) {
			const char *attribute = limit_attribute(rule, name, dialect);
			int64_t value = limit_of(&rule->limits, name);

			if (!attribute || value == INHERITED || value == NO_LIMIT ||
			    (rule->kind == HOLDER_QUEUE) != of_queue)
				continue;
			const char *text = limit_value(list->arena, rule, value, dialect);
			if (dialect == DIALECT_TORQUE)
				attribute_add(list, attribute, text);
			else
				list_add(list->arena, &items, text);
		}
		add_items(list, name->pbs, items);
	}
}

struct limits pbs_queue_limits(const struct reply *reply, const struct queue *queue)
{
	struct limits limits;

	BEST_EFFORT(limits_for(&reply->house.limits,
			       &(struct limited){ HOLDER_QUEUE, queue->name, "" }, &limits));
	return limits;
}

static struct text_list people(struct arena *arena, const struct text_list *all, bool groups,
			       const char *suffix)
{
	struct text_list some = { 0 };

	list_each (name, all)
		if ((**name == '@') == groups)
			list_add(arena, &some, arena_printf(arena, "%s%s", *name + groups, suffix));
	return some;
}

static void add_access_list(struct attributes *list, const char *stem, struct text_list names)
{
	if (names.n)
		attribute_add(list, arena_printf(list->arena, "%s_enable", stem), "True");
	add_items(list, arena_printf(list->arena, "%ss", stem), names);
}

static void add_if_set(struct attributes *list, const char *name, int64_t value,
		       const char *(*format)(struct arena *, int64_t))
{
	if (value)
		attribute_add(list, name, format(list->arena, value));
}

static const char *default_memory_name(enum dialect dialect)
{
	return dialect == DIALECT_TORQUE ? "resources_default.mem" : "default_chunk.mem";
}

void pbs_add_queue_settings(struct attributes *list, const struct reply *reply,
			    const struct queue *queue, enum dialect dialect)
{
	struct text_list users = people(list->arena, &queue->users, false, "");
	struct text_list groups = people(list->arena, &queue->users, true, "");
	struct limit_rule own = { HOLDER_QUEUE, "", "", .limits = pbs_queue_limits(reply, queue) };

	add_if_set(list, "Priority", queue->priority, format_integer);
	add_limits(list, &(struct limit_rule_list){ &own, 1, 1 }, true, dialect);
	add_access_list(list, "acl_user", users);
	add_access_list(list, "acl_group", groups);
	if (dialect == DIALECT_TORQUE && users.n && groups.n)
		attribute_add(list, "acl_logic_or", "True");
	add_if_set(list, "resources_max.mem", queue->most.memory, format_size);
	add_if_set(list, "resources_max.ncpus", queue->most.cores, format_integer);
	add_if_set(list, "resources_max.ngpus", queue->most.gpus, format_integer);
	add_if_set(list, "resources_max.walltime", queue->max_walltime, format_duration);
	add_if_set(list, default_memory_name(dialect), queue->default_memory, format_size);
	add_if_set(list, "resources_default.walltime", queue->default_walltime, format_duration);
	add_items(list, "nodes", queue->nodes);
	attribute_add(list, "enabled", queue->enabled ? "True" : "False");
	attribute_add(list, "started", queue->started ? "True" : "False");
}

void pbs_add_server_settings(struct attributes *list, const struct reply *reply,
			     enum dialect dialect)
{
	const struct house *house = &reply->house;
	struct arena *arena = list->arena;

	add_limits(list, &house->limits, false, dialect);
	add_items(list, "managers", people(arena, &house->managers, false, "@*"));
	attribute_add_text(list, "default_queue", reply->queues.n ? reply->queues.at->name : "");
	attribute_add_text(list, "mail_from", house->mail_from);
	attribute_add(list, "query_other_jobs", "True");
	list_each (counted, &house->counted)
		attribute_add_int(list,
				  arena_printf(arena, "resources_available.%s", counted->name),
				  counted->count);
	add_if_set(list, "resources_max.walltime", house->max_walltime, format_duration);
	add_if_set(list, default_memory_name(dialect), house->default_memory, format_size);
	add_if_set(list, "resources_default.walltime", house->default_walltime, format_duration);
	if (dialect == DIALECT_TORQUE) {
		attribute_add_text(list, "mail_domain", house->mail_domain);
		attribute_add_int(list, "kill_delay", house->kill_delay);
		return;
	}
	add_access_list(list, "acl_resv_user", people(arena, &house->reservers, false, ""));
	add_access_list(list, "acl_resv_group", people(arena, &house->reservers, true, ""));
	if (house->reservation_depth != NO_LIMIT)
		attribute_add_int(list, "backfill_depth",
				  house->backfill ? house->reservation_depth : 0);
	attribute_add(list, "job_history_enable", "True");
	add_if_set(list, "job_history_duration", house->keep_history, format_duration);
}

struct text_list pbs_unsaid_of_queue(struct arena *arena, const struct reply *reply,
				     const struct queue *queue, enum dialect dialect)
{
	struct text_list lines = { 0 };

	if (!reply->house.has_queues)
		list_add(arena, &lines, "No queue is configured, so a job may name any.");
	if (queue->nodes.n)
		list_add(arena, &lines,
			 arena_printf(arena, "Its jobs run only on %s%s.",
				      text_join(arena, &queue->nodes, ","),
				      queue->is_exclusive ? ", which take no others" : ""));
	if (dialect != DIALECT_TORQUE && people(arena, &queue->users, true, "").n &&
	    people(arena, &queue->users, false, "").n)
		list_add(arena, &lines, "It is enough to be in one of acl_users and acl_groups.");
	if (queue->is_exempt)
		list_add(arena, &lines,
			 "Its jobs are exempt from the limits on users, groups and projects.");
	return lines;
}

static bool is_said_in_full(const struct limit_rule *rule, enum dialect dialect)
{
	for (size_t i = 0; i < COUNT_OF(limit_names); i++)
		if (limit_of(&rule->limits, &limit_names[i]) != INHERITED &&
		    !limit_attribute(rule, &limit_names[i], dialect))
			return false;
	return true;
}

struct text_list pbs_unsaid_of_server(struct arena *arena, const struct reply *reply,
				      enum dialect dialect)
{
	const struct house *house = &reply->house;
	struct text_list lines = { 0 }, groups = people(arena, &house->managers, true, "");

	if (groups.n)
		list_add(arena, &lines,
			 arena_printf(arena, "The members of these groups are managers too: %s.",
				      text_join(arena, &groups, ", ")));
	if (*house->default_project)
		list_add(arena, &lines,
			 arena_printf(arena, "The default project is %s.", house->default_project));
	list_each (rule, &house->limits)
		if (!is_said_in_full(rule, dialect))
			list_add(arena, &lines,
				 arena_printf(arena,
					      "Not all of the limits for %s%s%s%s%s are shown; see "
					      "showlim.",
					      rule->jobtype, *rule->jobtype ? "/" : "",
					      rule->is_tier ? "an allocation" :
							      holder_kind_names[rule->kind],
					      *rule->name ? ":" : "", rule->name));
	if (house->other_sections.n)
		list_add(arena, &lines,
			 arena_printf(arena, "These sections of tickq.conf are not shown: %s.",
				      text_join(arena, &house->other_sections, ", ")));
	return lines;
}
