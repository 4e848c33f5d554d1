/* The requests that only look: jobs, events and queues. */
#include "libcore/base/namemap.h"
#include "libcore/base/process.h"
#include "libcore/base/text.h"
#include "libcore/base/units.h"
#include "libcore/service/access.h"
#include "libcore/service/call.h"
#include "spool/jobs.h"
#include "spool/site.h"

static int by_id(const void *a, const void *b)
{
	return job_id_compare(((const struct job *)a)->id, ((const struct job *)b)->id);
}

static bool add_tasks(struct txn *txn, int64_t number, bool live_only, struct job_list *jobs,
		      struct error *err)
{
	struct job_list family = { 0 };

	if (!jobs_live(txn, number, &family, err) ||
	    (!live_only && !jobs_finished(txn, number, &family, err)))
		return false;
	list_sort(&family, by_id);
	list_each (task, &family)
		if (job_is_task(task))
			list_add(txn->arena, jobs, *task);
	return true;
}

static bool add_job(struct txn *txn, struct call *call, const struct job *job, struct error *err)
{
	list_add(txn->arena, &call->reply.jobs, *job);
	return !call->request.tasks || !job_is_array(job) ||
	       add_tasks(txn, job->id.number, call->request.live_tasks_only, &call->reply.jobs,
			 err);
}

/* A finished task stays in view for as long as its array does. */
static bool list_named(struct txn *txn, struct call *call, struct job *job, struct error *err)
{
	struct job whole = *job;
	bool found;

	if (job_is_task(job) &&
	    !job_find(txn, (struct job_id){ job->id.number, NO_INDEX }, &whole, &found, err))
		return false;
	if (whole.state == JOB_FINISHED && !call->request.history && !call->request.recent)
		return fail(err, ERROR_JOB_FINISHED, "it has finished");
	return !call_wants_job(call, job) || add_job(txn, call, job, err);
}

static bool check_queue(struct txn *txn, const struct call *call, const char *name,
			struct error *err)
{
	return text_is(name, "default") || reservation_number(name) ||
	       call_queue(txn->arena, call, name, err);
}

static bool is_wanted(const struct call *call, const struct job *job)
{
	const struct text_list *queues = &call->request.queues;

	return (!queues->n || text_listed(queues, job->queue) ||
		(text_listed(queues, "default") &&
		 text_is(job->queue, call->config.any_queue.name))) &&
	       call_wants_job(call, job);
}

static bool add_recent(struct txn *txn, const struct call *call, struct job_list *jobs,
		       struct error *err)
{
	return !call->request.recent || call->request.history || !call->config.keep_completed ||
	       jobs_ended_since(txn, txn->now - call->config.keep_completed, jobs, err);
}

static bool list_all(struct txn *txn, struct call *call, struct error *err)
{
	const struct request *request = &call->request;
	struct job_list all = { 0 };

	list_each (queue, &request->queues)
		if (!check_queue(txn, call, *queue, err))
			call_add_failure(call, "", err);
	if (!jobs_live(txn, EVERY_JOB, &all, err) ||
	    (request->history && !jobs_finished(txn, EVERY_JOB, &all, err)) ||
	    !add_recent(txn, call, &all, err))
		return false;
	if (request->history || request->recent)
		list_sort(&all, by_id);
	if (!list_reserve(txn->arena, &call->reply.jobs, all.n))
		return out_of_memory(err);
	list_each (job, &all)
		if (!job_is_task(job) && is_wanted(call, job) && !add_job(txn, call, job, err))
			return false;
	return true;
}

static bool add_details(struct txn *txn, struct call *call, struct error *err)
{
	int64_t previous = 0;

	list_each (job, &call->reply.jobs) {
		struct job_detail detail;

		if (job->id.number == previous)
			continue;
		previous = job->id.number;
		if (!detail_load(txn, job->id.number, &detail, err))
			return false;
		access_censor(call, job, &detail);
		list_add(txn->arena, &call->reply.details, detail);
	}
	return true;
}

/* Operands may overlap. If they do, each job is given once, in the order of ids. */
static void drop_repeats(struct arena *arena, const struct request *request, struct job_list *jobs)
{
	struct job_list sorted = { 0 };
	size_t kept = 0;

	if (request->names.n + MIN(request->queues.n, 1) < 2 ||
	    !list_reserve(arena, &sorted, jobs->n))
		return;
	list_each (job, jobs)
		list_add(arena, &sorted, *job);
	list_sort(&sorted, by_id);
	list_each (job, &sorted)
		if (!kept || by_id(job, &sorted.at[kept - 1]) != 0)
			sorted.at[kept++] = *job;
	sorted.n = kept;
	if (kept < jobs->n || request->tasks)
		*jobs = sorted;
}

/* A job may have thousands, and only a full listing shows more than the one that it waits for. */
static void trim_dependencies(struct job_list *jobs)
{
	list_each (job, jobs) {
		const struct dependency *awaited = job_awaited(job);

		if (awaited)
			job->dependencies.at += awaited - job->dependencies.at;
		job->dependencies.room = job->dependencies.n = awaited != NULL;
	}
}

static int by_succession(const void *left, const void *right)
{
	const struct succession *a = left, *b = right;

	return a->job != b->job ? COMPARE(a->job, b->job) : COMPARE(a->successor, b->successor);
}

static bool add_successions(struct txn *txn, struct reply *reply, struct error *err)
{
	struct job_list all = { 0 };
	struct namemap listed = { 0 };

	if (!jobs_live(txn, EVERY_JOB, &all, err))
		return false;
	list_each (job, &reply->jobs)
		if (!job_is_task(job))
			namemap_put(txn->arena, &listed, format_integer(txn->arena, job->id.number),
				    job);
	list_each (job, &all)
		list_each (dependency, &job->dependencies)
			if (!job_is_task(job) && !dependency->met &&
			    namemap_get(&listed, format_integer(txn->arena, dependency->on.number)))
				list_add(txn->arena, &reply->successions,
					 (struct succession){ dependency->on.number, job->id.number,
							      dependency->kind == AFTER_TASK });
	list_sort(&reply->successions, by_succession);
	return true;
}

bool handle_list(struct txn *txn, struct call *call, struct error *err)
{
	const struct request *request = &call->request;

	if (!call_visit_named(txn, call, list_named, err) ||
	    ((!request->names.n || request->queues.n) && !list_all(txn, call, err)))
		return false;
	drop_repeats(txn->arena, request, &call->reply.jobs);
	if (request->successions && call->reply.jobs.n && !add_successions(txn, &call->reply, err))
		return false;
	if (!request->details)
		trim_dependencies(&call->reply.jobs);
	return !request->details || add_details(txn, call, err);
}

/* A job that would start is left with no reason, unless sched knows that its node is silent. */
static bool refresh_reasons(struct txn *txn, const struct world *world, struct error *err)
{
	struct situation situation;

	if (!call_foresee(txn, world, &situation, err))
		return false;
	for (size_t i = 0; i < world->jobs.n; i++) {
		struct job *job = &world->jobs.at[i];

		if (situation.aftermath[i].is_waiting ||
		    (!job_is_placed(job) && job->wait.cause != WAIT_NODE_AWAY))
			job->wait = situation.aftermath[i].wait;
	}
	return true;
}

bool handle_live(struct txn *txn, struct call *call, struct error *err)
{
	struct world world;
	bool any_waits = false;

	list_each (queue, &call->request.queues)
		if (!check_queue(txn, call, *queue, err))
			return false;
	if (!call_world(txn, call, &world, err))
		return false;
	list_each (job, &world.jobs)
		any_waits = any_waits || (is_wanted(call, job) && job_startable(job, txn->now));
	if (any_waits && !refresh_reasons(txn, &world, err))
		return false;
	list_each (job, &world.jobs)
		if (is_wanted(call, job))
			list_add(txn->arena, &call->reply.jobs, *job);
	trim_dependencies(&call->reply.jobs);
	return !call->request.details || add_details(txn, call, err);
}

bool handle_await(struct txn *txn, struct call *call, struct error *err)
{
	struct node_record record;

	if (!handle_list(txn, call, err))
		return false;
	const struct job *job = call->reply.jobs.at;
	if (!call->reply.jobs.n || !job->interactive || !job->parts.n ||
	    job->state != JOB_RUNNING || job->parts.at->stage != STAGE_READY ||
	    !text_is(job->owner, call->caller))
		return true;
	if (!node_record_load(txn, job->parts.at->node, &record, err))
		return false;
	call->reply.door =
		door_of(txn->arena, job, &record, process_host(txn->arena),
			instance_user_ssh_options(txn->arena, call->instance, &record.settings));
	return true;
}

static bool trace_named(struct txn *txn, struct call *call, struct job *job, struct error *err)
{
	list_add(txn->arena, &call->reply.jobs, *job);
	return events_of(txn, job->id, &call->reply.events, err);
}

bool handle_trace(struct txn *txn, struct call *call, struct error *err)
{
	return call_visit_named(txn, call, trace_named, err);
}

static void add_queue(struct call *call, const char *name)
{
	const struct queue *known = config_queue(&call->config, name);
	struct queue queue = known ? *known : (struct queue){ .started = true };

	list_each (listed, &call->reply.queues)
		if (text_is(listed->name, name))
			return;
	queue.name = name;
	list_add(call->arena, &call->reply.queues, queue);
}

static struct house house_of(struct arena *arena, const struct config *config)
{
	const struct policy *policy = &config->policy;
	const struct {
		const char *kind;
		size_t count;
	} sections[] = { { "project", policy->projects.n },
			 { "user", policy->users.n },
			 { "qos", policy->qos.n },
			 { "jobtype", policy->charging.types.n },
			 { "maintenance", config->maintenance.n } };
	struct house house = {
		.has_queues = config->queues.n > 0,
		.default_walltime = config->any_queue.default_walltime,
		.default_memory = config->any_queue.default_memory,
		.max_walltime = config->any_queue.max_walltime,
		.default_project = config->default_project,
		.mail_from = config->mail_from,
		.mail_domain = config->mail_domain,
		.managers = config->managers,
		.reservers = config->reservers,
		.kill_delay = config->kill_delay,
		.notify_delay = config->notify_delay,
		.keep_history = config->keep_history,
		.limits = policy->limits,
		.counted = policy->counted,
		.backfill = policy->ordering.backfill,
		.reservation_depth = policy->ordering.reservation_depth,
	};

	for (size_t i = 0; i < COUNT_OF(sections); i++)
		if (sections[i].count)
			list_add(arena, &house.other_sections, sections[i].kind);
	return house;
}

bool handle_queues(struct txn *txn, struct call *call, struct error *err)
{
	call->reply.house = house_of(txn->arena, &call->config);
	if (!jobs_live(txn, EVERY_JOB, &call->reply.jobs, err) ||
	    !add_recent(txn, call, &call->reply.jobs, err))
		return false;
	trim_dependencies(&call->reply.jobs);
	list_each (name, &call->request.queues) {
		if (call_queue(txn->arena, call, *name, err))
			add_queue(call, *name);
		else
			call_add_failure(call, "", err);
	}
	if (call->request.queues.n)
		return true;
	add_queue(call, call->config.any_queue.name);
	list_each (queue, &call->config.queues)
		add_queue(call, queue->name);
	list_each (job, &call->reply.jobs)
		add_queue(call, job->queue);
	return true;
}
