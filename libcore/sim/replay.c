#include "libcore/sim/replay.h"

#include "libcore/base/text.h"
#include "libcore/model/cost.h"
#include "libcore/policy/plan.h"
#include "libcore/policy/quota.h"
#include "libcore/sim/record.h"

#define USUAL_BEGINNING \
	INT64_C(1704067200) /* Monday 1 January 2024, for a log that has no date \
			     */
#define PROGRESS_EVERY 4096
#define OVERDRAW 20 /* times min_queue may wait in all, blocked jobs included */

/* With nothing running and nothing to come, so many weekly windows pass before the rest is given
 * up. */
#define IDLE_WINDOWS 100

/* What the simulator keeps of a job that has arrived. */
struct ticket {
	struct shape *shape;
	int64_t walltime, ends;
	int64_t lost_time; /* in runs that an outage ended, which still earns it priority */
};

struct simulator {
	struct arena *arena, scratch;
	const struct trace *trace;
	const struct replay_options *options;
	struct replay *result;
	struct policy policy;
	struct machine machine;
	struct census census;
	struct snapshot snapshot;
	struct arena windows; /* of the snapshot's closures */
	struct LIST_OF(struct tally) submitted;
	struct ticket *tickets;
	size_t arrived;
	int64_t began, now, in_line, idle_windows;
	int64_t next_end, next_window, next_failure;
};

static void drop(struct simulator *sim, size_t tag, const char *reason)
{
	sim->result->fates[tag].dropped = reason;
	drops_count(sim->arena, &sim->result->drops, reason);
}

static bool is_member(const struct holder *project, const struct trace_job *job)
{
	list_each (member, &project->members)
		if (**member == '@' ? text_is(*member + 1, job->group) :
				      text_is(*member, job->user))
			return true;
	return false;
}

static const char *project_for(const struct config *config, const struct trace_job *job)
{
	if (!config->policy.projects.n || holder_find(&config->policy.projects, job->project))
		return job->project;
	list_each (project, &config->policy.projects)
		if (is_member(project, job))
			return project->name;
	return config->default_project;
}

static void enqueue(struct simulator *sim, size_t tag, const struct party *party, struct age age)
{
	const struct ticket *ticket = &sim->tickets[tag];
	struct waiting_list *waiting = &sim->snapshot.waiting;
	size_t place = waiting->n;

	if (!list_reserve(sim->arena, waiting, 1))
		return;
	/* Only a job that a failure has sent back is not the last. */
	while (place && waiting->at[place - 1].tag > tag)
		place--;
	memmove(waiting->at + place + 1, waiting->at + place,
		(waiting->n++ - place) * sizeof *waiting->at);
	waiting->at[place] =
		(struct waiting){ party,
				  ticket->shape->resources,
				  ticket->shape->total,
				  ticket->walltime,
				  sim->trace->jobs.at[tag].number,
				  1,
				  age,
				  .obstacle = machine_obstacle(&sim->machine, ticket->shape),
				  .tag = tag };
	sim->in_line++;
}

static int64_t points_of(const struct trace_job *job, const struct shape *shape, int64_t run)
{
	if (rates_are_free(shape->bill.rates))
		return 0;
	return cost_reported(&(struct job){
		.resources = *shape->resources,
		.bill = shape->bill,
		.used = { run * 1000, (int64_t)((double)job->busy * (double)job->cores *
						(double)run * 1000) } });
}

static void arrive(struct simulator *sim)
{
	size_t tag = sim->arrived++;
	const struct trace_job *job = &sim->trace->jobs.at[tag];
	struct fate *fate = &sim->result->fates[tag];
	struct ticket *ticket = &sim->tickets[tag];
	const char *reason;
	struct error refusal;

	if (sim->options->progress && tag % PROGRESS_EVERY == 0)
		sim->options->progress(tag, sim->trace->jobs.n);
	*fate = (struct fate){ sim->now - sim->began,
			       .project = project_for(sim->machine.config, job) };
	ticket->shape = machine_admit(&sim->machine, job, &ticket->walltime, &reason);
	if (ticket->shape && sim->snapshot.longest_run &&
	    (!ticket->walltime || ticket->walltime > sim->snapshot.longest_run))
		reason = "longer than the time between maintenances";
	else if (ticket->shape)
		reason = NULL;
	const struct party *party =
		reason || !ticket->shape ?
			NULL :
			census_party(&sim->census,
				     &(struct party_names){ { job->user, job->group, fate->project,
							      ticket->shape->credentials.queue },
							    job->qos,
							    ticket->shape->bill.jobtype,
							    .walltime = ticket->walltime });
	while (sim->submitted.n < sim->census.quotas.n && !sim->arena->exhausted)
		list_add(sim->arena, &sim->submitted, (struct tally){ 0 });
	if (party && ticket->shape && !sim->arena->exhausted &&
	    !quota_admit(sim->submitted.at, party, NULL, ticket->shape->cores_held,
			 ticket->shape->total.gpus, 1, &refusal))
		reason = refusal.kind == ERROR_TOO_MANY ? "over a limit on submitted jobs" :
							  "larger than a hard limit";
	if (reason || !party || sim->arena->exhausted) {
		drop(sim, tag, reason ? reason : "out of memory");
		return;
	}
	fate->run = ticket->walltime ? MIN(job->run, ticket->walltime) : job->run;
	fate->queue = party->credentials.queue;
	fate->points = points_of(job, ticket->shape, fate->run);
	fate->qos = party->qos->name;
	sim->result->first_submit = MIN(sim->result->first_submit, fate->submit);
	quota_count_submitted(sim->submitted.at, party, 1);
	enqueue(sim, tag, party, (struct age){ sim->now });
	sim->idle_windows = 0;
}

/* Holdings and promises come and go too often for an arena. */
static struct holding_list copy_of(struct simulator *sim, const struct holding_list *holdings)
{
	struct holding *copy = malloc(holdings->n * sizeof *copy + 1);

	sim->arena->exhausted |= !copy;
	return (struct holding_list){
		copy ? memcpy(copy, holdings->at, holdings->n * sizeof *copy) : NULL,
		copy ? holdings->n : 0
	};
}

static void forget_promise(struct waiting *job)
{
	if (job->particulars)
		free(job->particulars->promised_room.at);
	free(job->particulars);
	job->particulars = NULL;
}

static void start(struct simulator *sim, const struct start *started)
{
	const struct waiting *job = started->job;
	struct fate *fate = &sim->result->fates[job->tag];
	struct running_list *running = &sim->snapshot.running;
	int64_t end = job->walltime ? sim->now + job->walltime : NO_END,
		cores = holdings_cores(&started->holdings);
	double rate = (double)cores *
		      (sim->policy.usage_by_cpu ? (double)sim->trace->jobs.at[job->tag].busy : 1);
	size_t place = running->n;

	if (!list_reserve(sim->arena, running, 1))
		return;
	while (place && running->at[place - 1].end > end)
		place--;
	memmove(running->at + place + 1, running->at + place,
		(running->n++ - place) * sizeof *running->at);
	running->at[place] = (struct running){ job->party,
					       job->resources,
					       copy_of(sim, &started->holdings),
					       sim->now,
					       end,
					       cores,
					       job->total.gpus,
					       rate,
					       .tag = job->tag };
	fate->start = sim->now - sim->began;
	fate->effective_wait = age_at(job->age, sim->now) - sim->tickets[job->tag].lost_time;
	sim->tickets[job->tag].ends = sim->now + fate->run;
	sim->next_end = MIN(sim->next_end, sim->now + fate->run);
	sim->idle_windows = 0;
}

static void charge(struct simulator *sim, const struct running *job)
{
	int64_t seconds = sim->now - job->started;

	usage_add(&job->party->leaf->usage,
		  &(struct usage){ .core_seconds =
					   usage_of_run(job->rate, (double)seconds, &sim->policy),
				   .as_of = sim->now,
				   .last_run = seconds },
		  sim->now, &sim->policy);
	if (sim->options->chronicle)
		record_stint(sim->arena, &sim->trace->jobs.at[job->tag],
			     &sim->result->fates[job->tag], job, sim->now, sim->options->chronicle);
	free(job->holdings.at);
}

static void end_jobs(struct simulator *sim)
{
	struct running_list *running = &sim->snapshot.running;
	size_t kept = 0;

	sim->next_end = NO_END;
	list_each (job, running) {
		int64_t ends = sim->tickets[job->tag].ends;

		if (ends > sim->now) {
			sim->next_end = MIN(sim->next_end, ends);
			running->at[kept++] = *job;
			continue;
		}
		charge(sim, job);
		quota_count_submitted(sim->submitted.at, job->party, -1);
		sim->result->last_end = sim->now - sim->began;
	}
	running->n = kept;
}

/* The last to have started, of the jobs on a node that has fewer cores than they hold; or NULL. */
static struct running *victim(struct simulator *sim, const int64_t *held)
{
	struct running *found = NULL;

	list_each (job, &sim->snapshot.running)
		holdings_each (node, holding, &job->holdings)
			if (held[node] > sim->machine.nodes.at[node].capacity.cores &&
			    (!found || job->started >= found->started))
				found = job;
	return found;
}

/* A job on a node that fails is queued again, as a rerunnable one is, and starts from its
 * beginning. */
static void break_nodes(struct simulator *sim)
{
	struct running_list *running = &sim->snapshot.running;
	int64_t *held = arena_alloc(&sim->scratch, sim->machine.nodes.n, sizeof *held);

	machine_break(&sim->machine, sim->now);
	sim->next_failure = NO_END;
	list_each (failure, &sim->machine.failures)
		if (failure->end > sim->now)
			sim->next_failure =
				MIN(sim->next_failure,
				    failure->start > sim->now ? failure->start : failure->end);
	sim->arena->exhausted |= !held;
	if (!held)
		return;
	list_each (job, running)
		holdings_each (node, holding, &job->holdings)
			held[node] += holding->amount.cores;
	for (struct running *job; (job = victim(sim, held)); sim->result->requeued++) {
		holdings_each (node, holding, &job->holdings)
			held[node] -= holding->amount.cores;
		charge(sim, job);
		int64_t *lost_time = &sim->tickets[job->tag].lost_time;
		enqueue(sim, job->tag, job->party,
			(struct age){ job->started - sim->result->fates[job->tag].effective_wait -
				      *lost_time });
		*lost_time += sim->now - job->started;
		memmove(job, job + 1, (size_t)(running->at + --running->n - job) * sizeof *job);
	}
	list_each (job, &sim->snapshot.waiting)
		job->obstacle = machine_obstacle(&sim->machine, sim->tickets[job->tag].shape);
}

static void list_windows(struct simulator *sim)
{
	struct closure_list *closures = &sim->snapshot.closures;

	arena_reuse(&sim->windows);
	*closures = (struct closure_list){ 0 };
	survey_maintenance(&sim->windows, &sim->machine.config->maintenance, sim->now,
			   &sim->snapshot);
	list_each (closure, &sim->machine.announced)
		if (closure->end > sim->now)
			list_add(&sim->windows, closures, *closure);
	sim->next_window = NO_END;
	list_each (closure, closures)
		sim->next_window = MIN(sim->next_window, closure->end);
	sim->arena->exhausted |= sim->windows.exhausted;
}

static void carry_out(struct simulator *sim, const struct plan *made)
{
	struct waiting_list *waiting = &sim->snapshot.waiting;
	size_t kept = 0;

	list_each (started, &made->starts)
		start(sim, started);
	list_each (room, &made->reservations) {
		struct waiting *job = &waiting->at[room->job - waiting->at];

		if (!sim->policy.ordering.keep_reservations)
			break;
		/* The plan's may be the old one, which is about to go. */
		struct particulars promise = { .promised = room->start,
					       .promised_room = copy_of(sim, &room->holdings) };
		forget_promise(job);
		job->particulars = malloc(sizeof promise);
		sim->arena->exhausted |= !job->particulars;
		if (job->particulars)
			*job->particulars = promise;
		else
			free(promise.promised_room.at);
	}
	sim->in_line = 0;
	list_each (job, waiting) {
		const struct verdict_on *verdict = &made->verdicts[job - waiting->at];

		if (job->particulars && !verdict->has_room)
			forget_promise(job);
		if (verdict->started)
			continue;
		if (verdict->blocked || job->age.paused_at)
			age_set_blocked(&job->age, verdict->blocked, sim->now);
		job->bypassed += verdict->bypasses;
		sim->in_line += !verdict->blocked;
		if (&waiting->at[kept++] != job)
			waiting->at[kept - 1] = *job;
	}
	waiting->n = kept;
}

static bool wants_more(const struct simulator *sim)
{
	return sim->arrived < sim->trace->jobs.n && sim->in_line < sim->options->min_queue &&
	       (int64_t)sim->snapshot.waiting.n < OVERDRAW * sim->options->min_queue;
}

static int64_t next_arrival(const struct simulator *sim)
{
	return sim->arrived < sim->trace->jobs.n ?
		       sim->began + sim->trace->jobs.at[sim->arrived].submit :
		       NO_END;
}

static bool take_turn(struct simulator *sim, struct error *err)
{
	struct plan made;

	if (sim->next_end <= sim->now)
		end_jobs(sim);
	if (sim->next_failure <= sim->now)
		break_nodes(sim);
	if (sim->next_window <= sim->now)
		list_windows(sim);
	do {
		while (next_arrival(sim) <= sim->now || wants_more(sim))
			arrive(sim);
		if (!sim->snapshot.waiting.n)
			break;
		arena_reuse(&sim->scratch);
		if (!plan(&sim->scratch, &sim->snapshot, &(struct plan_request){ sim->now }, &made,
			  err))
			return false;
		sim->result->passes++;
		carry_out(sim, &made);
	} while ((made.wants_repeating || wants_more(sim)) && !sim->arena->exhausted);
	return arena_check(sim->arena, err);
}

static int64_t next_event(struct simulator *sim)
{
	int64_t next = MIN(sim->next_end, next_arrival(sim));

	if (!sim->snapshot.waiting.n && !sim->snapshot.running.n)
		return next;
	next = MIN(next, sim->next_failure);
	if (next == NO_END &&
	    sim->idle_windows++ > IDLE_WINDOWS + (int64_t)sim->machine.announced.n)
		return NO_END;
	return sim->snapshot.waiting.n ? MIN(next, sim->next_window) : next;
}

static bool simulate(struct simulator *sim, struct error *err)
{
	bool ok = true;

	for (sim->now = next_arrival(sim); ok && sim->now != NO_END; sim->now = next_event(sim))
		ok = take_turn(sim, err);
	list_each (job, &sim->snapshot.waiting) {
		drop(sim, job->tag,
		     job->age.paused_at ? "blocked by a limit for ever" :
					  "never found room between maintenances");
		forget_promise(job);
	}
	list_each (job, &sim->snapshot.running)
		free(job->holdings.at);
	return ok;
}

bool replay_run(struct arena *arena, const struct config *config, const struct trace *trace,
		const struct replay_options *options, struct replay *result, struct error *err)
{
	struct simulator sim = { arena,
				 .trace = trace,
				 .options = options,
				 .result = result,
				 .policy = config->policy,
				 .began = trace->began > 0 ? trace->began : USUAL_BEGINNING,
				 .next_end = NO_END };

	*result = (struct replay){ arena_alloc(arena, trace->jobs.n, sizeof *result->fates),
				   .first_submit = INT64_MAX };
	sim.tickets = arena_alloc(arena, trace->jobs.n, sizeof *sim.tickets);
	/* As in a shared instance. */
	sim.policy.ignore_projects = !sim.policy.projects.n;
	if (!result->fates || !sim.tickets || !census_open(&sim.census, arena, &sim.policy))
		return out_of_memory(err);
	if (!machine_open(&sim.machine, arena, config, trace, options->procs, sim.began, err))
		return false;
	list_each (dropped, &trace->drops)
		list_add(arena, &result->drops, *dropped);
	sim.snapshot = (struct snapshot){ &sim.census, sim.machine.nodes };
	bool ok = simulate(&sim, err);
	arena_free(&sim.scratch);
	arena_free(&sim.windows);
	result->cores = sim.machine.cores;
	if (ok && result->last_end)
		result->downtime = machine_downtime(&sim.machine, sim.began + result->first_submit,
						    sim.began + result->last_end);
	if (ok && options->chronicle)
		record_machine(&sim.machine, result, sim.began, options->chronicle);
	return ok && arena_check(arena, err);
}
