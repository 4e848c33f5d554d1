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

static void add_berth(const struct chronicler *chronicler, const struct job *job, const char *name,
		      int64_t cores, struct berth_list *berths)
{
	const struct chronicle_node *node = namemap_get(&chronicler->nodes, name);

	if (node)
		list_add(chronicler->call->arena, berths,
			 (struct berth){ node - chronicler->chronicle->nodes.at, 1,
					 job->resources.exclusive ? node->cores : cores });
}

/* The head may have heard of the end long after it; the node's own measure is the truer. */
static int64_t run_of(const struct job *job, int64_t now)
{
	int64_t most = job->state == JOB_FINISHED ? (job->used.wall_ms + 999) / 1000 :
		       job->resources.walltime	  ? job->resources.walltime :
						    INT64_MAX;

	return MAX(MIN((job->state == JOB_FINISHED ? job->ended : now) - job->started, most), 0);
}

static bool touches_period(const struct chronicle *chronicle, int64_t started, int64_t run)
{
	return started <= chronicle->until && started + run >= chronicle->since;
}

/* Fills in what all the runs of a job have in common. */
static bool add_stint(struct chronicler *chronicler, const struct job *job, struct stint stint,
		      struct error *err)
{
	struct call *call = chronicler->call;

	if (chronicler->chronicle->stints.n == STINT_LIMIT)
		return fail(err, ERROR_SYSTEM,
			    "over %d jobs ran in that period; report on a shorter one",
			    STINT_LIMIT);
	stint.id = job->id;
	stint.name = lasting_name(chronicler, job->name);
	stint.user = lasting_name(chronicler, job->owner);
	stint.group = lasting_name(chronicler, text_or(job->project, job->group));
	stint.hides_points =
		!(call->is_manager || text_is(job->owner, call->caller) ||
		  text_listed(&call->projects, job->project) || rates_are_free(job->bill.rates));
	stint.points = stint.hides_points ? 0 : stint.points;
	berths_tidy(&stint.berths, !job->resources.exclusive);
	chronicler->earliest = MIN(chronicler->earliest, MIN(job->submitted, stint.started));
	list_add(call->arena, &chronicler->chronicle->stints, stint);
	return arena_check(call->arena, err);
}

static bool has_present_run(const struct job *job)
{
	return job->started && job->slots.n && job->ending.cause != END_NOT_STARTED;
}

/* The points and the waiting of all its runs go with the last. */
static bool add_last_run(struct chronicler *chronicler, const struct job *job, int64_t now,
			 int64_t renewed_s, struct error *err)
{
	int64_t run = run_of(job, now), wait = MAX(job->started - job->submitted - renewed_s, 0);

	if (!has_present_run(job) || !touches_period(chronicler->chronicle, job->started, run))
		return true;
	struct stint stint = {
		.outcome = job->state == JOB_FINISHED ? STINT_ENDED : STINT_RUNNING,
		.started = job->started,
		.run = run,
		.renewed = renewed_s,
		.wait = wait,
		.effective_wait =
			MIN(MAX(age_at(job->age, job->started) - job->lost_time, 0), wait),
		.cores = job_cores(job),
		.walltime = job->resources.walltime,
		.points = job->bill.charged - job->bill.refunded,
	};
	list_each (slot, &job->slots)
		add_berth(chronicler, job, slot->node, (int64_t)slot->cores.n, &stint.berths);
	return add_stint(chronicler, job, stint, err);
}

static bool add_runs(struct txn *txn, const struct job *job, void *context, struct error *err)
{
	struct chronicler *chronicler = context;
	int64_t renewed_s = 0;

	if (job_is_array(job))
		return true;
	list_each (run, &job->renewed_runs) {
		struct stint stint = { .outcome = STINT_RENEWED,
				       .started = run->started,
				       .run = run->seconds,
				       .renewed = renewed_s,
				       .wait = MAX(run->started - job->submitted - renewed_s, 0),
				       .cores = run->cores,
				       .walltime = run->walltime };

		/* No run followed, as the job was deleted or could not start. */
		if (job->state == JOB_FINISHED && !has_present_run(job) &&
		    run == job->renewed_runs.at + job->renewed_runs.n - 1) {
			stint.outcome = STINT_ENDED;
			stint.effective_wait = stint.wait;
			stint.points = job->bill.charged - job->bill.refunded;
		}
		renewed_s += run->seconds;
		if (!touches_period(chronicler->chronicle, run->started, run->seconds))
			continue;
		list_each (lodging, &run->lodgings)
			add_berth(chronicler, job, lodging->node, lodging->amount.cores,
				  &stint.berths);
		if (!add_stint(chronicler, job, stint, err))
			return false;
	}
	return add_last_run(chronicler, job, txn->now, renewed_s, err);
}

static bool add_stints(struct txn *txn, struct call *call, int64_t *earliest, struct error *err)
{
	struct chronicler chronicler = { call, &call->reply.chronicle, .earliest = *earliest };
	struct job_list live = { 0 };

	list_each (node, &chronicler.chronicle->nodes)
		namemap_put(call->arena, &chronicler.nodes, node->name, node);
	if (!jobs_walk_finished(txn, chronicler.chronicle->since, INT64_MAX, add_runs, &chronicler,
				err) ||
	    !jobs_live(txn, EVERY_JOB, &live, err))
		return false;
	list_each (job, &live)
		if (!add_runs(txn, job, &chronicler, err))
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
