/* The request for what is free and what waits, with where the caller stands. */
#include "libcore/base/text.h"
#include "libcore/base/units.h"
#include "libcore/service/access.h"

static struct node_use unused_node(const struct site_node *node)
{
	static const enum usability by_presence[] = {
		[NODE_READY] = USABLE_NOW,	 [NODE_EXPECTED] = USABLE_UNKNOWN,
		[NODE_DOWN] = USABLE_DOWN,	 [NODE_UNFIT] = USABLE_DOWN,
		[NODE_OFFLINE] = USABLE_OFFLINE,
	};
	struct amount size = node->capacity;

	/* The policy takes what is not known to be ample. */
	size = (struct amount){ size.cores < CORE_LIMIT ? size.cores : 0,
				size.memory < SIZE_LIMIT ? size.memory : 0,
				size.gpus < GPU_LIMIT ? size.gpus : 0 };
	return (struct node_use){ node->name, node->duty.class, by_presence[node->presence], size,
				  .free = size };
}

static void count_running(const struct snapshot *snapshot, struct node_use *nodes,
			  const struct running **last_counted)
{
	list_each (job, &snapshot->running) {
		holdings_each (node, holding, &job->holdings) {
			if (!job->reservation)
				nodes[node].free =
					amount_plus(nodes[node].free, holding->amount, -1);
			nodes[node].jobs += last_counted[node] != job;
			last_counted[node] = job;
		}
	}
}

static void close_node(struct node_use *node)
{
	if (node->usability == USABLE_NOW)
		node->usability = USABLE_CLOSED;
}

static void apply_closure(const struct closure *closure, const struct node_use_list *nodes)
{
	list_each (node, nodes)
		if (closure->is_total)
			close_node(node);
	holdings_each (node, holding, &closure->holdings) {
		if (closure->is_reservation)
			nodes->at[node].free =
				amount_plus(nodes->at[node].free, holding->amount, -1);
		else
			close_node(&nodes->at[node]);
	}
}

static bool add_nodes(struct call *call, const struct snapshot *snapshot, struct error *err)
{
	struct node_use_list *nodes = &call->reply.summary.nodes;
	const struct running **last_counted =
		arena_alloc(call->arena, snapshot->nodes.n, sizeof(const struct running *));

	list_each (node, &snapshot->nodes)
		list_add(call->arena, nodes, unused_node(node));
	if (!arena_check(call->arena, err))
		return false;
	count_running(snapshot, nodes->at, last_counted);
	list_each (closure, &snapshot->closures)
		if (closure->start <= call->reply.now)
			apply_closure(closure, nodes);
	list_each (node, nodes)
		node->free = node->usability != USABLE_NOW ?
				     (struct amount){ 0 } :
				     (struct amount){ MAX(node->free.cores, 0),
						      MAX(node->free.memory, 0),
						      MAX(node->free.gpus, 0) };
	return true;
}

static void count_free(const struct call *call, const struct world *world,
		       const struct jobtype *type, struct supply *supply)
{
	const struct credentials credentials =
		credentials_for(&call->config.policy.charging, supply->queue, supply->jobtype,
				supply->length == LENGTH_LONG ? 0 : 1);
	int64_t unit = type->by_vnode ? MAX(type->class.vnode_cores, 1) : 1;
	bool takes_gpus = !*type->name || jobtype_takes_gpus(type);

	for (size_t i = 0; i < world->nodes.n; i++) {
		const struct node_use *node = &call->reply.summary.nodes.at[i];

		if (node_welcome(&world->nodes.at[i], &credentials) <= WELCOME_LENT)
			continue;
		supply->idle_nodes += node->free.cores && node->free.cores == node->capacity.cores;
		supply->free_cores += node->free.cores / unit * unit;
		supply->free_gpus += takes_gpus ? node->free.gpus : 0;
		supply->has_gpus |= takes_gpus && node->capacity.gpus;
	}
}

static bool is_supplied(const struct call *call, const struct supply *supply, const struct job *job)
{
	const struct config *config = &call->config;
	/* Where no queues are configured, all names stand for the one that there is. */
	bool any_name = !config->queues.n && !call->request.queues.n && !job->reservation;

	if ((!any_name && !text_is(job->queue, supply->queue)) ||
	    (*supply->jobtype && !text_is(job->bill.jobtype, supply->jobtype)))
		return false;
	return supply->length == LENGTH_ANY ||
	       credentials_for(&config->policy.charging, job->queue, "", job->resources.walltime)
			       .is_long == (supply->length == LENGTH_LONG);
}

static void add_supply(struct call *call, const struct world *world, const char *queue,
		       const struct jobtype *type, enum length length)
{
	struct supply supply = { queue, type->name, length, type->must_be_named };

	count_free(call, world, type, &supply);
	list_each (job, &world->jobs) {
		if (job_is_placed(job) || job->holds || job_awaited(job) ||
		    !is_supplied(call, &supply, job))
			continue;
		int64_t tasks = job_unstarted(job);
		struct amount each = resources_total(&job->resources);
		supply.waiting_jobs += tasks;
		supply.wanted_cores =
			add_capped(supply.wanted_cores, multiply_capped(each.cores, tasks));
		supply.wanted_gpus =
			add_capped(supply.wanted_gpus, multiply_capped(each.gpus, tasks));
	}
	list_add(call->arena, &call->reply.summary.supplies, supply);
}

static void add_queue(struct call *call, const struct world *world, const char *queue)
{
	static const struct jobtype untyped = { .name = "" };
	const struct charging *charging = &call->config.policy.charging;
	bool is_split = credentials_for(charging, queue, "", 0).is_long;

	for (enum length length = 0; length < LENGTH_COUNT; length++) {
		if (is_split == (length == LENGTH_ANY))
			continue;
		if (!charging->types.n)
			add_supply(call, world, queue, &untyped, length);
		list_each (type, &charging->types)
			if (!type->must_be_named)
				add_supply(call, world, queue, type, length);
	}
	list_each (type, &charging->types)
		if (type->must_be_named)
			add_supply(call, world, queue, type, LENGTH_ANY);
}

static void keep_nodes_of(struct call *call, const struct world *world, const char *queue)
{
	struct node_use_list *nodes = &call->reply.summary.nodes;

	nodes->n = 0;
	for (size_t i = 0; i < world->nodes.n; i++)
		if (node_welcome(&world->nodes.at[i], &(struct credentials){ queue }) !=
		    WELCOME_NONE)
			nodes->at[nodes->n++] = nodes->at[i];
}

bool handle_summary(struct txn *txn, struct call *call, struct error *err)
{
	const struct config *config = &call->config;
	const struct text_list *named = &call->request.queues;
	struct survey survey;
	struct world world;

	if (named->n > 1)
		return fail(err, ERROR_USAGE, "name one queue, or none");
	if ((named->n && !call_queue(txn->arena, call, named->at[0], err)) ||
	    !handle_standing(txn, call, err) || !call_world(txn, call, &world, err) ||
	    !survey_take(&survey, txn->arena, &world, &config->policy, txn->now, err) ||
	    !add_nodes(call, &survey.snapshot, err))
		return false;
	const char *queue_name = named->n ? named->at[0] : config->any_queue.name;
	call->reply.summary.only_queue = config->queues.n > 1 ? "" : queue_name;
	call->reply.summary.long_walltime = config->policy.charging.long_walltime;
	if (named->n || !config->queues.n)
		add_queue(call, &world, queue_name);
	list_each (queue, &config->queues)
		if (!named->n && access_admits(call, &queue->users))
			add_queue(call, &world, queue->name);
	if (named->n)
		keep_nodes_of(call, &world, named->at[0]);
	return true;
}
