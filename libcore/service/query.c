/* The requests that only look, beside a listing: reasons, events and queues. */
#include "libcore/base/process.h"
#include "libcore/base/text.h"
#include "libcore/service/access.h"
#include "libcore/service/listing.h"
#include "spool/jobs.h"
#include "spool/papers.h"
#include "spool/site.h"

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
		if (!listing_check_queue(txn, call, *queue, err))
			return false;
	if (!call_world(txn, call, &world, err))
		return false;
	list_each (job, &world.jobs)
		any_waits = any_waits || (listing_wants(call, job) && job_startable(job, txn->now));
	if (any_waits && !refresh_reasons(txn, &world, err))
		return false;
	list_each (job, &world.jobs)
		if (listing_wants(call, job))
			list_add(txn->arena, &call->reply.jobs, *job);
	return listing_finish(txn, call, err);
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
	struct loan_list recent = { 0 };

	call->reply.house = house_of(txn->arena, &call->config);
	call->request.history = call->request.details = false;
	if (!jobs_live(txn, EVERY_JOB, &call->reply.jobs, err) ||
	    !listing_borrow_finished(txn, call, &recent, err) ||
	    !listing_add_loans(txn, call, &recent, err) || !listing_finish(txn, call, err))
		return false;
	list_each (name, &call->request.queues) {
		if (!**name)
			call_add_unknown(call, ERROR_UNKNOWN_QUEUE, *name);
		else if (call_queue(txn->arena, call, *name, err))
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
