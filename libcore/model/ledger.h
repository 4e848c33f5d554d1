/*
 * The ledger of points, and the balances that follow from it. Entries are only ever appended, and a
 * balance is changed only by balance_apply, so replaying the ledger gives the balances again.
 */
#ifndef TICKQ_MODEL_LEDGER_H
#define TICKQ_MODEL_LEDGER_H

#include "libcore/model/job.h"
#include "libcore/model/shares.h"

#define RECENT_DAYS 30

/* Stored in the spool: add at the end. */
enum entry_kind {
	ENTRY_ALLOCATION, /* a project's configured points, or a change in them */
	ENTRY_GRANT,	  /* a negative one takes points back */
	ENTRY_CARRY,	  /* what was left of the period before */
	ENTRY_JOB,	  /* a run; or as much of it as had passed when a period closed */
	ENTRY_FRONT_END,
	ENTRY_REFUND,
	ENTRY_PERIOD, /* of no project: every balance starts again */
	ENTRY_KIND_COUNT
};

extern const char *const entry_kind_names[ENTRY_KIND_COUNT];

struct posting {
	int64_t serial, date; /* from 1, with no gap */
	enum entry_kind kind;
	const char *project, *user; /* the user is empty unless it is a charge or a refund */
	int64_t amount;		    /* not negative in a charge or a refund */
	struct job_id job;	    /* number 0 for none */
	int64_t began;		    /* the work that is charged */
	const char *by, *why;
	const char *period; /* the name of the one that it opens */
};
struct posting_list LIST_OF(struct posting);

/* What was charged on one day, counted from the epoch. */
struct spending {
	int64_t day, amount;
};

/* In the present period: of one user in a project or, with no user, of the whole project. */
struct balance {
	const char *project, *user;
	int64_t allocated, granted, first_grant; /* `granted` has what was carried over too */
	int64_t jobs, front_end;		 /* charged, less refunds */
	bool was_granted;			 /* in any period */
	int64_t used_since;
	struct LIST_OF(struct spending) recent; /* both outlast a period */
	bool is_warned; /* that it is low; the one thing not in the ledger */
};
struct balance_list LIST_OF(struct balance);

extern const struct schema posting_schema, balance_schema, funds_schema;

/* For an entry of its project, and its user if it has one; or a new period. */
void balance_apply(struct arena *arena, struct balance *balance, const struct posting *entry);
bool balances_agree(const struct balance *a, const struct balance *b);

/* NULL if it is not there. The list is sorted by project, and then by user. */
const struct balance *balance_find(const struct balance_list *balances, const char *project,
				   const char *user);

/* A balance as it stands now, with the jobs that run. */
struct funds {
	const char *project, *user;
	bool is_limited; /* never, for a user */
	int64_t limit, first;
	int64_t jobs, front_end, running;
	int64_t hourly;	  /* the most that the running jobs can spend */
	int64_t daily;	  /* spent, on average, in the last RECENT_DAYS days */
	int64_t runs_out; /* the date, at that rate; 0 if there is none within a century */
	bool is_low, is_out;
};
struct funds_list LIST_OF(struct funds);

/*
 * Running jobs count up to `now_ms`; or, if `reported_only`, only as far as their nodes have said.
 */
struct books {
	const struct policy *policy;
	struct balance_list balances;
	struct job_list jobs; /* those that are placed, at least */
	int64_t now_ms;
	bool reported_only;
};

/* With an empty user, the project's. Its configured points count, whether entered yet or not. */
struct funds funds_of(const struct books *books, const char *project, const char *user);

int64_t funds_used(const struct funds *funds);
int64_t funds_left(const struct funds *funds); /* negative if overdrawn */

/* "project chem has 1,200 of its 240,000 points left", or "... has run out of points: ...". */
const char *funds_sentence(struct arena *arena, const struct funds *funds);

#endif
