/* The sections on what the site has: nodes, queues and counted resources. */
#include "libcore/base/hostrange.h"
#include "libcore/base/text.h"
#include "libcore/base/units.h"
#include "libcore/config/draft.h"

const struct setting node_settings[] = {
	{ "address", SETTING_TEXT, IN(node, address) },
	{ "agent", SETTING_PATH, IN(node, agent) },
	{ "cores", SETTING_NUMBER, IN(node, configured.cores), .least = 1, .most = CORE_LIMIT },
	{ "gpus", SETTING_NUMBER, IN(node, configured.gpus), .most = GPU_LIMIT },
	{ "memory", SETTING_SIZE, IN(node, configured.memory), .least = MIB },
	{ "properties", SETTING_WORDS, IN(node, properties) },
	{ "scratch_dir", SETTING_PATH, IN(node, scratch_folder) },
	{ "ssh_options", SETTING_WORDS, IN(node, ssh_options) },
	{ "state_dir", SETTING_PATH, IN(node, state_folder) },
	{ 0 },
};

const struct setting queue_settings[] = {
	{ "charged", SETTING_SWITCH, IN(queue, is_charged) },
	{ "default_memory", SETTING_SIZE, IN(queue, default_memory), .least = MIB },
	{ "default_walltime", SETTING_DURATION, IN(queue, default_walltime) },
	{ "enabled", SETTING_SWITCH, IN(queue, enabled) },
	{ "exclusive", SETTING_SWITCH, IN(queue, is_exclusive) },
	{ "exempt", SETTING_SWITCH, IN(queue, is_exempt) },
	{ "max_cores", SETTING_NUMBER, IN(queue, most.cores), .least = 1, .most = CORE_LIMIT },
	{ "max_gpus", SETTING_NUMBER, IN(queue, most.gpus), .least = 1, .most = GPU_LIMIT },
	{ "max_memory", SETTING_SIZE, IN(queue, most.memory), .least = MIB },
	{ "max_walltime", SETTING_DURATION, IN(queue, max_walltime) },
	{ "nodes", SETTING_WORDS, IN(queue, nodes) },
	{ "priority", SETTING_NUMBER, IN(queue, priority), .least = -PRIORITY_LIMIT,
	  .most = PRIORITY_LIMIT },
	{ "started", SETTING_SWITCH, IN(queue, started) },
	{ "users", SETTING_PEOPLE, IN(queue, users) },
	{ 0 },
};

const struct setting resource_settings[] = {
	{ "count", SETTING_NUMBER, IN(counted, count), .most = COUNT_LIMIT },
	{ 0 },
};

static bool add_node(struct draft *draft, struct node node, struct error *err)
{
	if (namemap_get(&draft->hosts_seen, node.name))
		return fail(err, ERROR_CONFIG, "node %s is defined twice; keep one", node.name);
	namemap_put(draft->arena, &draft->hosts_seen, node.name, draft);
	list_add(draft->arena, &draft->config.nodes, node);
	return true;
}

/* The names that -l reads by itself would never reach a property or a counted resource. */
static bool check_resource_name(struct arena *arena, const char *written, struct error *err)
{
	const char *name = arena_text(arena, written, strcspn(written, "="));

	if (!text_only(name, LETTERS DIGITS "_-.") || strlen(written) > LABEL_LIMIT ||
	    strpbrk(written, BLANKS ":+,;"))
		return fail(
			err, ERROR_CONFIG,
			"\"%.80s\" cannot be asked for with -l; use letters, digits, _, - and .",
			written);
	return !resource_is_built_in(name) ||
	       fail(err, ERROR_CONFIG, "%s already has a meaning in -l; choose another name", name);
}

bool read_node(const struct section *section, const char *title, void *top, struct error *err)
{
	struct draft *draft = top;
	struct node node = draft->config.any_node;
	size_t first = draft->host_names.n;

	/* ssh takes the first value that it is given, so the node's own options go first. */
	node.ssh_options = (struct text_list){ 0 };
	if (!section_store(section, &node, err) ||
	    !hostrange_expand(draft->arena, title, &draft->host_names, err))
		return false;
	list_each (option, &draft->config.any_node.ssh_options)
		list_add(draft->arena, &node.ssh_options, *option);
	list_each (property, &node.properties)
		if (!check_resource_name(draft->arena, *property, err))
			return false;
	if (*node.address == '-')
		return fail(
			err, ERROR_CONFIG,
			"the address of node %s starts with a dash; options belong in ssh_options",
			title);
	for (size_t i = first; i < draft->host_names.n; i++) {
		node.name = draft->host_names.at[i];
		if (!add_node(draft, node, err))
			return false;
	}
	return true;
}

static bool check_walltimes(struct arena *arena, const struct queue *queue, struct error *err)
{
	if (!queue->max_walltime || queue->default_walltime <= queue->max_walltime)
		return true;
	return fail(err, ERROR_CONFIG,
		    "default_walltime %s is longer than max_walltime %s; shorten it",
		    format_duration(arena, queue->default_walltime),
		    format_duration(arena, queue->max_walltime));
}

static void ensure_a_node(struct draft *draft)
{
	if (draft->config.nodes.n)
		return;
	list_add(draft->arena, &draft->config.nodes, draft->config.any_node);
	draft->config.nodes_are_implied = true;
}

bool draft_find_nodes(struct draft *draft, const char *user, const struct text_list *ranges,
		      struct node_pointers *nodes, struct error *err)
{
	struct text_list names = { 0 };

	ensure_a_node(draft);
	if (ranges->n && !draft->nodes.count)
		list_each (node, &draft->config.nodes)
			namemap_put(draft->arena, &draft->nodes, node->name, node);
	list_each (range, ranges)
		if (!hostrange_expand(draft->arena, *range, &names, err))
			return false;
	list_each (name, &names) {
		struct node *node = namemap_get(&draft->nodes, *name);

		if (!node)
			return arena_check(draft->arena, err) &&
			       fail(err, ERROR_CONFIG,
				    "%s names node %s, which has no node section", user, *name);
		list_add(draft->arena, nodes, node);
	}
	return true;
}

bool draft_name_nodes(struct draft *draft, const char *user, const struct text_list *ranges,
		      struct text_list *names, struct error *err)
{
	struct node_pointers nodes = { 0 };

	if (!draft_find_nodes(draft, user, ranges, &nodes, err))
		return false;
	list_each (node, &nodes)
		list_add(draft->arena, names, (*node)->name);
	return true;
}

static bool confine_queue(struct draft *draft, const struct queue *queue, struct error *err)
{
	struct node_list *all = &draft->config.nodes;
	struct node_pointers nodes = { 0 };

	if (!draft_find_nodes(draft, arena_printf(draft->arena, "queue %s", queue->name),
			      &queue->nodes, &nodes, err))
		return false;
	if (!nodes.n)
		return !queue->is_exclusive ||
		       fail(err, ERROR_CONFIG, "queue %s is exclusive, so it must list its nodes",
			    queue->name);
	bool *is_named = arena_alloc(draft->arena, all->n, sizeof *is_named);
	if (!is_named)
		return out_of_memory(err);
	list_each (each, &nodes) {
		struct duty *duty = &(*each)->duty;

		if (queue->is_exclusive && duty->owner && duty->owner != queue->name)
			return fail(err, ERROR_CONFIG,
				    "queues %s and %s both want node %s to themselves; take it "
				    "from one",
				    duty->owner, queue->name, (*each)->name);
		duty->owner = queue->is_exclusive ? queue->name : duty->owner;
		is_named[*each - all->at] = true;
	}
	list_each (node, all)
		if (!is_named[node - all->at])
			list_add(draft->arena, &node->barred_queues, queue->name);
	return true;
}

bool read_resource(const struct section *section, const char *title, void *top, struct error *err)
{
	struct draft *draft = top;
	struct counted resource = { title, NOT_CONFIGURED };

	if (!check_resource_name(draft->arena, title, err) ||
	    !section_store(section, &resource, err))
		return false;
	if (resource.count == NOT_CONFIGURED || strchr(title, '='))
		return fail(err, ERROR_CONFIG,
			    "say how many there are, like: resource \"matlab\" { count = 4 }");
	list_add(draft->arena, &draft->config.policy.counted, resource);
	return true;
}

bool read_queue(const struct section *section, const char *title, void *top, struct error *err)
{
	struct draft *draft = top;
	struct queue queue = draft->config.any_queue;

	queue.name = title;
	queue.default_walltime = NOT_CONFIGURED;
	if (!label_check("queue", title, err) || !section_store(section, &queue, err))
		return false;
	if (queue.default_walltime == NOT_CONFIGURED)
		queue.default_walltime = MIN(draft->config.any_queue.default_walltime,
					     queue.max_walltime ? queue.max_walltime : INT64_MAX);
	if (!check_walltimes(draft->arena, &queue, err) || !confine_queue(draft, &queue, err))
		return false;
	list_add(draft->arena, &draft->config.queues, queue);
	if (queue.priority)
		list_add(draft->arena, &draft->config.policy.queue_ranks,
			 (struct queue_rank){ title, queue.priority });
	if (queue.is_exempt)
		list_add(draft->arena, &draft->config.policy.charging.exempt_queues, title);
	if (!queue.started)
		list_add(draft->arena, &draft->config.policy.stopped_queues, title);
	return true;
}

bool finish_machine(struct draft *draft, const char **blamed, struct error *err)
{
	struct config *config = &draft->config;

	ensure_a_node(draft);
	if (!*config->any_queue.name)
		config->any_queue.name = config->queues.n ? config->queues.at[0].name : "workq";

	*blamed = "default_walltime";
	if (!check_walltimes(draft->arena, &config->any_queue, err))
		return false;
	*blamed = "default_queue";
	if (!config_queue(config, config->any_queue.name))
		return fail(err, ERROR_CONFIG, "default_queue \"%.80s\" has no queue section",
			    config->any_queue.name);
	return label_check("queue", config->any_queue.name, err);
}
