/* Counting jobs against their holders' limits. */
#ifndef TICKQ_POLICY_QUOTA_H
#define TICKQ_POLICY_QUOTA_H

#include "libcore/policy/snapshot.h"

/* One for each quota of the census, by its place. */
struct tally {
	int64_t running[MEASURE_COUNT], eligible, submitted;
};

/* With the snapshot's running jobs counted; NULL if memory runs out. */
struct tally *quota_tally(struct arena *arena, const struct snapshot *snapshot);

void quota_count_running(struct tally *tallies, const struct party *party, int64_t cores,
			 int64_t gpus);

/* Each is true if one more such job stays within the limits. If not, `wait` names the limit. */
bool quota_may_run(const struct tally *tallies, const struct party *party, int64_t cores,
		   int64_t gpus, bool soft, struct wait *wait);
bool quota_may_queue(const struct tally *tallies, const struct party *party, struct wait *wait);

/*
 * At submission: ERROR_TOO_LARGE if it could never run, and ERROR_TOO_MANY if too many are there.
 * An altered job adds nothing to the quotas of its `former` party, which is NULL for a new one.
 */
MUST_CHECK bool quota_admit(const struct tally *tallies, const struct party *party,
			    const struct party *former, int64_t cores, int64_t gpus, int64_t tasks,
			    struct error *err);

void quota_count_queued(struct tally *tallies, const struct party *party);
void quota_count_submitted(struct tally *tallies, const struct party *party, int64_t tasks);

#endif
