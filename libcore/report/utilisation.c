#include "libcore/report/utilisation.h"

#include <math.h>

/* Cores that absences take. Where several overlap on a node, they take no more than it has. */
struct taken {
	int64_t *on_node, cores;
};

struct sweep {
	const struct timeline *timeline;
	struct step *step;
	int64_t now, next_snapshot;
	size_t next_sample;
	int64_t cores, busy, lost;
	struct taken down, reserved;
};

double fraction_of(double part, double whole)
{
	return whole > 0 ? part / whole : (double)NAN;
}

double step_corrected(const struct step *step)
{
	return fraction_of(step->used, step->offered - step->down);
}

double step_by_snapshots(const struct step *step)
{
	return fraction_of(step->seen_busy, step->seen_cores);
}

static void take_snapshot(struct sweep *sweep)
{
	const struct chronicle *chronicle = sweep->timeline->chronicle;
	int64_t busy = sweep->busy + sweep->lost;
	bool was_taken = chronicle->is_simulated || !busy;

	for (; sweep->next_sample < chronicle->samples.n; sweep->next_sample++) {
		const struct use_sample *sample = &chronicle->samples.at[sweep->next_sample];

		if (sample->date > sweep->now)
			break;
		sweep->cores = sample->cores;
		if (sample->date == sweep->now) {
			busy = sample->busy_cores;
			was_taken = true;
		}
	}
	sweep->step->seen_busy += (double)busy;
	sweep->step->seen_cores += (double)MAX(sweep->cores, busy);
	sweep->step->snapshots++;
	sweep->step->missed += !was_taken;
	sweep->next_snapshot += SAMPLE_INTERVAL_S;
}

static void advance(struct sweep *sweep, int64_t date)
{
	while (sweep->now < date) {
		sweep->step += sweep->now == sweep->step->period.until;
		if (sweep->now == sweep->next_snapshot)
			take_snapshot(sweep);

		struct step *step = sweep->step;
		int64_t next = MIN(date, MIN(step->period.until, sweep->next_snapshot)),
			cores = MAX(sweep->cores, sweep->busy);
		double seconds = (double)(next - sweep->now);

		step->offered += seconds * (double)cores;
		step->used += seconds * (double)sweep->busy;
		/* An offline node may still be finishing its jobs. */
		step->down += seconds * (double)MIN(sweep->down.cores, cores - sweep->busy);
		step->reserved += seconds * (double)MIN(sweep->reserved.cores, cores);
		sweep->now = next;
	}
}

static void take(struct taken *taken, const struct chronicle *chronicle,
		 const struct berth_list *berths, int64_t sign)
{
	list_each (berth, berths) {
		for (int64_t node = berth->first; node < berth->first + berth->count; node++) {
			int64_t has = chronicle->nodes.at[node].cores;

			taken->cores -= MIN(taken->on_node[node], has);
			taken->on_node[node] += sign * berth->cores;
			taken->cores += MIN(taken->on_node[node], has);
		}
	}
}

static void apply(struct sweep *sweep, const struct turn *turn)
{
	const struct stay *stay = turn->stay;
	int64_t sign = turn->begins ? 1 : -1;

	if (stay->absence)
		take(stay->absence->kind == ABSENCE_RESERVATION ? &sweep->reserved : &sweep->down,
		     sweep->timeline->chronicle, &stay->berths, sign);
	else if (stay->stint->outcome == STINT_LOST)
		sweep->lost += sign * stay->stint->cores;
	else
		sweep->busy += sign * stay->stint->cores;
}

static void add_up(struct step *whole, const struct step *step)
{
	whole->offered += step->offered;
	whole->used += step->used;
	whole->down += step->down;
	whole->reserved += step->reserved;
	whole->seen_busy += step->seen_busy;
	whole->seen_cores += step->seen_cores;
	whole->snapshots += step->snapshots;
	whole->missed += step->missed;
}

bool utilisation_measure(struct arena *arena, const struct timeline *timeline, enum pace pace,
			 struct utilisation *utilisation, struct error *err)
{
	const struct chronicle *chronicle = timeline->chronicle;
	const struct period period = timeline->period;

	*utilisation = (struct utilisation){ pace, .whole.period = period };
	if ((period.until - period.since) / paces[pace].seconds > STEP_LIMIT)
		return fail(err, ERROR_USAGE,
			    "that period has over %d steps of %s; choose a longer --step",
			    STEP_LIMIT, paces[pace].name);
	for (int64_t since = period.since, until; since < period.until; since = until) {
		until = pace_step(pace, since, 1);
		/* A zone may skip or repeat the hour at which a step starts. */
		until = MIN(until > since ? until : since + paces[pace].seconds, period.until);
		list_add(arena, &utilisation->steps, (struct step){ { since, until } });
	}
	struct sweep sweep = {
		timeline,
		utilisation->steps.at,
		period.since,
		(period.since + SAMPLE_INTERVAL_S - 1) / SAMPLE_INTERVAL_S * SAMPLE_INTERVAL_S,
		.cores = chronicle->samples.n ? chronicle->samples.at->cores : timeline->cores,
		.down = { arena_alloc(arena, chronicle->nodes.n, sizeof(int64_t)) },
		.reserved = { arena_alloc(arena, chronicle->nodes.n, sizeof(int64_t)) },
	};
	if (!sweep.down.on_node || !sweep.reserved.on_node || arena->exhausted)
		return out_of_memory(err);
	if (!sweep.step)
		return true;
	list_each (turn, &timeline->turns) {
		advance(&sweep, turn->date);
		apply(&sweep, turn);
	}
	advance(&sweep, period.until);
	list_each (step, &utilisation->steps)
		add_up(&utilisation->whole, step);
	return true;
}
