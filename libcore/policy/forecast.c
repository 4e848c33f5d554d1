#include "libcore/policy/forecast.h"

#include "libcore/policy/timetable.h"

/* Each takes the jobs in the order of their ids, so only a wait for a later job needs another. */
#define SWEEP_LIMIT 16

/* Of one of the world's jobs. */
struct progress {
	struct waiting waiting; /* with no party, if it does not wait */
	struct cap *cap;
	int64_t left;	/* runs that have no time yet */
	size_t batches; /* that are still to come in the line */
};

struct forecaster {
	struct arena *arena;
	struct situation *situation;
	const struct job *jobs;
	struct forecast *forecasts;
	struct progress *progress;
	struct timetable *table;
	size_t outstanding; /* wanted jobs with runs left */
};

static struct waiting waiting_for(struct forecaster *forecaster, const struct job *job)
{
	return (struct waiting){ survey_party(&forecaster->situation->survey.census, job),
				 &job->resources, resources_total(&job->resources),
				 job->resources.walltime };
}

static struct estimate estimate_of(struct booked booked)
{
	if (booked.first >= UNDATED)
		return (struct estimate){ booked.first == NO_END ? PROSPECT_NO_ROOM :
								   PROSPECT_UNDATED };
	return (struct estimate){ PROSPECT_DATED, booked.first, .is_rough = booked.is_rough };
}

static void count_off(struct forecaster *forecaster, size_t place, int64_t count)
{
	struct progress *progress = &forecaster->progress[place];

	forecaster->outstanding -=
		forecaster->forecasts[place].is_wanted && progress->left && progress->left == count;
	progress->left -= count;
}

/* What is left of it gets no time. */
static void give_up(struct forecaster *forecaster, size_t place, enum prospect why)
{
	struct forecast *own = &forecaster->forecasts[place];

	if (!own->estimate.prospect)
		own->estimate.prospect = why;
	own->estimate.last_start = 0;
	own->end = NO_END;
	count_off(forecaster, place, forecaster->progress[place].left);
}

static void note(struct forecaster *forecaster, size_t place, struct booked booked, int64_t count)
{
	struct forecast *own = &forecaster->forecasts[place];
	int64_t walltime = forecaster->jobs[place].resources.walltime;

	if (!own->estimate.prospect)
		own->estimate = estimate_of(booked);
	if (booked.last == NO_END) {
		give_up(forecaster, place, PROSPECT_NO_ROOM);
		return;
	}
	own->end = MAX(own->end, walltime ? MIN(booked.last + walltime, UNDATED) : UNDATED);
	if (job_is_array(&forecaster->jobs[place]))
		own->estimate.last_start =
			booked.last < UNDATED ? MAX(own->estimate.last_start, booked.last) : 0;
	count_off(forecaster, place, count);
}

static bool has_no_room(const struct forecaster *forecaster, const struct waiting *job)
{
	int64_t longest = forecaster->situation->survey.snapshot.longest_run;

	return job->party->is_stopped || (longest && (!job->walltime || job->walltime > longest));
}

/* Maintenance of only some nodes is left out, so the date is rough. */
static int64_t after_maintenance(const struct closure_list *closures, int64_t start,
				 int64_t walltime)
{
	for (bool moved = true; moved;) {
		moved = false;
		list_each (window, closures)
			if (window->is_total && window->end > start &&
			    (!walltime || window->start < start + walltime)) {
				start = window->end;
				moved = true;
			}
	}
	return start;
}

/* A job in an advance reservation is known to start only if that has yet to begin. */
static struct booked book_enclosed(const struct forecaster *forecaster, const struct job *job,
				   int64_t from)
{
	const struct situation *situation = forecaster->situation;

	list_each (reservation, &situation->world->reservations) {
		if (reservation->number != job->reservation)
			continue;
		int64_t start =
			after_maintenance(&situation->survey.snapshot.closures,
					  MAX(reservation->start, from), job->resources.walltime);
		if (start > situation->now &&
		    start + MAX(job->resources.walltime, 1) <= reservation->end)
			return (struct booked){ start, start, true };
	}
	return (struct booked){ NO_END, NO_END };
}

static void book(struct forecaster *forecaster, size_t place, int64_t from, int64_t count)
{
	const struct progress *progress = &forecaster->progress[place];
	const struct runs runs = { &progress->waiting, progress->cap, from, count };

	if (forecaster->jobs[place].reservation)
		note(forecaster, place, book_enclosed(forecaster, &forecaster->jobs[place], from),
		     count);
	else if (has_no_room(forecaster, runs.job))
		give_up(forecaster, place, PROSPECT_NO_ROOM);
	else
		note(forecaster, place, timetable_book(forecaster->table, &runs), count);
}

/* It comes before the timetable is opened, as it may add holders of limits. */
static void meet_jobs(struct forecaster *forecaster, const struct probe_list *probes)
{
	for (size_t i = 0; i < forecaster->situation->world->jobs.n; i++) {
		const struct job *job = &forecaster->jobs[i];
		struct progress *progress = &forecaster->progress[i];

		/* The tasks that have records follow their array, and share its limit. */
		if (job->array.limit &&
		    (progress->cap = arena_alloc(forecaster->arena, 1, sizeof *progress->cap)))
			*progress->cap = cap_on_tasks(job->array.limit);
		else if (i && job[-1].id.number == job->id.number)
			progress->cap = progress[-1].cap;
		if (!job_unstarted(job))
			continue;
		progress->waiting = waiting_for(forecaster, job);
		progress->left = job_unstarted(job);
		forecaster->outstanding += forecaster->forecasts[i].is_wanted;
		if (job->holds)
			give_up(forecaster, i, PROSPECT_HELD);
	}
	list_each (probe, probes)
		BEST_EFFORT(waiting_for(forecaster, probe->job).party);
}

static void enter(struct forecaster *forecaster, size_t place, const struct holding_list *room,
		  int64_t start)
{
	const struct progress *progress = &forecaster->progress[place];

	timetable_enter(forecaster->table,
			&(struct runs){ &progress->waiting, progress->cap, start }, room,
			forecaster->situation->now);
	note(forecaster, place, (struct booked){ start, start }, 1);
}

static void enter_plan(struct forecaster *forecaster)
{
	const struct situation *situation = forecaster->situation;
	struct timetable *table = forecaster->table;

	list_each (running, &situation->survey.snapshot.running) {
		struct job_id whole = { forecaster->jobs[running->tag].id.number, NO_INDEX };
		size_t array = world_place(situation->world, whole);

		forecaster->forecasts[running->tag].end = timetable_end_of(table, running);
		if (array != SIZE_MAX && forecaster->progress[array].cap)
			timetable_count_task(table, forecaster->progress[array].cap,
					     timetable_end_of(table, running));
	}
	list_each (start, &situation->plan.starts) {
		enter(forecaster, start->job->tag, &start->holdings, situation->now);
		forecaster->forecasts[start->job->tag].estimate.prospect = PROSPECT_NOW;
	}
	list_each (room, &situation->plan.reservations) {
		enter(forecaster, room->job->tag, &room->holdings, room->start);
		table->latest = MAX(table->latest, room->start);
	}
	list_each (job, &situation->survey.snapshot.waiting) {
		forecaster->progress[job->tag].batches++;
		forecaster->progress[job->tag].waiting.particulars = job->particulars;
		if (job->obstacle && job->obstacle->cause == WAIT_TASK_LIMIT)
			book(forecaster, job->tag, situation->now,
			     1); /* before the array's others */
		else if (job->obstacle || job->party->is_stopped)
			give_up(forecaster, job->tag, PROSPECT_NO_ROOM);
	}
}

static size_t answer_probes(struct forecaster *forecaster, const struct probe_list *probes,
			    size_t rank)
{
	const struct situation *situation = forecaster->situation;
	size_t answered = 0;

	list_each (probe, probes) {
		if (MIN(probe->rank, situation->plan.ranking.count) != rank)
			continue;
		struct waiting job = waiting_for(forecaster, probe->job);
		answered++;
		if (probe->job->reservation)
			*probe->estimate =
				estimate_of(book_enclosed(forecaster, probe->job, situation->now));
		else if (job.party)
			*probe->estimate = estimate_of(timetable_book(
				forecaster->table, &(struct runs){ &job, .from = situation->now }));
	}
	return answered;
}

/* The tasks that an array does not have in line follow its last batch. */
static void serve_line(struct forecaster *forecaster, const struct probe_list *probes)
{
	const struct situation *situation = forecaster->situation;
	size_t unanswered = probes->n;

	for (size_t rank = 0; unanswered || forecaster->outstanding; rank++) {
		unanswered -= answer_probes(forecaster, probes, rank);
		if (rank == situation->plan.ranking.count)
			break;
		const struct waiting *batch = situation_at(situation, rank);
		const struct verdict_on *verdict = situation_verdict(situation, rank);
		struct progress *progress = &forecaster->progress[batch->tag];
		int64_t count = --progress->batches ?
					MIN(batch->count - verdict->started - verdict->has_room,
					    progress->left) :
					progress->left;
		if (count > 0)
			book(forecaster, batch->tag, situation->now, count);
	}
}

/* When it would be met: 0 if that is not known yet, and NO_END if it cannot be. */
static int64_t time_of(const struct forecaster *forecaster, const struct dependency *dependency)
{
	const struct world *world = forecaster->situation->world;
	size_t place = world_place(world, dependency->on);
	int64_t end = forecaster->situation->now;

	if (place == SIZE_MAX)
		return NO_END;
	const struct estimate *parent = &forecaster->forecasts[place].estimate;
	if (dependency->kind == AFTER_START && parent->prospect)
		return parent->start			    ? parent->start :
		       parent->prospect == PROSPECT_UNDATED ? UNDATED :
							      NO_END;
	do {
		if (forecaster->progress[place].left)
			return 0;
		end = MAX(end, forecaster->forecasts[place].end);
	} while (dependency->on_array && ++place < world->jobs.n &&
		 world->jobs.at[place].id.number == dependency->on.number);
	return end;
}

static void serve_later(struct forecaster *forecaster, size_t place)
{
	const struct job *job = &forecaster->jobs[place];
	const struct progress *progress = &forecaster->progress[place];
	int64_t from = MAX(forecaster->situation->now, job->not_before);

	list_each (dependency, &job->dependencies) {
		int64_t met = dependency->met ? from : time_of(forecaster, dependency);

		if (!met)
			return;
		from = MAX(from, met);
	}
	if (from == NO_END)
		give_up(forecaster, place, PROSPECT_DEPENDENT);
	else if (!place_on_empty(&forecaster->table->calendar.placer,
				 &progress->waiting.party->credentials, &job->resources,
				 NODE_EXPECTED))
		give_up(forecaster, place, PROSPECT_NO_ROOM);
	else
		book(forecaster, place, from, progress->left);
}

bool forecast(struct arena *arena, struct situation *situation, struct forecast *forecasts,
	      const struct probe_list *probes, struct error *err)
{
	size_t count = situation->world->jobs.n;
	struct forecaster forecaster = { arena, situation, situation->world->jobs.at, forecasts,
					 arena_alloc(arena, count, sizeof *forecaster.progress) };

	if (!forecaster.progress)
		return out_of_memory(err);
	meet_jobs(&forecaster, probes);
	forecaster.table = timetable_open(arena, &situation->survey.snapshot, situation->now);
	if (!forecaster.table)
		return out_of_memory(err);
	enter_plan(&forecaster);
	serve_line(&forecaster, probes);
	for (int sweep = 0; sweep <= SWEEP_LIMIT; sweep++)
		for (size_t i = 0; i < count && forecaster.outstanding; i++)
			if (forecaster.progress[i].left && sweep < SWEEP_LIMIT)
				serve_later(&forecaster, i);
			else if (forecaster.progress[i].left)
				give_up(&forecaster, i, PROSPECT_DEPENDENT);
	return arena_check(arena, err);
}
