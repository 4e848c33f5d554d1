/*
 * Work on the spool as a whole, for root or its owner. These name files, so they are not requests.
 */
#ifndef TICKQ_ADMIN_UPKEEP_H
#define TICKQ_ADMIN_UPKEEP_H

#include "libcore/config/instance.h"

/* Without `force` an existing file is left alone. */
MUST_CHECK bool upkeep_backup(const struct instance *instance, struct arena *arena,
			      const char *path, bool force, struct error *err);

struct restoration {
	int64_t held;	     /* jobs and arrays */
	int64_t interrupted; /* jobs and tasks that were running at the time of the backup */
	int64_t next_number;
};

/*
 * Any unfinished job of the backup may have run since, so all are held. Without `force` a spool
 * that has unfinished jobs of its own is left alone.
 */
MUST_CHECK bool upkeep_restore(const struct instance *instance, struct arena *arena,
			       const char *path, bool force, struct restoration *outcome,
			       struct error *err);

#endif
