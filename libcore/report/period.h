/* Periods as people type them, and the steps into which one is divided. All in local time. */
#ifndef TICKQ_REPORT_PERIOD_H
#define TICKQ_REPORT_PERIOD_H

#include "libcore/base/arena.h"
#include "libcore/base/units.h"

#define STEP_LIMIT 5000

/* From `since`, up to but not including `until`. */
struct period {
	int64_t since, until;
	bool is_recent; /* it was given as so long before now */
};

/*
 * A year, quarter, month or day; "last month" and the like; or so long before `now`. A date with a
 * time is a period of no length. `what` names the value in the message.
 */
MUST_CHECK bool period_parse(const char *what, const char *text, int64_t now, struct period *period,
			     struct error *err);

enum pace {
	PACE_MINUTE,
	PACE_QUARTER_HOUR,
	PACE_HOUR,
	PACE_SIX_HOURS,
	PACE_DAY,
	PACE_WEEK,
	PACE_MONTH,
	PACE_QUARTER,
	PACE_YEAR,
	PACE_COUNT
};

struct pace_form {
	const char *name;
	int64_t seconds;    /* from a day up, roughly */
	const char *layout; /* of a label on an axis, for strftime */
};

extern const struct pace_form paces[PACE_COUNT];

/* PACE_COUNT if there is none of that name. */
enum pace pace_named(const char *name);

/* The finest that gives no more than about so many steps. */
enum pace pace_for(struct period period, int64_t steps);

/*
 * The start of the step that is so many after the one that holds the date. Weeks start on Monday.
 */
int64_t pace_step(enum pace pace, int64_t date, int steps);

#endif
