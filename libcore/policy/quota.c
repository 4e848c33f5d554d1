#include "libcore/policy/quota.h"

#include "libcore/base/text.h"

struct tally *quota_tally(struct arena *arena, const struct snapshot *snapshot)
{
	struct tally *tallies = arena_alloc(arena, snapshot->census->quotas.n, sizeof *tallies);

	if (tallies && snapshot->census->quotas.n)
		list_each (job, &snapshot->running)
			quota_count_running(tallies, job->party, job->cores, job->gpus);
	return tallies;
}

void quota_count_running(struct tally *tallies, const struct party *party, int64_t cores,
			 int64_t gpus)
{
	for (size_t i = 0; i < party->quota_count; i++) {
		int64_t *running = tallies[party->quotas[i]->place].running;

		running[MEASURE_JOBS]++;
		running[MEASURE_CORES] += cores;
		running[MEASURE_GPUS] += gpus;
	}
}

void quota_count_queued(struct tally *tallies, const struct party *party)
{
	for (size_t i = 0; i < party->quota_count; i++)
		tallies[party->quotas[i]->place].eligible++;
}

void quota_count_submitted(struct tally *tallies, const struct party *party, int64_t tasks)
{
	for (size_t i = 0; i < party->quota_count; i++)
		tallies[party->quotas[i]->place].submitted += tasks;
}

bool quota_may_run(const struct tally *tallies, const struct party *party, int64_t cores,
		   int64_t gpus, bool soft, struct wait *wait)
{
	const int64_t asked[MEASURE_COUNT] = { 1, cores, gpus };

	for (size_t i = 0; i < party->quota_count; i++) {
		const struct quota *quota = party->quotas[i];
		const int64_t *most = soft ? quota->limits.soft : quota->limits.hard;

		for (enum measure measure = 0; measure < MEASURE_COUNT; measure++) {
			if (!asked[measure] ||
			    tallies[quota->place].running[measure] + asked[measure] <=
				    most[measure])
				continue;
			*wait = (struct wait){ soft ? WAIT_SOFT_LIMIT : WAIT_HARD_LIMIT, measure,
					       most[measure], .subject = quota->holder,
					       .holder = quota->kind };
			return false;
		}
	}
	return true;
}

bool quota_may_queue(const struct tally *tallies, const struct party *party, struct wait *wait)
{
	for (size_t i = 0; i < party->quota_count; i++) {
		const struct quota *quota = party->quotas[i];

		if (tallies[quota->place].eligible >= quota->limits.eligible) {
			*wait = (struct wait){ WAIT_ELIGIBLE_LIMIT,
					       .available = quota->limits.eligible,
					       .subject = quota->holder, .holder = quota->kind };
			return false;
		}
	}
	return true;
}

static bool is_under(const struct party *party, const struct quota *quota)
{
	for (size_t i = 0; party && i < party->quota_count; i++)
		if (party->quotas[i]->place == quota->place)
			return true;
	return false;
}

bool quota_admit(const struct tally *tallies, const struct party *party, const struct party *former,
		 int64_t cores, int64_t gpus, int64_t tasks, struct error *err)
{
	const int64_t asked[MEASURE_COUNT] = { 1, cores, gpus };

	for (size_t i = 0; i < party->quota_count; i++) {
		const struct quota *quota = party->quotas[i];
		const struct limits *limits = &quota->limits;
		int64_t there = tallies[quota->place].submitted;

		for (enum measure measure = MEASURE_CORES; measure < MEASURE_COUNT; measure++)
			if (asked[measure] > limits->hard[measure])
				return fail(err, ERROR_TOO_LARGE,
					    "it asks for %" PRId64 " %s%s, and %s may run %" PRId64
					    " at once",
					    asked[measure], measure_nouns[measure],
					    plural(asked[measure]), quota->holder,
					    limits->hard[measure]);
		if (tasks && tasks > limits->submitted - there && !is_under(former, quota))
			return fail(err,
				    tasks > limits->submitted ? ERROR_TOO_LARGE : ERROR_TOO_MANY,
				    "%s may have %" PRId64 " unfinished job%s, and has %" PRId64
				    ", to which this adds %" PRId64,
				    quota->holder, limits->submitted, plural(limits->submitted),
				    there, tasks);
	}
	return true;
}
