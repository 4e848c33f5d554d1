/* The sections of the configuration on classes of nodes, types of job, and points. */
#include "libcore/base/text.h"
#include "libcore/config/draft.h"
#include "libcore/model/site.h"

struct written_class {
	struct node_class class;
	struct text_list nodes;
	const char *charge;
};

struct written_jobtype {
	struct jobtype type;
	const char *class, *allocate;
	struct text_list nodes, borrows;
};

#define OF_TYPE(member, limit) IN(written_jobtype, type.member), .most = (limit)

const struct setting class_settings[] = {
	{ "charge", SETTING_TEXT, IN(written_class, charge) },
	{ "memory_per_core", SETTING_SIZE, IN(written_class, class.memory_per_core), .least = MIB },
	{ "nodes", SETTING_WORDS, IN(written_class, nodes) },
	{ "vnode_cores", SETTING_NUMBER, IN(written_class, class.vnode_cores), .least = 1,
	  .most = CORE_LIMIT },
	{ 0 },
};

const struct setting jobtype_settings[] = {
	{ "allocate", SETTING_TEXT, IN(written_jobtype, allocate) },
	{ "borrow_walltime", SETTING_DURATION, IN(written_jobtype, type.borrow_walltime),
	  .least = 1 },
	{ "borrows", SETTING_WORDS, IN(written_jobtype, borrows) },
	{ "class", SETTING_TEXT, IN(written_jobtype, class) },
	{ "max_cores", SETTING_NUMBER, OF_TYPE(max_cores, CORE_LIMIT), .least = 1 },
	{ "max_cores_per_gpu", SETTING_NUMBER, OF_TYPE(max_cores_per_gpu, CORE_LIMIT), .least = 1 },
	{ "max_gpus", SETTING_NUMBER, OF_TYPE(max_gpus, GPU_LIMIT), .least = 1 },
	{ "max_vnodes", SETTING_NUMBER, OF_TYPE(max_vnodes, CHUNK_LIMIT), .least = 1 },
	{ "min_cores", SETTING_NUMBER, OF_TYPE(min_cores, CORE_LIMIT) },
	{ "min_cores_per_gpu", SETTING_NUMBER, OF_TYPE(min_cores_per_gpu, CORE_LIMIT) },
	{ "min_gpus", SETTING_NUMBER, OF_TYPE(min_gpus, GPU_LIMIT) },
	{ "must_be_named", SETTING_SWITCH, IN(written_jobtype, type.must_be_named) },
	{ "nodes", SETTING_WORDS, IN(written_jobtype, nodes) },
	{ "points_per_core", SETTING_POINTS, OF_TYPE(rates.per_core, RATE_LIMIT) },
	{ "points_per_gpu", SETTING_POINTS, OF_TYPE(rates.per_gpu, RATE_LIMIT) },
	{ "points_per_vnode", SETTING_POINTS, OF_TYPE(rates.per_vnode, RATE_LIMIT) },
	{ 0 },
};

bool read_class(const struct section *section, const char *title, void *top, struct error *err)
{
	struct written_class written = { { title } };
	struct node_pointers nodes = { 0 };
	struct draft *draft = top;
	const char *blamed;

	if (!label_check("class", title, err) || !section_store(section, &written, err) ||
	    !draft_choose("charge", written.charge, "elapsed", "cpu", &written.class.by_cpu,
			  &blamed, err) ||
	    !draft_find_nodes(draft, arena_printf(draft->arena, "class %s", title), &written.nodes,
			      &nodes, err))
		return false;
	if (!nodes.n)
		return fail(err, ERROR_CONFIG,
			    "class %s has no nodes; list them like: nodes = {\"cn[01-16]\"}",
			    title);
	list_each (each, &nodes) {
		struct duty *duty = &(*each)->duty;

		if (duty->class && duty->class != title)
			return fail(err, ERROR_CONFIG,
				    "node %s is in classes %s and %s; keep it in one",
				    (*each)->name, duty->class, title);
		duty->class = title;
		duty->by_cpu = written.class.by_cpu;
	}
	list_add(draft->arena, &draft->classes, written.class);
	return true;
}

static const struct node_class *class_named(const struct draft *draft, const char *type,
					    const char *name, struct error *err)
{
	list_each (class, &draft->classes)
		if (text_is(class->name, name))
			return class;
	error_set(err, ERROR_CONFIG, "jobtype %s names class \"%.80s\", which has no class section",
		  type, name);
	return NULL;
}

static bool is_crossed(int64_t least, int64_t most)
{
	return most && least > most;
}

static bool check_jobtype(const struct written_jobtype *written, struct error *err)
{
	const struct jobtype *type = &written->type;
	const char *fault = NULL;

	if (type->by_vnode && !type->class.vnode_cores)
		fault = "is allocated by vnode, so it needs a class that sets vnode_cores";
	else if (!type->by_vnode && (type->max_vnodes || type->rates.per_vnode))
		fault = "counts vnodes, so it needs allocate = \"vnode\"";
	else if (is_crossed(type->min_cores, type->max_cores) ||
		 is_crossed(type->min_gpus, type->max_gpus) ||
		 is_crossed(type->min_cores_per_gpu, type->max_cores_per_gpu))
		fault = "has a minimum above its maximum; lower it";
	else if (!written->borrows.n != !type->borrow_walltime)
		fault = "needs both of borrows and borrow_walltime, or neither";
	else if (!jobtype_takes_gpus(type) &&
		 (type->min_cores_per_gpu || type->max_cores_per_gpu || type->rates.per_gpu))
		fault = "counts GPUs, and takes none; set min_gpus or max_gpus";
	return !fault || fail(err, ERROR_CONFIG, "jobtype %s %s", type->name, fault);
}

static bool serve_type(struct jobtype *type, uint64_t bit, struct node *node, struct error *err)
{
	struct amount size = node_capacity(node, (struct amount){ 0 },
					   (struct amount){ CORE_LIMIT, 0, GPU_LIMIT });

	if (type->class.name && node->duty.class != type->class.name)
		return fail(err, ERROR_CONFIG,
			    "jobtype %s names node %s, which is not in its class, %s", type->name,
			    node->name, type->class.name);
	node->duty.barred &= ~bit;
	type->largest.cores = MAX(type->largest.cores, size.cores);
	type->largest.gpus = MAX(type->largest.gpus, size.gpus);
	return true;
}

static bool assign_nodes(struct draft *draft, struct written_jobtype *written, uint64_t bit,
			 struct error *err)
{
	struct jobtype *type = &written->type;
	struct node_pointers nodes = { 0 };

	if (!draft_find_nodes(draft, arena_printf(draft->arena, "jobtype %s", type->name),
			      &written->nodes, &nodes, err))
		return false;
	list_each (node, &draft->config.nodes) {
		node->duty.barred |= bit;
		if (!written->nodes.n &&
		    (!type->class.name || node->duty.class == type->class.name))
			list_add(draft->arena, &nodes, node);
	}
	list_each (node, &nodes)
		if (!serve_type(type, bit, *node, err))
			return false;
	list_each (name, &written->borrows) {
		const struct node_class *lender = class_named(draft, type->name, *name, err);

		if (!lender)
			return false;
		list_each (node, &draft->config.nodes)
			node->duty.lent |=
				node->duty.class == lender->name ? node->duty.barred & bit : 0;
	}
	return true;
}

bool read_jobtype(const struct section *section, const char *title, void *top, struct error *err)
{
	struct draft *draft = top;
	struct jobtype_list *types = &draft->config.policy.charging.types;
	struct written_jobtype written = { { title } };
	const char *blamed;

	if (!text_only(title, LETTERS DIGITS "_-.") || !*title || strlen(title) > LABEL_LIMIT ||
	    jobtype_find(types, title))
		return fail(
			err, ERROR_CONFIG,
			"jobtype \"%.80s\" needs a name of its own, of letters, digits, _, - and .",
			title);
	if (types->n == JOBTYPE_LIMIT)
		return fail(err, ERROR_CONFIG, "there can be %d job types; join some",
			    JOBTYPE_LIMIT);
	if (!section_store(section, &written, err) ||
	    !draft_choose("allocate", written.allocate, "core", "vnode", &written.type.by_vnode,
			  &blamed, err))
		return false;
	if (written.class) {
		const struct node_class *class = class_named(draft, title, written.class, err);

		if (!class)
			return false;
		written.type.class = *class;
	}
	if (!check_jobtype(&written, err) ||
	    !assign_nodes(draft, &written, UINT64_C(1) << types->n, err))
		return false;
	list_add(draft->arena, types, written.type);
	return true;
}

/* Long jobs get the last of each run of like nodes, as other jobs fill the first ones first. */
static void cap_long_jobs(struct draft *draft)
{
	struct site_node_list nodes =
		site_nodes(draft->arena, &draft->config.nodes, &(struct node_record_list){ 0 });

	site_nodes_group(&nodes);
	for (size_t first = 0; first < nodes.n; first += nodes.at[first].alike + 1) {
		size_t barred =
			(nodes.at[first].alike + 1) * (size_t)(100 - draft->long_percent) / 100;

		for (size_t i = 0; i < barred; i++)
			draft->config.nodes.at[first + i].duty.bars_long_jobs = true;
	}
}

static bool finish_demotion(struct draft *draft, const char **blamed, struct error *err)
{
	struct policy *policy = &draft->config.policy;
	bool demotes = draft->demote_to != NULL;

	if (!draft_choose("out_of_points", draft->out_of_points, "remove", "demote", &demotes,
			  blamed, err))
		return false;
	if (!demotes)
		return true;
	const struct qos *qos = qos_find(&policy->qos, text_or(draft->demote_to, ""));
	*blamed = draft->demote_to ? "demote_to" : *blamed;
	policy->charging.demotion = qos ? qos->name : NULL;
	return qos || fail(err, ERROR_CONFIG,
			   "to demote jobs, demote_to must name a qos section, like: demote_to = "
			   "\"negbal\"");
}

bool finish_charging(struct draft *draft, const char **blamed, struct error *err)
{
	struct charging *charging = &draft->config.policy.charging;
	bool has_rate = charging->rates.per_core != NOT_CONFIGURED;

	*blamed = has_rate ? "points_per_core" : "points_per_gpu";
	if (charging->types.n && (has_rate || charging->rates.per_gpu))
		return fail(err, ERROR_CONFIG,
			    "%s is for a site with no job types; move it into the jobtype sections",
			    *blamed);
	charging->is_on |= charging->types.n || has_rate || charging->rates.per_gpu;
	charging->rates.per_core = has_rate ? charging->rates.per_core : POINT;
	if (charging->types.n > 1)
		list_each (node, &draft->config.nodes)
			node->duty.is_shared = charging->types.n - (size_t)__builtin_popcountll(
									   node->duty.barred) >
					       1;
	if (charging->long_walltime)
		cap_long_jobs(draft);
	return finish_demotion(draft, blamed, err);
}
