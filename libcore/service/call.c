#include "libcore/service/call.h"

#include "libcore/base/clock.h"
#include "libcore/base/process.h"
#include "libcore/base/text.h"
#include "libcore/node/hardware.h"
#include "spool/jobs.h"
#include "spool/ledger.h"
#include "spool/site.h"
#include "spool/world.h"

#include <strings.h>

void call_add_failure(struct call *call, const char *subject, const struct error *cause)
{
	struct arena *arena = call->arena;

	list_add(arena, &call->reply.failures,
		 (struct failure){ cause->kind, arena_printf(arena, "%s", subject),
				   arena_printf(arena, "%s", cause->where),
				   arena_printf(arena, "%s", cause->text) });
}

void call_add_unknown(struct call *call, enum error_kind kind, const char *name)
{
	struct error cause = { kind };

	if (!*name)
		error_set(&cause, kind, "\"\" is empty; is a shell variable not set?");
	call_add_failure(call, name, &cause);
}

bool call_check_time(const struct call *call, struct error *err)
{
	return !call->deadline || clock_boot_ms() < call->deadline ||
	       fail(err, ERROR_SYSTEM,
		    "this would keep others waiting for over %d seconds, so nothing was changed; "
		    "name fewer jobs at a time",
		    WRITE_PATIENCE_S);
}

struct tour {
	struct txn *txn;
	struct call *call;
	visitor_fn *visit;
	/* A request that changes jobs keeps none of them, so their memory is used again. */
	struct arena *lasting, whole_memory, task_memory;
};

static bool find_job(struct tour *tour, struct job_id id, struct job *job, bool *found,
		     struct error *err)
{
	struct arena *memory = id.index == NO_INDEX ? &tour->whole_memory : &tour->task_memory;

	if (!arena_check(memory, err))
		return false;
	arena_reuse(memory);
	tour->txn->arena = tour->call->writes ? memory : tour->lasting;
	return call_check_time(tour->call, err) && job_find(tour->txn, id, job, found, err);
}

static bool visit_job(struct tour *tour, struct job *job, struct error *err)
{
	if (tour->visit(tour->txn, tour->call, job, err))
		return true;
	if (err->kind == ERROR_SYSTEM || tour->call->is_half_done)
		return false;
	call_add_failure(tour->call, job_label(tour->txn->arena, job, tour->call->reply.server),
			 err);
	return true;
}

/* Each task costs a look at all the ranges of its array, during which others may be waiting. */
static bool afford(struct call *call, const struct job *whole, struct error *err)
{
	call->ranges_seen += (int64_t)(whole->array.all.n + whole->array.untouched.n);
	return call->ranges_seen <= RANGE_WORK_LIMIT ||
	       fail(err, ERROR_USAGE,
		    "array %" PRId64 " is in too many separate ranges to name so many of its tasks "
		    "at once (tasks times ranges may be %d); name fewer, or the whole array",
		    whole->id.number, RANGE_WORK_LIMIT);
}

static bool visit_reference(struct tour *tour, const struct job_reference *reference,
			    struct error *err)
{
	struct call *call = tour->call;
	struct job whole, task;
	bool found, any = false;

	if (!find_job(tour, (struct job_id){ reference->number, NO_INDEX }, &whole, &found, err))
		return false;
	if (found && reference->first == NO_INDEX &&
	    (job_is_array(&whole) || !reference->has_brackets))
		return visit_job(tour, &whole, err);

	int64_t index = found ? indices_after(&whole.array.all, reference->first - 1) : NO_INDEX;
	for (; index != NO_INDEX && index <= reference->last;
	     index = indices_after(&whole.array.all, index)) {
		any = true;
		if (!afford(call, &whole, err) ||
		    !find_job(tour, (struct job_id){ reference->number, index }, &task, &found,
			      err) ||
		    (found && !visit_job(tour, &task, err)))
			return false;
	}
	/* To find that a task does not exist has cost as much. */
	if (!any && found && !(call_check_time(call, err) && afford(call, &whole, err)))
		return false;
	if (!any)
		call_add_unknown(
			call, ERROR_UNKNOWN_JOB,
			job_id_format(tour->lasting,
				      (struct job_id){ reference->number, reference->first },
				      reference->has_brackets, call->reply.server));
	return true;
}

static bool visit_names(struct tour *tour, struct error *err)
{
	struct call *call = tour->call;
	int64_t named = 0;

	list_each (name, &call->request.names) {
		struct job_reference reference;

		if (!job_reference_parse(tour->lasting, *name, &reference) ||
		    !job_reference_is_for(&reference, call->reply.server)) {
			call_add_unknown(call, ERROR_UNKNOWN_JOB, *name);
			continue;
		}
		named += reference.last - reference.first + 1;
		if (named > SELECTION_LIMIT)
			return fail(err, ERROR_USAGE,
				    "that names more than %d jobs and tasks; name a whole array, "
				    "like %" PRId64 "[]",
				    SELECTION_LIMIT, reference.number);
		if (!visit_reference(tour, &reference, err))
			return false;
	}
	return arena_check(&tour->whole_memory, err) && arena_check(&tour->task_memory, err);
}

bool call_visit_named(struct txn *txn, struct call *call, visitor_fn *visit, struct error *err)
{
	struct tour tour = { txn, call, visit, txn->arena };

	call->ranges_seen = 0;
	bool ok = visit_names(&tour, err);
	txn->arena = tour.lasting;
	arena_free(&tour.whole_memory);
	arena_free(&tour.task_memory);
	return ok;
}

static int by_name(const void *a, const void *b)
{
	return strcmp(((const struct node_record *)a)->settings.name,
		      ((const struct node_record *)b)->settings.name);
}

/* The larger figure wins: a command run inside a job sees only that job's cores and GPUs. */
bool call_node_records(struct txn *txn, const struct call *call, struct node_record_list *records,
		       struct error *err)
{
	const struct node *local = config_node(&call->config, LOCAL_NODE);

	if (!node_records_load(txn, records, err))
		return false;
	/* What the gate can see of this host is its caller's affair. */
	if (!local || !node_is_local(local) || call->instance->kind == INSTANCE_SHARED)
		return true;
	if (!node_record_find(records, LOCAL_NODE)) {
		list_add(
			txn->arena, records,
			(struct node_record){ .settings = *local, .memory_id = "", .trouble = "" });
		list_sort(records, by_name);
	}
	list_each (record, records) {
		if (!text_is(record->settings.name, LOCAL_NODE))
			continue;
		struct amount now = hardware_detect(txn->arena), *known = &record->detected;
		*known = (struct amount){ MAX(known->cores, now.cores),
					  MAX(known->memory, now.memory),
					  MAX(known->gpus, now.gpus) };
	}
	return true;
}

bool call_world(struct txn *txn, const struct call *call, struct world *world, struct error *err)
{
	struct node_record_list records;

	if (!world_load(txn, world, err) || !call_node_records(txn, call, &records, err))
		return false;
	world->maintenance = call->config.maintenance;
	world->nodes = site_nodes(txn->arena, &call->config.nodes, &records);
	list_each (node, &world->nodes)
		if (node->presence == NODE_EXPECTED && node->capacity.cores < CORE_LIMIT)
			node->presence = NODE_READY;
	return true;
}

bool call_foresee(struct txn *txn, const struct world *world, struct situation *situation,
		  struct error *err)
{
	return situation_assess(situation, txn->arena, world, txn->policy,
				&(struct plan_request){ txn->now, .explain = true }, err);
}

bool call_project_funds(struct txn *txn, const char *project, struct funds *funds,
			struct error *err)
{
	struct books books = { txn->policy, .now_ms = txn->now_ms, .reported_only = true };

	if (holder_find(&txn->policy->projects, project) &&
	    !balances_load(txn, project, &books.balances, err))
		return false;
	*funds = funds_of(&books, project, "");
	if (!funds->is_limited)
		return true;
	if (!jobs_placed(txn, &books.jobs, err))
		return false;
	*funds = funds_of(&books, project, "");
	return true;
}

/* A site with no projects goes by the user's Unix group. */
static bool is_in_own_project(const struct call *call, const struct job *job)
{
	return call->projects.n ? text_listed(&call->projects, job->project) :
				  text_is(job->group, call->group);
}

bool call_wants_job(const struct call *call, const struct job *job)
{
	const struct request *request = &call->request;
	bool is_own = text_is(job->owner, call->caller);

	return (!request->users.n || text_listed(&request->users, job->owner)) &&
	       (!request->projects.n || text_listed(&request->projects, job->project)) &&
	       (!request->own || is_own) &&
	       (!request->own_projects || is_own || is_in_own_project(call, job));
}

const char *call_node_name(struct arena *arena, const struct call *call, const char *name)
{
	bool is_alias = *name && !config_node(&call->config, name) &&
			config_node(&call->config, LOCAL_NODE) &&
			strcasecmp(name, process_host(arena)) == 0;

	return is_alias ? LOCAL_NODE : name;
}

const struct queue *call_queue(struct arena *arena, const struct call *call, const char *name,
			       struct error *err)
{
	const struct queue *queue = config_queue(&call->config, name);
	struct buf names = { .arena = arena };

	if (queue)
		return queue;
	list_each (known, &call->config.queues)
		buf_join(&names, ", ", known->name);
	error_set(err, ERROR_UNKNOWN_QUEUE, "there is no queue \"%.80s\"; the queues are %s", name,
		  buf_text(&names));
	return NULL;
}
