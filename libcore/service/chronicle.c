/* The request for a period of history, for a report. */
#include "libcore/base/text.h"
#include "libcore/base/units.h"
#include "libcore/service/access.h"
#include "spool/favours.h"
#include "spool/jobs.h"
#include "spool/samples.h"

#define STINT_LIMIT 1500000 /* what one reply can hold */

struct chronicler {
	struct call *call;
	struct chronicle *chronicle;
	struct namemap nodes, names;
	int64_t earliest;
};

/* A copy that outlasts the job; few are different. */
static const char *lasting_name(struct chronicler *chronicler, const char *name)
{
	struct arena *arena = chronicler->call->arena;
	char *copy = namemap_get(&chronicler->names, name);

	if (!copy && (copy = arena_alloc(arena, strlen(name) + 1, 1)))
		namemap_put(arena, &chronicler->names, memcpy(copy, name, strlen(name) + 1), copy);
	return text_or(copy, "");
}

static struct berth_list berths_of(const struct chronicler *chronicler, const struct job *job)
{
	struct berth_list berths = { 0 };

	list_each (slot, &job->slots) {
		const struct chronicle_node *node = namemap_get(&chronicler->nodes, slot->node);

		if (node)
			list_add(chronicler->call->arena, &berths,
				 (struct berth){ node - chronicler->chronicle->nodes.at, 1,
						 job->resources.exclusive ?
							 node->cores :
							 (int64_t)slot->cores.n });
	}
	berths_tidy(&berths, !job->resources.exclusive);
	return berths;
}

/* The head may have heard of the end long after it; the node's own measure is the truer. */
static int64_t run_of(const struct job *job, int64_t now)
{
	int64_t most = job->state == JOB_FINISHED ? (job->used.wall_ms + 999) / 1000 :
		       job->resources.walltime	  ? job->resources.walltime :
						    INT64_MAX;

	return MAX(MIN((job->state == JOB_FINISHED ? job->ended : now) - job->started, most), 0);
}

static bool add_stint(struct txn *txn, const struct job *job, void *context, struct error *err)
{
	struct chronicler *chronicler = context;
	struct chronicle *chronicle = chronicler->chronicle;
	struct call *call = chronicler->call;
	int64_t run = run_of(job, txn->now), wait = MAX(job->started - job->submitted, 0);

	if (job_is_array(job) || !job->started || !job->slots.n ||
	    job->ending.cause == END_NOT_STARTED || job->started > chronicle->until ||
	    job->started + run < chronicle->since)
		return true;
	if (chronicle->stints.n == STINT_LIMIT)
		return fail(err, ERROR_SYSTEM,
			    "over %d jobs ran in that period; report on a shorter one",
			    STINT_LIMIT);
	int64_t points = job->bill.charged - job->bill.refunded;
	bool may_see = call->is_manager || text_is(job->owner, call->caller) ||
		       text_listed(&call->projects, job->project) ||
		       rates_are_free(job->bill.rates);
	chronicler->earliest = MIN(chronicler->earliest, job->started - wait);
	list_add(call->arena, &chronicle->stints,
		 (struct stint){
			 .id = job->id,
			 .name = lasting_name(chronicler, job->name),
			 .user = lasting_name(chronicler, job->owner),
			 .group = lasting_name(chronicler, text_or(job->project, job->group)),
			 .outcome = job->state == JOB_FINISHED ? STINT_ENDED : STINT_RUNNING,
			 .started = job->started,
			 .run = run,
			 .wait = wait,
			 .effective_wait =
				 MIN(MAX(age_at(job->age, job->started) - job->lost_time, 0), wait),
			 .cores = job_cores(job),
			 .walltime = job->resources.walltime,
			 .points = may_see ? points : 0,
			 .hides_points = !may_see,
			 .berths = berths_of(chronicler, job),
		 });
	return arena_check(call->arena, err);
}

static bool add_stints(struct txn *txn, struct call *call, int64_t *earliest, struct error *err)
{
	struct chronicler chronicler = { call, &call->reply.chronicle, .earliest = *earliest };
	struct job_list placed = { 0 };

	list_each (node, &chronicler.chronicle->nodes)
		namemap_put(call->arena, &chronicler.nodes, node->name, node);
	if (!jobs_walk_finished(txn, chronicler.chronicle->since, INT64_MAX, add_stint, &chronicler,
				err) ||
	    !jobs_placed(txn, &placed, err))
		return false;
	list_each (job, &placed)
		if (!add_stint(txn, job, &chronicler, err))
			return false;
	*earliest = chronicler.earliest;
	return true;
}

static void add_absences(struct call *call, const struct absence_list *absences)
{
	struct chronicle *chronicle = &call->reply.chronicle;

	list_each (absence, absences)
		if (absence->end > chronicle->since && absence->start < chronicle->until)
			list_add(call->arena, &chronicle->absences, *absence);
}

/* The review stands in for a pass, which may be long overdue. */
static bool add_machine(struct txn *txn, struct call *call, const struct node_record_list *records,
			struct error *err)
{
	struct chronicle *chronicle = &call->reply.chronicle;
	struct reservation_list reservations;
	struct absence_review review;
	struct use_sample_list samples = { 0 };

	if (!reservations_load(txn, &reservations, err) ||
	    !absences_load_review(txn,
				  &(struct absence_causes){ &call->config.nodes, records,
							    &call->config.maintenance,
							    &reservations },
				  &review, err) ||
	    !absences_load_over(txn, &review.over, err) || !samples_load(txn, &samples, err))
		return false;
	/* A window with a date may have been written down after the event. */
	list_each (maintenance, &call->config.maintenance)
		if (!maintenance->weekly)
			absences_add_windows(call->arena, maintenance, 0, txn->now, &review.over);
	add_absences(call, &review.over);
	add_absences(call, &review.open);
	list_each (sample, &samples)
		if (sample->date >= chronicle->since && sample->date < chronicle->until)
			list_add(call->arena, &chronicle->samples, *sample);
	return true;
}

bool handle_chronicle(struct txn *txn, struct call *call, struct error *err)
{
	const struct request *request = &call->request;
	struct chronicle *chronicle = &call->reply.chronicle;
	int64_t kept_since = call->config.keep_history ? txn->now - call->config.keep_history : 0;
	struct node_record_list records;

	chronicle->label = "history";
	chronicle->source = call->reply.server;
	chronicle->until = request->until > 0 ? MIN(request->until, txn->now) : txn->now;
	chronicle->is_complete = chronicle->until == txn->now;
	chronicle->since = MIN(MAX(MAX(request->since, kept_since), 0), chronicle->until);
	if (request->since > 0 && request->since < kept_since)
		list_add(call->arena, &call->reply.warnings,
			 arena_printf(call->arena, "keep_history has left nothing from before %s",
				      format_time(call->arena, "%F %R", kept_since)));
	if (!call_node_records(txn, call, &records, err))
		return false;
	list_each (node, &call->config.nodes)
		list_add(call->arena, &chronicle->nodes,
			 (struct chronicle_node){ node->name, node_known_cores(node, &records) });
	chronicle_allot(call->arena, &call->config.policy, chronicle);

	int64_t earliest = chronicle->until;
	if (!add_stints(txn, call, &earliest, err))
		return false;
	if (request->since <= 0)
		chronicle->since = MAX(chronicle->since, earliest);
	return add_machine(txn, call, &records, err);
}
