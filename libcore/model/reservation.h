/* Stretches of time in which nodes are not for everyone's jobs: advance reservations and
 * maintenance. */
#ifndef TICKQ_MODEL_RESERVATION_H
#define TICKQ_MODEL_RESERVATION_H

#include "libcore/base/units.h"
#include "libcore/model/resources.h"

/* Stored in the spool. Its jobs name it as their queue: R and its number. */
struct reservation {
	int64_t number;
	const char *name, *owner;
	struct text_list users; /* and @groups */
	int64_t start, end;
	struct lodging_list lodgings;
};
struct reservation_list LIST_OF(struct reservation);

extern const struct schema reservation_schema;

const char *reservation_label(struct arena *arena, int64_t number);

/* 0 unless the text is R12 or R12.SERVER. */
int64_t reservation_number(const char *label);

/* NULL if it is not there. */
const struct reservation *reservation_find(const struct reservation_list *list, const char *label);

struct maintenance {
	const char *name;
	int64_t start, duration; /* a weekly one starts so many seconds after Sunday 00:00 */
	bool weekly;
	struct text_list nodes; /* none means all */
};
struct maintenance_list LIST_OF(struct maintenance);

/* "YYYY-MM-DD HH:MM", with optional seconds, in local time. */
MUST_CHECK bool parse_local_date(const char *what, const char *text, int64_t *date,
				 struct error *err);

/* That, for one window; or "Tue 08:00", for one each week. */
MUST_CHECK bool maintenance_parse_start(const char *text, struct maintenance *maintenance,
					struct error *err);

/* The start of its first window that ends after `now`, or 0. A weekly one keeps to local time. */
int64_t maintenance_next(const struct maintenance *maintenance, int64_t now);

#endif
