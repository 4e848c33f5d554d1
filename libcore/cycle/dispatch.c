#include "libcore/base/clock.h"
#include "libcore/base/text.h"
#include "libcore/cycle/launch.h"
#include "libcore/model/parts.h"
#include "spool/jobs.h"

/* Launches beyond this wait for the next orders. */
#define LAUNCH_BYTES_AT_ONCE ((size_t)(32 * MIB))

/* A sister is stopped by the head. Its own clock is for when the head cannot. */
#define SISTER_GRACE_S 300

struct parcel {
	struct link *link;
	struct orders orders;
	struct bytes summary; /* the orders without their launches */
};

struct dispatch {
	struct cycle *cycle;
	struct LIST_OF(struct parcel) parcels;
};

/* Its clock started before the script's: by its lead, or by its own prologue and the first node's
 * prologue and stage-in at most. */
static int64_t sister_walltime(const struct config *config, const struct job *job,
			       const struct part *sister)
{
	int64_t lead_s = job->parts.at->was_ready ?
				 sister->lead_ms / SECOND_MS :
				 2 * config->hook_timeout + config->staging_timeout;

	return job->resources.walltime ? job->resources.walltime + lead_s + SISTER_GRACE_S : 0;
}

static struct order order_for(const struct config *config, const struct job *job,
			      const struct part *part)
{
	struct control control = {
		.stop = job->state == JOB_STOPPING || job->state == JOB_RECALLED ||
			parts_are_ending(job),
		.suspended = job->state == JOB_SUSPENDED,
		.deletions = job->deletions,
		.walltime = job->resources.walltime,
		.cpu_time = job->resources.cpu_time,
	};

	if (part == job->parts.at) {
		/* mpirun passes signals on to the ranks; its daemons would die of them. */
		control.signal_count = job->signal_count;
		control.signals = job->signals;
		control.cpu_elsewhere_ms =
			control.cpu_time ? job->used.cpu_ms - part->used.cpu_ms : 0;
	} else {
		control.walltime = sister_walltime(config, job, part);
	}
	return (struct order){ .job = job->id, .attempt = job->attempt, .control = control };
}

static bool node_differs(const struct parcel *parcel)
{
	const struct link *link = parcel->link;

	list_each (order, &parcel->orders.list)
		if (!report_find(&link->report, order->job, order->attempt))
			return true;
	list_each (run, &link->report.runs)
		if (run->progress != PROGRESS_RUNNING &&
		    !orders_find(&parcel->orders, run->job, run->attempt))
			return true;
	return !link->serial || link->report.wants_orders ||
	       !bytes_equal(parcel->summary, buf_bytes(&link->last_orders));
}

static bool pack(struct txn *txn, struct dispatch *dispatch, struct link *link,
		 const struct job_ref_list *placed, struct error *err)
{
	struct parcel parcel = { .link = link,
				 .orders.health_interval =
					 dispatch->cycle->config.health_interval };
	struct LIST_OF(const struct job *) jobs = { 0 };
	struct buf summary = { .arena = txn->arena };
	size_t launch_bytes = 0;

	list_each (each, placed) {
		const struct job *job = *each;
		const struct part *part = part_on(job, link->name);

		if (part->stage == STAGE_ENDED)
			continue;
		struct order order = order_for(&dispatch->cycle->config, job, part);
		if (part == job->parts.at && !order.control.stop && parts_await_sisters(job))
			continue;
		list_add(txn->arena, &jobs, job);
		list_add(txn->arena, &parcel.orders.list, order);
	}
	codec_encode(&summary, &orders_schema, &parcel.orders);
	parcel.summary = buf_bytes(&summary);
	if (!arena_check(txn->arena, err))
		return false;
	if (!node_differs(&parcel))
		return true;

	for (size_t i = 0; i < jobs.n && launch_bytes < LAUNCH_BYTES_AT_ONCE; i++) {
		struct order *order = &parcel.orders.list.at[i];

		if (order->control.stop || report_find(&link->report, order->job, order->attempt))
			continue;
		if (!launch_encode(txn, dispatch->cycle, jobs.at[i],
				   part_on(jobs.at[i], link->name), &order->launch, err))
			return false;
		launch_bytes += order->launch.size;
	}
	parcel.orders.stamp = txn_commit_number(txn);
	list_add(txn->arena, &dispatch->parcels, parcel);
	return true;
}

static bool pack_all(struct txn *txn, void *context, struct error *err)
{
	struct dispatch *dispatch = context;
	struct job_list placed = { 0 };

	dispatch->parcels.n = 0;
	if (!jobs_placed(txn, &placed, err))
		return false;
	struct namemap by_node = jobs_by_node(txn->arena, &placed);
	/* One set of orders at a time, so that the latest report always shows what came of them. */
	list_each (link, &dispatch->cycle->links)
		if ((*link)->state == LINK_UP && !link_awaits_answer(*link) &&
		    !pack(txn, dispatch, *link, jobs_at_node(&by_node, (*link)->name), err))
			return false;
	return true;
}

bool cycle_dispatch(struct cycle *cycle, struct error *err)
{
	struct dispatch dispatch = { .cycle = cycle };

	if (!spool_read(cycle->spool, &cycle->scratch, pack_all, &dispatch, err))
		return false;
	list_each (parcel, &dispatch.parcels) {
		buf_truncate(&parcel->link->last_orders, 0);
		buf_add(&parcel->link->last_orders, parcel->summary.data, parcel->summary.size);
		link_send(parcel->link, &parcel->orders);
	}
	return true;
}
