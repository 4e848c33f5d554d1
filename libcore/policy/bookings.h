/* Which cores and GPUs of each node are taken, by which job, and until when. */
#ifndef TICKQ_POLICY_BOOKINGS_H
#define TICKQ_POLICY_BOOKINGS_H

#include "libcore/policy/place.h"

#define NO_END INT64_MAX

/* One slot of one job. */
struct booking {
	size_t node;
	struct amount amount;
	const struct resources *resources; /* of the whole job */
	int64_t end;			   /* by the walltime, or NO_END */
	size_t sequence; /* the same for all slots of a job, and larger for a later job */
};
struct booking_list LIST_OF(struct booking);

/* The sum of some bookings on one node. */
struct load {
	struct amount amount;
	int64_t slots, exclusive_slots;
};

struct bookings {
	struct arena *arena;
	const struct site_node_list *nodes;
	struct booking_list list;
	struct load *loads;
	struct numbers_in_use *numbers;
	size_t jobs;
};

/* Books what the snapshot's jobs hold. False if memory runs out. */
MUST_CHECK bool bookings_open(struct bookings *bookings, struct arena *arena,
			      const struct snapshot *snapshot);

/* Books a placed job, giving it the lowest free cores and GPUs. */
struct slot_list bookings_add(struct bookings *bookings, const struct resources *resources,
			      const struct piece_list *pieces, int64_t now);

/* `sign` is 1 to add the booking, and -1 to take it away. */
void load_change(struct load *load, struct amount amount, bool exclusive, int64_t sign);
struct vacancy load_vacancy(const struct load *load, struct amount capacity);

#endif
