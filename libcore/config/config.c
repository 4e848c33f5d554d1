#include "libcore/config/config.h"

#include "libcore/base/display.h"
#include "libcore/base/file.h"
#include "libcore/base/hostrange.h"
#include "libcore/base/text.h"
#include "libcore/config/draft.h"
#include "libcore/model/letter.h"

#include <errno.h>
#include <sys/stat.h>

#define WEIGHT(term) TOP(policy.ordering.weights[TERM_##term])

static const struct setting top_settings[] = {
	{ "autostart", SETTING_SWITCH, TOP(autostart) },
	{ "backfill", SETTING_SWITCH, TOP(policy.ordering.backfill) },
	{ "backfill_order", SETTING_TEXT, IN(draft, backfill_order) },
	{ "cgroups", SETTING_SWITCH, TOP(cgroups) },
	{ "compensation_factor", SETTING_FACTOR, TOP(policy.compensation) },
	{ "default_memory", SETTING_SIZE, TOP(any_queue.default_memory), .least = MIB },
	{ "default_project", SETTING_TEXT, TOP(default_project) },
	{ "default_queue", SETTING_TEXT, TOP(any_queue.name) },
	{ "default_walltime", SETTING_DURATION, TOP(any_queue.default_walltime) },
	{ "demote_to", SETTING_TEXT, IN(draft, demote_to) },
	{ "dialect", SETTING_TEXT, IN(draft, dialect) },
	{ "fair_share", SETTING_TEXT, IN(draft, fair_share) },
	{ "front_end_points", SETTING_POINTS, TOP(policy.charging.front_end_rate),
	  .most = RATE_LIMIT },
	{ "gaussian_cores", SETTING_NUMBER, TOP(gaussian.cores), .least = 1, .most = CORE_LIMIT },
	{ "gaussian_linda", SETTING_SWITCH, TOP(gaussian.allows_linda) },
	{ "gaussian_memory_per_core", SETTING_SIZE, TOP(gaussian.memory_per_core), .least = MIB },
	{ "gaussian_memory_percent", SETTING_NUMBER, TOP(gaussian.memory_percent), .least = 1,
	  .most = 100 },
	{ "gaussian_scratch_dir", SETTING_PATH, TOP(gaussian.scratch_folder) },
	{ "gaussian_walltime", SETTING_DURATION, TOP(gaussian.walltime), .least = 1 },
	{ "half_life", SETTING_DURATION, TOP(policy.half_life) },
	{ "health_interval", SETTING_DURATION, TOP(health_interval), .least = 1 },
	{ "hook_timeout", SETTING_DURATION, TOP(hook_timeout), .least = 1 },
	{ "keep_completed", SETTING_DURATION, TOP(keep_completed) },
	{ "keep_history", SETTING_DURATION, TOP(keep_history) },
	{ "keep_reservations", SETTING_SWITCH, TOP(policy.ordering.keep_reservations) },
	{ "kill_delay", SETTING_DURATION, TOP(kill_delay) },
	{ "login_shell", SETTING_SWITCH, TOP(login_shell) },
	{ "long_percent", SETTING_NUMBER, IN(draft, long_percent), .most = 100 },
	{ "long_walltime", SETTING_DURATION, TOP(policy.charging.long_walltime) },
	{ "mail_domain", SETTING_TEXT, TOP(mail_domain) },
	{ "mail_from", SETTING_TEXT, TOP(mail_from) },
	{ "managers", SETTING_PEOPLE, TOP(managers) },
	{ "max_walltime", SETTING_DURATION, TOP(any_queue.max_walltime) },
	{ "notify_delay", SETTING_DURATION, TOP(notify_delay) },
	{ "out_of_points", SETTING_TEXT, IN(draft, out_of_points) },
	{ "overdue_after", SETTING_DURATION, TOP(policy.ordering.overdue_after) },
	{ "points_per_core", SETTING_POINTS, TOP(policy.charging.rates.per_core),
	  .most = RATE_LIMIT },
	{ "points_per_gpu", SETTING_POINTS, TOP(policy.charging.rates.per_gpu),
	  .most = RATE_LIMIT },
	{ "policy", SETTING_TEXT, IN(draft, policy) },
	{ "queue_depth", SETTING_LIMIT, TOP(policy.ordering.queue_depth), .least = 1,
	  .most = COUNT_LIMIT },
	{ "reservation_depth", SETTING_LIMIT, TOP(policy.ordering.reservation_depth),
	  .most = COUNT_LIMIT },
	{ "reservers", SETTING_PEOPLE, TOP(reservers) },
	{ "scratch_dir", SETTING_PATH, TOP(any_node.scratch_folder) },
	{ "sendmail", SETTING_PATH, TOP(sendmail) },
	{ "ssh_options", SETTING_WORDS, TOP(any_node.ssh_options) },
	{ "staging_timeout", SETTING_DURATION, TOP(staging_timeout), .least = 1 },
	{ "strict_resources", SETTING_SWITCH, TOP(strict_resources) },
	{ "usage", SETTING_TEXT, IN(draft, usage) },
	{ "walltime_until_maintenance", SETTING_SWITCH, TOP(walltime_until_maintenance) },
	{ "warn_percent", SETTING_NUMBER, TOP(policy.charging.warn_percent), .most = 100 },
	{ "weight_bypass", SETTING_REAL, WEIGHT(BYPASS) },
	{ "weight_fair_share", SETTING_REAL, WEIGHT(FAIR_SHARE) },
	{ "weight_overdue", SETTING_REAL, WEIGHT(OVERDUE) },
	{ "weight_qos", SETTING_REAL, WEIGHT(QOS) },
	{ "weight_queue", SETTING_REAL, WEIGHT(QUEUE) },
	{ "weight_size", SETTING_REAL, WEIGHT(SIZE) },
	{ "weight_slowdown", SETTING_REAL, WEIGHT(SLOWDOWN) },
	{ "weight_tickets", SETTING_REAL, WEIGHT(TICKETS) },
	{ "weight_usage", SETTING_REAL, WEIGHT(USAGE) },
	{ "weight_user_priority", SETTING_REAL, WEIGHT(USER_PRIORITY) },
	{ "weight_wait", SETTING_REAL, WEIGHT(WAIT) },
	{ "weight_xfactor", SETTING_REAL, WEIGHT(XFACTOR) },
	{ "xfactor_floor", SETTING_DURATION, TOP(policy.ordering.xfactor_floor), .least = 1 },
	{ 0 },
};

bool label_check(const char *what, const char *name, struct error *err)
{
	bool plain = *name && strlen(name) <= LABEL_LIMIT;

	for (const char *at = name; plain && *at;)
		plain = character_is_inert(utf8_next(&at));
	return plain || fail(err, ERROR_VALUE,
			     "the %s name \"%.80s\" must be 1 to %d bytes of printable text", what,
			     name, LABEL_LIMIT);
}

static bool finish(void *top, const char **blamed, struct error *err)
{
	struct draft *draft = top;
	struct config *config = &draft->config;
	const char *project = config->default_project;

	if (!finish_machine(draft, blamed, err))
		return false;
	*blamed = "default_project";
	if (*project && config->policy.projects.n &&
	    !holder_find(&config->policy.projects, project))
		return fail(err, ERROR_CONFIG, "default_project \"%.80s\" has no project section",
			    project);
	if (*project && !label_check("project", project, err))
		return false;

	if (!finish_policy(draft, blamed, err) || !finish_charging(draft, blamed, err))
		return false;
	*blamed = "mail_from";
	if (*config->mail_from && !letter_address_is_plain(config->mail_from))
		return fail(err, ERROR_CONFIG,
			    "mail_from \"%.80s\" must be a bare address, like \"hpc@example.org\"",
			    config->mail_from);
	*blamed = "mail_domain";
	if (*config->mail_domain && !host_name_is_valid(config->mail_domain))
		return fail(
			err, ERROR_CONFIG,
			"mail_domain \"%.80s\" must be what follows the @, like \"example.org\"",
			config->mail_domain);
	*blamed = "dialect";
	return !draft->dialect || dialect_parse("dialect", draft->dialect, &config->dialect, err);
}

static const struct section_kind section_kinds[] = {
	{ "node", node_settings, read_node },
	{ "queue", queue_settings, read_queue },
	{ "resource", resource_settings, read_resource },
	{ "class", class_settings, read_class },
	{ "jobtype", jobtype_settings, read_jobtype },
	{ "qos", qos_settings, read_qos },
	{ "project", project_settings, read_project },
	{ "user", user_settings, read_user },
	{ "limit", limit_settings, read_limit },
	{ "maintenance", maintenance_settings, read_maintenance },
	{ "gaussian", gaussian_settings, read_gaussian },
	{ 0 },
};

static const struct config defaults = {
	.any_queue = { .name = "", .enabled = true, .started = true, .is_charged = true },
	.any_node = {
		.name = LOCAL_NODE,
		.configured = { NOT_CONFIGURED, NOT_CONFIGURED, NOT_CONFIGURED },
		.address = "",
		.agent = "",
		.state_folder = "",
		.scratch_folder = "/tmp",
	},
	.policy = { .half_life = INT64_C(168) * 3600, .compensation = 5,
		    .charging = { .rates.per_core = NOT_CONFIGURED, .front_end_rate = POINT,
				  .warn_percent = 10 } },
	.default_project = "",
	.autostart = true,
	.login_shell = true,
	.kill_delay = 10,
	.health_interval = 300,
	.hook_timeout = 300,
	.staging_timeout = 3600,
	.cgroups = true,
	.sendmail = "/usr/sbin/sendmail",
	.mail_from = "",
	.mail_domain = "",
	.gaussian = GAUSSIAN_DEFAULTS,
	.notify_delay = 60,
	.keep_completed = 300,
};

bool config_read(struct arena *arena, const char *path, struct bytes *text, struct error *err)
{
	struct buf contents = { .arena = arena };
	bool ok = file_read(path, CONFIG_LIMIT, &contents);
	struct stat link;

	*text = buf_bytes(&contents);
	if (ok)
		return true;
	if (errno == ENOENT)
		return lstat(path, &link) != 0 || !S_ISLNK(link.st_mode) ||
		       fail(err, ERROR_CONFIG,
			    "%s is a link to a file that does not exist; mend or remove it", path);
	if (errno == EFBIG)
		return fail(err, ERROR_CONFIG, "%s is larger than the limit of 4mb", path);
	return fail(err, ERROR_CONFIG, "cannot read %s: %s", path, strerror(errno));
}

static bool parse_over(struct arena *arena, const char *path, struct bytes text,
		       struct ordering ordering, struct draft *draft, struct error *err)
{
	static const struct grammar grammar = { top_settings, section_kinds, finish };
	const char *blamed;

	*draft = (struct draft){
		.config = defaults, .arena = arena, .policy = "default", .long_percent = 50
	};
	draft->config.policy.ordering = ordering;
	bool ok = text.size ? settings_parse(arena, path, text, &grammar, draft, err) :
			      finish(draft, &blamed, err);
	return ok && arena_check(arena, err);
}

bool config_use_policy(struct config *config, const char *name, struct error *err)
{
	return ordering_named(name, policy_states_shares(&config->policy), &config->policy.ordering,
			      err);
}

/* The named policy gives the defaults of the other settings, so it may take a second reading. */
bool config_parse(struct arena *arena, const char *path, struct bytes text, struct config *config,
		  struct error *err)
{
	struct ordering ordering;
	struct draft draft;

	if (!ordering_named("default", false, &ordering, err) ||
	    !parse_over(arena, path, text, ordering, &draft, err))
		return false;
	if ((policy_states_shares(&draft.config.policy) || !text_is(draft.policy, "default")) &&
	    !(config_use_policy(&draft.config, draft.policy, err) &&
	      parse_over(arena, path, text, draft.config.policy.ordering, &draft, err)))
		return false;
	*config = draft.config;
	return true;
}

const struct node *config_node(const struct config *config, const char *name)
{
	list_each (node, &config->nodes)
		if (text_is(node->name, name))
			return node;
	return NULL;
}

const struct queue *config_queue(const struct config *config, const char *name)
{
	list_each (queue, &config->queues)
		if (text_is(queue->name, name))
			return queue;
	return config->queues.n ? NULL : &config->any_queue;
}

static bool lists_any(const struct text_list *members, const struct text_list *identities)
{
	list_each (identity, identities)
		if (text_listed(members, *identity))
			return true;
	return false;
}

const char *config_usual_project(const struct config *config, const struct text_list *identities)
{
	const struct holder *usual = holder_find(&config->policy.projects, config->default_project);

	if (usual && lists_any(&usual->members, identities))
		return usual->name;
	list_each (project, &config->policy.projects)
		if (lists_any(&project->members, identities))
			return project->name;
	return config->default_project;
}
