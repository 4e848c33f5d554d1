/* The sections of the configuration that state the scheduling policy. */
#include "libcore/base/text.h"
#include "libcore/config/draft.h"

#define SHARE_LIMIT 1000000000

struct written_maintenance {
	const char *start;
	int64_t duration;
	struct text_list nodes;
};

#define COUNTING(member) IN(limits, member), .most = COUNT_LIMIT

const struct setting project_settings[] = {
	{ "members", SETTING_PEOPLE, IN(holder, members) },
	{ "parent", SETTING_TEXT, IN(holder, parent) },
	{ "points", SETTING_ALLOCATION, IN(holder, points), .most = POINTS_LIMIT },
	{ "qos", SETTING_TEXT, IN(holder, qos) },
	{ "shares", SETTING_NUMBER, IN(holder, shares), .most = SHARE_LIMIT },
	{ 0 },
};

const struct setting user_settings[] = {
	{ "shares", SETTING_NUMBER, IN(holder, shares), .most = SHARE_LIMIT },
	{ 0 },
};

const struct setting qos_settings[] = {
	{ "backfill", SETTING_SWITCH, IN(qos, backfill) },
	{ "priority", SETTING_NUMBER, IN(qos, priority), .least = -PRIORITY_LIMIT,
	  .most = PRIORITY_LIMIT },
	{ "users", SETTING_PEOPLE, IN(qos, users) },
	{ 0 },
};

const struct setting limit_settings[] = {
	{ "eligible_jobs", SETTING_LIMIT, COUNTING(eligible) },
	{ "running_cores", SETTING_LIMIT, COUNTING(hard[MEASURE_CORES]) },
	{ "running_gpus", SETTING_LIMIT, COUNTING(hard[MEASURE_GPUS]) },
	{ "running_jobs", SETTING_LIMIT, COUNTING(hard[MEASURE_JOBS]) },
	{ "soft_running_cores", SETTING_LIMIT, COUNTING(soft[MEASURE_CORES]) },
	{ "soft_running_gpus", SETTING_LIMIT, COUNTING(soft[MEASURE_GPUS]) },
	{ "soft_running_jobs", SETTING_LIMIT, COUNTING(soft[MEASURE_JOBS]) },
	{ "submitted_jobs", SETTING_LIMIT, COUNTING(submitted) },
	{ 0 },
};

const struct setting maintenance_settings[] = {
	{ "duration", SETTING_DURATION, IN(written_maintenance, duration), .least = 1 },
	{ "nodes", SETTING_WORDS, IN(written_maintenance, nodes) },
	{ "start", SETTING_TEXT, IN(written_maintenance, start) },
	{ 0 },
};

bool read_project(const struct section *section, const char *title, void *top, struct error *err)
{
	struct draft *draft = top;
	struct policy *policy = &draft->config.policy;
	struct holder project = { title, DEFAULT_SHARES, .parent = "", .qos = "",
				  .points = NOT_CONFIGURED };

	if (!label_check("project", title, err) || !section_store(section, &project, err))
		return false;
	if (*project.parent && !holder_find(&policy->projects, project.parent))
		return fail(err, ERROR_CONFIG,
			    "the parent of project %s, \"%.80s\", has no project section above "
			    "this one; add it, or move it up",
			    title, project.parent);
	if (*project.qos && !qos_find(&policy->qos, project.qos))
		return fail(err, ERROR_CONFIG,
			    "project %s names qos \"%.80s\", which has no qos section", title,
			    project.qos);
	project.is_unlimited = project.points == INT64_MAX;
	project.has_points = project.points != NOT_CONFIGURED && !project.is_unlimited;
	project.points = project.has_points ? project.points : 0;
	policy->charging.is_on |= project.has_points;
	list_add(draft->arena, &policy->projects, project);
	return true;
}

bool read_user(const struct section *section, const char *title, void *top, struct error *err)
{
	struct draft *draft = top;
	struct holder user = { title, DEFAULT_SHARES };

	if (!label_check("user", title, err) || !section_store(section, &user, err))
		return false;
	list_add(draft->arena, &draft->config.policy.users, user);
	return true;
}

bool read_qos(const struct section *section, const char *title, void *top, struct error *err)
{
	struct draft *draft = top;
	struct qos qos = { title, .backfill = true };

	if (!label_check("qos", title, err) || !section_store(section, &qos, err))
		return false;
	list_add(draft->arena, &draft->config.policy.qos, qos);
	return true;
}

/* Takes a leading TYPE/ off the title. */
static bool name_jobtype(const struct draft *draft, const char **title, struct limit_rule *rule,
			 struct error *err)
{
	size_t length = strcspn(*title, "/:");

	rule->jobtype = "";
	if ((*title)[length] != '/')
		return true;
	const struct jobtype *type = jobtype_find(&draft->config.policy.charging.types,
						  arena_text(draft->arena, *title, length));
	if (!type)
		return fail(err, ERROR_CONFIG,
			    "limit \"%.80s\" names a type that has no jobtype section", *title);
	rule->jobtype = type->name;
	*title += length + 1;
	return true;
}

static bool name_holder(const struct config *config, const char *title, struct limit_rule *rule,
			struct error *err)
{
	const char *allocation = text_after(title, "allocation:");

	if (allocation) {
		rule->kind = HOLDER_PROJECT;
		rule->name = "";
		rule->is_tier = true;
		return points_parse("the allocation", allocation, 0, POINTS_LIMIT,
				    &rule->allocation, err);
	}
	for (rule->kind = 0; rule->kind < HOLDER_KIND_COUNT; rule->kind++) {
		const char *rest = text_after(title, holder_kind_names[rule->kind]);

		if (!rest || (*rest && (*rest != ':' || !rest[1] || char_in(rest[1], BLANKS))))
			continue;
		rule->name = rest + (*rest == ':');
		if (*rule->name &&
		    ((rule->kind == HOLDER_QUEUE && !config_queue(config, rule->name)) ||
		     (rule->kind == HOLDER_PROJECT && config->policy.projects.n &&
		      !holder_find(&config->policy.projects, rule->name))))
			return fail(err, ERROR_CONFIG, "there is no %s \"%.80s\" to limit",
				    holder_kind_names[rule->kind], rule->name);
		return true;
	}
	return fail(
		err, ERROR_CONFIG,
		"limit \"%.80s\" must be \"user\", \"group\", \"project\" or \"queue\", or one "
		"of them with a name, like \"user:alice\"; or a tier, like \"allocation:240000\"",
		title);
}

bool read_limit(const struct section *section, const char *title, void *top, struct error *err)
{

	struct draft *draft = top;
	struct limit_rule rule = { .limits = { { INHERITED, INHERITED, INHERITED },
					       { INHERITED, INHERITED, INHERITED },
					       INHERITED,
					       INHERITED } };

	if (!name_jobtype(draft, &title, &rule, err) ||
	    !name_holder(&draft->config, title, &rule, err) ||
	    !section_store(section, &rule.limits, err))
		return false;
	for (enum measure measure = 0; measure < MEASURE_COUNT; measure++)
		if (rule.limits.hard[measure] != INHERITED &&
		    rule.limits.soft[measure] > rule.limits.hard[measure] &&
		    rule.limits.soft[measure] != NO_LIMIT)
			return fail(err, ERROR_CONFIG,
				    "the soft limit on %ss is above the hard one; lower it",
				    measure_nouns[measure]);
	list_add(draft->arena, &draft->config.policy.limits, rule);
	return true;
}

bool read_maintenance(const struct section *section, const char *title, void *top,
		      struct error *err)
{
	struct written_maintenance written = { "" };
	struct maintenance maintenance = { title };
	struct draft *draft = top;

	if (!label_check("maintenance", title, err) || !section_store(section, &written, err))
		return false;
	if (!*written.start || !written.duration)
		return fail(err, ERROR_CONFIG,
			    "maintenance %s needs a start and a duration, like: start = \"Tue "
			    "08:00\"  duration = \"4h\"",
			    title);
	maintenance.duration = written.duration;
	if (!maintenance_parse_start(written.start, &maintenance, err) ||
	    !draft_name_nodes(draft, arena_printf(draft->arena, "maintenance %s", title),
			      &written.nodes, &maintenance.nodes, err))
		return false;
	if (maintenance.weekly && maintenance.duration >= WEEK_S)
		return fail(err, ERROR_CONFIG,
			    "maintenance %s comes each week, and would never end; shorten it",
			    title);
	list_add(draft->arena, &draft->config.maintenance, maintenance);
	return true;
}

bool draft_choose(const char *name, const char *written, const char *off, const char *on,
		  bool *value, const char **blamed, struct error *err)
{
	*blamed = name;
	if (!written)
		return true;
	*value = text_is(written, on);
	return *value || text_is(written, off) ||
	       fail(err, ERROR_CONFIG, "%s \"%.80s\" must be \"%s\" or \"%s\"", name, written, off,
		    on);
}

bool finish_policy(struct draft *draft, const char **blamed, struct error *err)
{
	struct policy *policy = &draft->config.policy;
	struct ordering named;

	*blamed = "policy";
	return ordering_named(draft->policy, false, &named, err) &&
	       draft_choose("fair_share", draft->fair_share, "share_tree", "fair_tree",
			    &policy->fair_tree, blamed, err) &&
	       draft_choose("usage", draft->usage, "allocation", "cpu", &policy->usage_by_cpu,
			    blamed, err) &&
	       draft_choose("backfill_order", draft->backfill_order, "priority", "smallest",
			    &policy->ordering.smallest_first, blamed, err);
}
