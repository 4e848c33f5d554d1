#include "libcore/model/ledger.h"

#include "libcore/base/text.h"
#include "libcore/base/units.h"
#include "libcore/model/cost.h"

SCHEMA(posting, VALUE(1, posting, serial), VALUE(2, posting, date),
       CHOICE(3, posting, kind, ENTRY_KIND_COUNT), VALUE(4, posting, project),
       VALUE(5, posting, user), VALUE(6, posting, amount), RECORD(7, posting, job, job_id),
       VALUE(8, posting, began), VALUE(9, posting, by), VALUE(10, posting, why),
       VALUE(11, posting, period));

SCHEMA(spending, VALUE(1, spending, day), VALUE(2, spending, amount));

SCHEMA(balance, VALUE(1, balance, project), VALUE(2, balance, user), VALUE(3, balance, allocated),
       VALUE(4, balance, granted), VALUE(5, balance, first_grant), VALUE(6, balance, jobs),
       VALUE(7, balance, front_end), VALUE(8, balance, was_granted), VALUE(9, balance, used_since),
       RECORDS(10, balance, recent, spending), VALUE(11, balance, is_warned));

SCHEMA(funds, VALUE(1, funds, project), VALUE(2, funds, user), VALUE(3, funds, is_limited),
       VALUE(4, funds, limit), VALUE(5, funds, first), VALUE(6, funds, jobs),
       VALUE(7, funds, front_end), VALUE(8, funds, running), VALUE(9, funds, hourly),
       VALUE(10, funds, daily), VALUE(11, funds, runs_out), VALUE(12, funds, is_low),
       VALUE(13, funds, is_out));

const char *const entry_kind_names[ENTRY_KIND_COUNT] = {
	[ENTRY_ALLOCATION] = "allocation", [ENTRY_GRANT] = "grant",
	[ENTRY_CARRY] = "carry",	   [ENTRY_JOB] = "job",
	[ENTRY_FRONT_END] = "front-end",   [ENTRY_REFUND] = "refund",
	[ENTRY_PERIOD] = "period",
};

static int64_t sum(int64_t a, int64_t b)
{
	int64_t total;

	return !__builtin_add_overflow(a, b, &total) ? total : a < 0 ? -INT64_MAX : INT64_MAX;
}

static void note_spending(struct arena *arena, struct balance *balance, const struct posting *entry)
{
	int64_t day = entry->date / DAY_S, began = entry->began ? entry->began : entry->date;
	bool noted = false;
	size_t kept = 0;

	list_each (spending, &balance->recent) {
		if (spending->day == day)
			spending->amount = sum(spending->amount, entry->amount);
		noted |= spending->day == day;
		if (spending->day > day - RECENT_DAYS)
			balance->recent.at[kept++] = *spending;
	}
	balance->recent.n = kept;
	if (!noted)
		list_add(arena, &balance->recent, (struct spending){ day, entry->amount });
	balance->used_since = balance->used_since ? MIN(balance->used_since, began) : began;
}

void balance_apply(struct arena *arena, struct balance *balance, const struct posting *entry)
{
	switch (entry->kind) {
	case ENTRY_ALLOCATION:
		balance->allocated = sum(balance->allocated, entry->amount);
		break;
	case ENTRY_GRANT:
		balance->was_granted = true;
		if (!balance->first_grant && entry->amount > 0)
			balance->first_grant = entry->amount;
		balance->granted = sum(balance->granted, entry->amount);
		break;
	case ENTRY_CARRY:
		balance->granted = sum(balance->granted, entry->amount);
		break;
	case ENTRY_JOB:
		balance->jobs = sum(balance->jobs, entry->amount);
		note_spending(arena, balance, entry);
		break;
	case ENTRY_FRONT_END:
		balance->front_end = sum(balance->front_end, entry->amount);
		note_spending(arena, balance, entry);
		break;
	case ENTRY_REFUND:
		balance->jobs = sum(balance->jobs, -entry->amount);
		break;
	case ENTRY_PERIOD:
	case ENTRY_KIND_COUNT:
		*balance = (struct balance){ balance->project, balance->user,
					     .was_granted = balance->was_granted,
					     .used_since = balance->used_since,
					     .recent = balance->recent };
	}
}

bool balances_agree(const struct balance *a, const struct balance *b)
{
	return a->allocated == b->allocated && a->granted == b->granted &&
	       a->first_grant == b->first_grant && a->jobs == b->jobs &&
	       a->front_end == b->front_end && a->was_granted == b->was_granted;
}

static int by_holder(const void *left, const void *right)
{
	const struct balance *a = left, *b = right;
	int order = strcmp(a->project, b->project);

	return order ? order : strcmp(a->user, b->user);
}

const struct balance *balance_find(const struct balance_list *balances, const char *project,
				   const char *user)
{
	return balances->n ? bsearch(&(struct balance){ project, user }, balances->at, balances->n,
				     sizeof *balances->at, by_holder) :
			     NULL;
}

int64_t funds_used(const struct funds *funds)
{
	return sum(sum(funds->jobs, funds->front_end), funds->running);
}

int64_t funds_left(const struct funds *funds)
{
	return sum(funds->limit, -funds_used(funds));
}

/* Gives the start of the oldest, or else `since`. */
static int64_t count_running(const struct books *books, struct funds *funds, int64_t since)
{
	list_each (job, &books->jobs) {
		if (!job_is_placed(job) || !text_is(job->project, funds->project) ||
		    (*funds->user && !text_is(job->owner, funds->user)))
			continue;
		int64_t cost =
			books->reported_only ? cost_reported(job) : cost_so_far(job, books->now_ms);
		funds->running = sum(funds->running, cost);
		funds->hourly =
			sum(funds->hourly, job->state == JOB_RUNNING ? cost_hourly(job) : 0);
		since = MIN(since, job->started);
	}
	return since;
}

/* A project that began an hour ago is judged on a day, lest one job decide its forecast. */
static void forecast(struct funds *funds, const struct balance *balance, int64_t since, int64_t now)
{
	int64_t first_day = now / DAY_S - RECENT_DAYS + 1, spent = funds->running;

	list_each (spending, &balance->recent)
		spent = sum(spent, spending->day >= first_day ? spending->amount : 0);
	double per_second = (double)spent / (double)MAX(now - MAX(since, first_day * DAY_S), DAY_S);
	funds->daily = (int64_t)MIN(per_second * DAY_S, (double)POINTS_LIMIT);
	if (funds->is_limited && !funds->is_out &&
	    (double)funds_left(funds) < per_second * DURATION_LIMIT)
		funds->runs_out = now + (int64_t)((double)funds_left(funds) / per_second);
}

struct funds funds_of(const struct books *books, const char *project, const char *user)
{
	static const struct balance untouched;
	const struct holder *holder = *user ? NULL : holder_find(&books->policy->projects, project);
	const struct balance *found = balance_find(&books->balances, project, user),
			     *balance = found ? found : &untouched;
	int64_t allocated = holder ? holder->points : 0, now = books->now_ms / 1000;
	struct funds funds = {
		project,
		user,
		.is_limited = holder && !holder->is_unlimited &&
			      (holder->has_points || balance->was_granted),
		.limit = sum(allocated, balance->granted),
		.first = allocated ? allocated : balance->first_grant,
		.jobs = balance->jobs,
		.front_end = balance->front_end,
	};
	int64_t since =
		count_running(books, &funds, balance->used_since ? balance->used_since : now);

	funds.is_out = funds.is_limited && funds_left(&funds) <= 0;
	funds.is_low =
		funds.is_limited &&
		funds_left(&funds) <= funds.limit / 100 * books->policy->charging.warn_percent;
	funds.is_low |= funds.is_out;
	forecast(&funds, balance, since, now);
	return funds;
}

const char *funds_sentence(struct arena *arena, const struct funds *funds)
{
	if (!funds->is_limited)
		return arena_printf(arena, "project %s has no limit on its points", funds->project);
	if (funds->is_out)
		return arena_printf(arena,
				    "project %s has run out of points (it has used %s of %s)",
				    funds->project, points_format(arena, funds_used(funds)),
				    points_format(arena, funds->limit));
	return arena_printf(arena, "project %s has %s of its %s points left", funds->project,
			    points_format(arena, funds_left(funds)),
			    points_format(arena, funds->limit));
}
