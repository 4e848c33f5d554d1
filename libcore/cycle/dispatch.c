#include "libcore/base/process.h"
#include "libcore/base/text.h"
#include "libcore/cycle/cycle.h"
#include "libcore/dialect/pbs/launch.h"
#include "spool/jobs.h"
#include "spool/site.h"

/* Launches beyond this wait for the next orders. */
#define LAUNCH_BYTES_AT_ONCE ((size_t)(32 * MIB))

static dialect_launch_fn *const prepare_launch[DIALECT_COUNT] = {
	[DIALECT_PBS] = pbs_prepare_launch,
};

struct parcel {
	struct link *link;
	struct orders orders;
	struct bytes summary; /* the orders without their launches */
};

struct dispatch {
	struct cycle *cycle;
	struct LIST_OF(struct parcel) parcels;
};

static void add_resources(struct arena *arena, const struct job *job, struct launch *launch)
{
	list_each (slot, &job->slots) {
		if (!text_is(slot->node, job->slots.at->node))
			continue;
		list_each (core, &slot->cores)
			list_add(arena, &launch->cores, *core);
		list_each (gpu, &slot->gpus)
			list_add(arena, &launch->gpus, *gpu);
		launch->memory += slot->memory;
	}
}

static bool encode_launch(struct txn *txn, const struct cycle *cycle, const struct job *job,
			  struct bytes *encoded, struct error *err)
{
	struct arena *arena = txn->arena;
	const struct node *node = config_node(&cycle->config, job->slots.at->node);
	struct launch launch = { .kill_delay = cycle->config.kill_delay };
	struct buf out = { .arena = arena };
	struct node_record record;
	struct job_detail detail;
	const char *noise;

	if (!detail_load(txn, job->id.number, &detail, err) ||
	    !script_load(txn, job->id.number, &launch.script, err) ||
	    !node_record_load(txn, job->slots.at->node, &record, err) ||
	    !random_hex(arena, 32, &noise, err))
		return false;
	node = node ? node : &record.settings;
	launch.program = detail.program;
	launch.shell = detail.shell;
	launch.umask = detail.umask;
	launch.read_profile = cycle->config.login_shell && !detail.program.n;
	launch.scratch_folder = node->scratch_folder;
	launch.node_cores = node_capacity(node, record.detected, record.detected).cores;
	launch.gpus_configured = node->configured.gpus != NOT_CONFIGURED;
	add_resources(arena, job, &launch);
	prepare_launch[detail.dialect](
		arena, &(struct job_view){ job, &detail, spool_identity(txn->spool)->server },
		noise, &launch);
	if (!variable_get(&launch.variables, "TICKQ_HOME"))
		variable_set(arena, &launch.variables, "TICKQ_HOME", cycle->instance->home);
	if (!node_is_local(node))
		variable_set(arena, &launch.variables, HEAD_VARIABLE, process_host(arena));
	codec_encode(&out, &launch_schema, &launch);
	*encoded = buf_bytes(&out);
	return true;
}

static struct order order_for(const struct job *job)
{
	struct control control = {
		.stop = job->state == JOB_STOPPING || job->state == JOB_RECALLED,
		.suspended = job->state == JOB_SUSPENDED,
		.walltime = job->resources.walltime,
		.cpu_time = job->resources.cpu_time,
		.signal_count = job->signal_count,
		.signals = job->signals,
	};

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
	return !link->serial || !bytes_equal(parcel->summary, buf_bytes(&link->last_orders));
}

static bool pack(struct txn *txn, struct dispatch *dispatch, struct link *link,
		 const struct job_list *placed, struct error *err)
{
	struct parcel parcel = { .link = link };
	struct LIST_OF(const struct job *) jobs = { 0 };
	struct buf summary = { .arena = txn->arena };
	size_t launch_bytes = 0;

	list_each (job, placed) {
		if (text_is(job->slots.at->node, link->name)) {
			list_add(txn->arena, &jobs, job);
			list_add(txn->arena, &parcel.orders.list, order_for(job));
		}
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
		if (!encode_launch(txn, dispatch->cycle, jobs.at[i], &order->launch, err))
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
	/* One set of orders at a time, so that the latest report always shows what came of them. */
	list_each (link, &dispatch->cycle->links)
		if ((*link)->state == LINK_UP && !link_awaits_answer(*link) &&
		    !pack(txn, dispatch, *link, &placed, err))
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
