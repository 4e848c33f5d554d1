#include "libcore/sim/machine.h"

#include "libcore/base/text.h"
#include "libcore/base/units.h"
#include "libcore/policy/typing.h"

static bool list_nodes(struct machine *machine, int64_t procs, struct error *err)
{
	const struct config *config = machine->config;

	if (procs > CORE_LIMIT)
		return fail(err, ERROR_SYSTEM,
			    "a flat pool can have %d processors, and not %" PRId64
			    "; give fewer with --procs",
			    CORE_LIMIT, procs);
	if (procs)
		list_add(machine->arena, &machine->whole,
			 (struct site_node){ "pool", { procs, SIZE_LIMIT, GPU_LIMIT } });
	else
		machine->whole =
			site_nodes(machine->arena, &config->nodes, &(struct node_record_list){ 0 });
	size_t longest = 0, run = 0;
	list_each (node, &machine->whole) {
		if (!procs && node->capacity.cores >= CORE_LIMIT)
			return fail(err, ERROR_SYSTEM,
				    "the configuration does not say how many cores node %s has; "
				    "set cores, or give --procs",
				    node->name);
		node->presence = NODE_READY;
		machine->cores += node->capacity.cores;
		run = node > machine->whole.at && node[-1].capacity.cores == node->capacity.cores ?
			      run + 1 :
			      1;
		if (run > longest)
			machine->usual_node = node->capacity.cores;
		longest = MAX(longest, run);
		list_add(machine->arena, &machine->nodes, *node);
	}
	site_nodes_group(&machine->whole);
	site_nodes_group(&machine->nodes);
	return true;
}

static bool add_outage(struct machine *machine, const struct outage *outage, int64_t began,
		       struct error *err)
{
	const struct site_node_list *nodes = &machine->whole;
	struct closure closure = { "of the trace", began + outage->start, began + outage->end,
				   .is_total = !outage->count && !outage->nodes.n };

	if (machine->is_flat && outage->count)
		list_add(machine->arena, &closure.holdings,
			 (struct holding){ 0, 1, { MIN(outage->count, machine->cores) } });
	for (size_t i = 0; !machine->is_flat && !closure.is_total && i < nodes->n; i++)
		if ((int64_t)(nodes->n - i) <= outage->count ||
		    text_listed(&outage->nodes, nodes->at[i].name))
			list_add(machine->arena, &closure.holdings,
				 (struct holding){ i, 1, nodes->at[i].capacity });
	if (closure.holdings.n < outage->nodes.n)
		return fail(err, ERROR_SYSTEM,
			    "the outage on line %d names a node that the site does not have; on a "
			    "flat pool, give a number of processors",
			    outage->line);
	if (outage->is_failure)
		list_add(machine->arena, &machine->failures, closure);
	else
		list_add(machine->arena, &machine->announced, closure);
	return true;
}

bool machine_open(struct machine *machine, struct arena *arena, const struct config *config,
		  const struct trace *trace, int64_t procs, int64_t began, struct error *err)
{
	*machine = (struct machine){ arena, config, .is_flat = procs || config->nodes_are_implied,
				     .changes = 1 };
	if (machine->is_flat && !procs && !trace->procs)
		return fail(
			err, ERROR_SYSTEM,
			"the log has no MaxProcs line; give the number of processors with --procs");
	if (!list_nodes(machine, machine->is_flat && !procs ? trace->procs : procs, err))
		return false;
	list_each (outage, &trace->outages)
		if (!add_outage(machine, outage, began, err))
			return false;
	return arena_check(arena, err);
}

/* As users write it: whole nodes of the usual size, and one chunk for the rest. */
static const struct resources *spread(struct machine *machine, int64_t cores)
{
	struct resources *resources = arena_alloc(machine->arena, 1, sizeof *resources);
	int64_t each = machine->usual_node;

	if (resources && cores >= each)
		list_add(machine->arena, &resources->chunks,
			 (struct chunk){ cores / each, { each }, .host = "" });
	if (resources && cores % each)
		list_add(machine->arena, &resources->chunks,
			 (struct chunk){ 1, { cores % each }, .host = "" });
	return resources;
}

/*
 * As its user would have had to, a job that fits no type asks for the nearest that is no smaller.
 */
static bool give_type(struct machine *machine, const struct queue *queue, struct shape *shape)
{
	const struct charging *charging = &machine->config->policy.charging;
	const struct typing typing = { "", queue->is_exempt, .no_fewer = true };
	struct arena *arena = machine->arena;
	struct resources *typed;
	struct chunk nearest;
	struct error ignored;

	shape->bill = (struct bill){ "", .rates = charging->is_on ? charging->rates :
								    (struct rates){ 0 } };
	if (!charging->types.n || machine->is_flat)
		return true;
	if (!(typed = arena_alloc(arena, 1, sizeof *typed)))
		return false;
	*typed = *shape->resources;
	typed->chunks = (struct chunk_list){ 0 };
	const struct jobtype *type =
		typing_choose(arena, &charging->types, &typing, shape->resources, &ignored);
	if (type)
		list_each (chunk, &shape->resources->chunks)
			list_add(arena, &typed->chunks, *chunk);
	else if ((type = typing_nearest(arena, &charging->types, &typing, shape->resources,
					&nearest)))
		list_add(arena, &typed->chunks, nearest);
	else
		return false;
	typing_apply(type, typed, &shape->bill);
	shape->resources = typed;
	return true;
}

/* The same for walltimes that are welcome on the same nodes. */
static uint64_t length_class(const struct charging *charging, int64_t walltime)
{
	uint64_t class = 0;

	list_each (type, &charging->types)
		class += walltime && walltime <= type->borrow_walltime ? 2 : 0;
	return class + (walltime && walltime <= charging->long_walltime);
}

static struct shape *shape_of(struct machine *machine, const struct trace_job *job,
			      const struct queue *queue, const char *name, int64_t walltime)
{
	const struct charging *charging = &machine->config->policy.charging;
	bool own = job->shape && !machine->is_flat;
	char key[LABEL_LIMIT + 48];

	BEST_EFFORT(snprintf(key, sizeof key, "%" PRId64 " %" PRIu64 " %s", job->cores,
			     length_class(charging, walltime), name));
	struct shape *shape = own ? NULL : namemap_get(&machine->shapes, key);
	if (shape || !(shape = arena_alloc(machine->arena, 1, sizeof *shape)))
		return shape;
	*shape = (struct shape){ own ? job->shape : spread(machine, job->cores) };
	if (!shape->resources)
		return NULL;
	if (!own)
		namemap_put(machine->arena, &machine->shapes,
			    arena_printf(machine->arena, "%s", key), shape);
	if (!give_type(machine, queue, shape))
		return shape;
	shape->credentials = credentials_for(charging, name, shape->bill.jobtype, walltime);
	if (!queue->is_charged)
		shape->bill.rates = (struct rates){ 0 };

	struct arena scratch = { 0 };
	struct placer placer = { &scratch, &machine->whole };
	shape->total = resources_total(shape->resources);
	shape->can_fit = place_on_empty(&placer, &shape->credentials, shape->resources, NODE_READY);
	if (shape->can_fit) {
		struct holding_list holdings = place_holdings(&placer);

		shape->bill.cores = shape->cores_held = holdings_cores(&holdings);
	}
	machine->arena->exhausted |= scratch.exhausted;
	arena_free(&scratch);
	return shape;
}

static struct shape *admit_to(struct machine *machine, const struct trace_job *job,
			      const struct queue *queue, const char *name, int64_t *walltime,
			      const char **reason)
{
	*walltime = job->walltime;
	if (!*walltime)
		*walltime = queue->default_walltime ? queue->default_walltime : queue->max_walltime;
	if (!queue->enabled || !queue->started)
		*reason = "its queue is disabled or stopped";
	else if (queue->max_walltime && *walltime > queue->max_walltime)
		*reason = "longer than its queue allows";
	else if (queue->most.cores && job->cores > queue->most.cores)
		*reason = "wider than its queue allows";
	else
		*reason = NULL;
	struct shape *shape = *reason ? NULL : shape_of(machine, job, queue, name, *walltime);
	if (shape && shape->can_fit)
		return shape;
	if (!*reason)
		*reason = shape && !shape->credentials.queue ?
				  "larger than any job type" :
				  "does not fit on the nodes of its queue";
	return NULL;
}

struct shape *machine_admit(struct machine *machine, const struct trace_job *job, int64_t *walltime,
			    const char **reason)
{
	const struct config *config = machine->config;
	const struct queue *own = config_queue(config, job->queue);

	*reason = "wider than the machine";
	if (job->cores > machine->cores)
		return NULL;
	if (own)
		return admit_to(machine, job, own,
				config->queues.n || *job->queue ? job->queue : own->name, walltime,
				reason);
	const struct queue *usual = config_queue(config, config->any_queue.name);
	struct shape *shape = admit_to(machine, job, usual, usual->name, walltime, reason);
	const char *other;
	for (size_t i = 0; !shape && i < config->queues.n; i++)
		shape = admit_to(machine, job, &config->queues.at[i], config->queues.at[i].name,
				 walltime, &other);
	return shape;
}

const struct wait *machine_obstacle(struct machine *machine, struct shape *shape)
{
	static const struct wait away = { WAIT_NODE_AWAY, .subject = "of the trace" };

	if (machine->failures.n && shape->judged != machine->changes) {
		struct arena scratch = { 0 };
		struct placer placer = { &scratch, &machine->nodes };

		shape->obstacle =
			place_on_empty(&placer, &shape->credentials, shape->resources, NODE_READY) ?
				NULL :
				&away;
		shape->judged = machine->changes;
		machine->arena->exhausted |= scratch.exhausted;
		arena_free(&scratch);
	}
	return shape->obstacle;
}

/* Takes from the nodes the cores that the closures under way take. */
static void close_cores(const struct closure_list *closures, int64_t now,
			struct site_node_list *nodes)
{
	list_each (closure, closures) {
		if (closure->start > now || closure->end <= now)
			continue;
		for (size_t i = 0; closure->is_total && i < nodes->n; i++)
			nodes->at[i].capacity.cores = 0;
		holdings_each (node, holding, &closure->holdings)
			nodes->at[node].capacity.cores -=
				MIN(holding->amount.cores, nodes->at[node].capacity.cores);
	}
}

void machine_break(struct machine *machine, int64_t now)
{
	memcpy(machine->nodes.at, machine->whole.at, machine->whole.n * sizeof *machine->whole.at);
	close_cores(&machine->failures, now, &machine->nodes);
	list_each (node, &machine->nodes)
		node->presence = node->capacity.cores ? NODE_READY : NODE_DOWN;
	site_nodes_group(&machine->nodes);
	machine->changes++;
}

static int64_t next_edge(const struct closure_list *closures, int64_t after, int64_t edge)
{
	list_each (closure, closures)
		edge = MIN(edge, closure->start > after ? closure->start :
				 closure->end > after	? closure->end :
							  edge);
	return edge;
}

double machine_downtime(const struct machine *machine, int64_t from, int64_t to)
{
	struct arena scratch = { 0 };
	double lost = 0;

	for (int64_t now = from, next; now < to; now = next, arena_reuse(&scratch)) {
		struct snapshot windows = { .nodes = machine->whole };
		struct site_node_list nodes = { 0 };

		survey_maintenance(&scratch, &machine->config->maintenance, now, &windows);
		next = next_edge(&windows.closures, now,
				 next_edge(&machine->announced, now,
					   next_edge(&machine->failures, now, to)));
		list_each (node, &machine->whole)
			list_add(&scratch, &nodes, *node);
		if (scratch.exhausted || !nodes.at)
			break;
		close_cores(&windows.closures, now, &nodes);
		close_cores(&machine->announced, now, &nodes);
		close_cores(&machine->failures, now, &nodes);
		lost += (double)machine->cores * (double)(next - now);
		list_each (node, &nodes)
			lost -= (double)node->capacity.cores * (double)(next - now);
	}
	machine->arena->exhausted |= scratch.exhausted;
	arena_free(&scratch);
	return lost;
}
