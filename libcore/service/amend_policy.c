/* What the scheduling policy asks of a job that is being submitted or altered. */
#include "libcore/base/text.h"
#include "libcore/base/units.h"
#include "libcore/model/explain.h"
#include "libcore/model/notices.h"
#include "libcore/policy/misfit.h"
#include "libcore/policy/quota.h"
#include "libcore/service/access.h"
#include "libcore/service/amend.h"
#include "spool/catalog.h"
#include "spool/favours.h"
#include "spool/jobs.h"
#include "spool/ledger.h"

bool amend_reservation(struct txn *txn, const struct call *call, struct job *job, struct error *err)
{
	const struct queue *configured =
		call->config.queues.n ? config_queue(&call->config, job->queue) : NULL;
	struct reservation_list all;

	job->reservation = 0;
	if (configured || !reservation_number(job->queue))
		return true;
	if (!reservations_load(txn, &all, err))
		return false;
	const struct reservation *reservation = reservation_find(&all, job->queue);
	if (!reservation || reservation->end <= txn->now)
		return fail(err, ERROR_UNKNOWN_QUEUE,
			    "there is no reservation %.80s, or it has ended; pbs_rstat lists them",
			    job->queue);
	job->queue = reservation_label(txn->arena, reservation->number);
	job->reservation = reservation->number;
	return call->is_manager || access_admits(call, &reservation->users) ||
	       fail(err, ERROR_DENIED, "reservation %s is only for %.500s", job->queue,
		    text_join(txn->arena, &reservation->users, ", "));
}

bool amend_qos(const struct call *call, const char *name, struct job *job, struct error *err)
{
	const struct qos *qos = qos_find(&call->config.policy.qos, name);
	struct buf names = { .arena = call->arena };

	list_each (each, &call->config.policy.qos)
		buf_join(&names, ", ", each->name);
	if (!qos)
		return fail(err, ERROR_VALUE, "there is no qos \"%.80s\"; there %s %s", name,
			    call->config.policy.qos.n == 1 ? "is" : "are", buf_text(&names));
	job->qos = qos->name;
	return call->is_manager || access_admits(call, &qos->users) ||
	       fail(err, ERROR_DENIED, "qos %s is only for %.500s", name,
		    text_join(call->arena, &qos->users, ", "));
}

bool amend_note_qos(const struct call *call, const struct job *job, struct job_detail *detail,
		    struct error *err)
{
	struct census census;

	if (!text_given(job->qos))
		return true;
	const struct party *party = census_open(&census, call->arena, &call->config.policy) ?
					    survey_party(&census, job) :
					    NULL;
	if (!party)
		return out_of_memory(err);
	if (party->leaf->qos && !text_is(party->qos->name, job->qos))
		notice_add(call->arena, &detail->notices,
			   "qos %s has no effect while project %s has qos %s", job->qos,
			   job->project, party->qos->name);
	return true;
}

static bool limits_submissions(const struct party *party)
{
	for (size_t i = 0; i < party->quota_count; i++)
		if (party->quotas[i]->limits.submitted != NO_LIMIT)
			return true;
	return false;
}

static const struct party *party_of(struct census *census, const struct headcount *of)
{
	return census_party(census,
			    &(struct party_names){ { of->owner, of->group, of->project, of->queue },
						   "",
						   of->jobtype });
}

static bool check_limits(struct txn *txn, const struct call *call, const struct job *job,
			 int64_t cores, struct error *err)
{
	struct headcount_list others = { 0 };
	struct balance_list balances;
	struct census census;
	struct job stored;
	bool is_altered = false;

	if (!balances_load(txn, job->project, &balances, err) ||
	    (job->state != JOB_NEW && !job_find(txn, job->id, &stored, &is_altered, err)))
		return false;
	const struct party *own =
		survey_census(&census, txn->arena, &call->config.policy, &balances) ?
			survey_party(&census, job) :
			NULL;
	if (!own)
		return out_of_memory(err);
	const struct party *former = is_altered ? survey_party(&census, &stored) : NULL;
	if (limits_submissions(own) && !catalog_headcounts(txn, &others, err))
		return false;
	list_each (other, &others)
		BEST_EFFORT(party_of(&census, other));
	struct tally *tallies = arena_alloc(txn->arena, census.quotas.n, sizeof *tallies);
	if (!tallies || txn->arena->exhausted)
		return out_of_memory(err);
	list_each (other, &others)
		quota_count_submitted(tallies, party_of(&census, other), other->count);
	return quota_admit(tallies, own, former, cores, resources_total(&job->resources).gpus,
			   headcount_of(job).count, err);
}

/*
 * Only a window that closes every node counts. A job that is submitted during one begins after it.
 */
static bool check_next_window(struct txn *txn, const struct closure_list *windows,
			      const struct job *job, struct error *err)
{
	int64_t start = MAX(txn->now, job->not_before), walltime = job->resources.walltime;
	const struct closure *next;

	do {
		next = NULL;
		list_each (window, windows)
			if (window->is_total && window->end > start &&
			    (!next || window->start < next->start))
				next = window;
	} while (next && next->start <= start && (start = next->end));
	return !next || (walltime && start + walltime <= next->start) ||
	       fail(err, ERROR_TOO_LARGE,
		    "a walltime may reach up to maintenance %s, at %s, so ask for at most %s; or "
		    "have it start afterwards, with -a %s",
		    next->name, format_time(txn->arena, DATE_LAYOUT, next->start),
		    format_duration(txn->arena, (next->start - start) / 60 * 60),
		    format_time(txn->arena, "%Y%m%d%H%M.%S", next->end));
}

static bool check_maintenance(struct txn *txn, const struct call *call, const struct job *job,
			      struct error *err)
{
	struct snapshot windows = { .nodes = site_nodes(txn->arena, &call->config.nodes,
							&(struct node_record_list){ 0 }) };
	int64_t walltime = job->resources.walltime;

	survey_maintenance(txn->arena, &call->config.maintenance, txn->now, &windows);
	if (call->config.walltime_until_maintenance &&
	    !check_next_window(txn, &windows.closures, job, err))
		return false;
	return !windows.longest_run || (walltime && walltime <= windows.longest_run) ||
	       fail(err, ERROR_TOO_LARGE,
		    "%s, and there are at most %s between weekly maintenances; ask for no more "
		    "with -l walltime",
		    walltime ? arena_printf(txn->arena, "it asks for a walltime of %s",
					    format_duration(txn->arena, walltime)) :
			       "it has no walltime",
		    format_duration(txn->arena, windows.longest_run));
}

static bool check_whole_nodes(struct txn *txn, const struct call *call, const struct job *job,
			      const struct reservation *reservation, struct error *err)
{
	struct node_record_list records;

	if (!call_node_records(txn, call, &records, err))
		return false;
	struct site_node_list nodes = site_nodes(txn->arena, &call->config.nodes, &records);
	list_each (lodging, &reservation->lodgings)
		list_each (node, &nodes)
			if (text_is(node->name, lodging->node) &&
			    lodging->amount.cores >= node->capacity.cores)
				return true;
	return fail(err, ERROR_TOO_LARGE,
		    "it wants nodes to itself, and reservation %s holds no whole node; leave out "
		    "place=excl",
		    job->queue);
}

static bool check_reservation(struct txn *txn, const struct call *call, const struct job *job,
			      struct error *err)
{
	struct site_node_list nodes = { 0 };
	struct reservation_list all;
	int64_t held;

	if (!reservations_load(txn, &all, err))
		return false;
	const struct reservation *reservation = reservation_find(&all, job->queue);
	if (!reservation)
		return true;
	if (job->not_before >= reservation->end)
		return fail(
			err, ERROR_TOO_LARGE,
			"it is to start after reservation %s ends, at %s; give -a an earlier time",
			job->queue, format_time(txn->arena, DATE_LAYOUT, reservation->end));
	int64_t left = reservation->end - MAX(MAX(reservation->start, txn->now), job->not_before);
	if (job->resources.walltime > left)
		return fail(err, ERROR_TOO_LARGE,
			    "it asks for a walltime of %s, and reservation %s has %s%s; with none, "
			    "it may run to the end",
			    format_duration(txn->arena, job->resources.walltime), job->queue,
			    format_duration(txn->arena, MAX(left, 0)),
			    job->not_before > MAX(reservation->start, txn->now) ?
				    " after the time of -a" :
				    "");
	if (job->resources.exclusive && !check_whole_nodes(txn, call, job, reservation, err))
		return false;
	list_each (lodging, &reservation->lodgings) {
		const struct node *node = config_node(&call->config, lodging->node);

		if (node)
			list_add(txn->arena, &nodes,
				 (struct site_node){ node->name, lodging->amount,
						     .properties = node->properties });
	}
	return place_check(txn->arena, &nodes, &(struct credentials){ job->queue }, &job->resources,
			   &held, err) ||
	       fail(err, err->kind, "in reservation %s, %s", job->queue, err->text);
}

bool amend_check_policy(struct txn *txn, const struct call *call, const struct job *job,
			int64_t cores, struct error *err)
{
	if (call->config.policy.limits.n && !check_limits(txn, call, job, cores, err))
		return false;
	if (job->reservation)
		return check_reservation(txn, call, job, err);
	return !call->config.maintenance.n || check_maintenance(txn, call, job, err);
}
