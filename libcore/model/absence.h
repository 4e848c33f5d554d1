/* The record of when nodes were not there for everyone's jobs. */
#ifndef TICKQ_MODEL_ABSENCE_H
#define TICKQ_MODEL_ABSENCE_H

#include "libcore/model/node.h"
#include "libcore/model/reservation.h"

#define OPEN_ENDED INT64_MAX

/* Stored in the spool: add at the end. */
enum absence_kind { ABSENCE_DOWN, ABSENCE_MAINTENANCE, ABSENCE_RESERVATION, ABSENCE_KIND_COUNT };

extern const char *const absence_kind_names[ABSENCE_KIND_COUNT];

struct absence {
	enum absence_kind kind;
	const char *name; /* of the node, the window or the reservation */
	int64_t start, end;
	struct lodging_list lodgings; /* none means every node, and no cores a whole one */
};
struct absence_list LIST_OF(struct absence);

extern const struct schema absence_schema;

/* What makes nodes absent at present, or is to. */
struct absence_causes {
	const struct node_list *nodes;
	const struct node_record_list *records;
	const struct maintenance_list *maintenance;
	const struct reservation_list *reservations;
};

struct absence_review {
	struct absence_list open; /* under way, or still to come; one for each kind and name */
	struct absence_list over; /* since the last review */
	bool has_changed;
};

/* `open` is that of the last review, however long ago it was. */
struct absence_review absences_review(struct arena *arena, const struct absence_list *open,
				      const struct absence_causes *causes, int64_t now);

/* Appends the windows that end after `since` and start before `until`. */
void absences_add_windows(struct arena *arena, const struct maintenance *maintenance, int64_t since,
			  int64_t until, struct absence_list *absences);

#endif
