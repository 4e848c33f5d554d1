/* What qconf shows of the site, and where to make the changes that it refuses. */
#ifndef TICKQ_DIALECT_GE_CONFIGURATION_H
#define TICKQ_DIALECT_GE_CONFIGURATION_H

#include "libcore/dialect/ge/instances.h"

/* -sql, -sel, -spl and -sc. */
void ge_show_queue_names(const struct ge_site *site, struct buf *out);
void ge_show_host_names(const struct ge_site *site, struct buf *out);
void ge_show_environment_names(const struct ge_site *site, struct buf *out);
void ge_show_complexes(const struct ge_site *site, struct buf *out);

/* -sq: each queue, or with QUEUE@NODE each instance, that matches. ERROR_UNKNOWN_QUEUE for none. */
MUST_CHECK bool ge_show_queues(const struct ge_site *site, const char *pattern, struct buf *out,
			       struct error *err);

/* What to do in place of an option of Grid Engine's qconf; NULL if it is none that changes. */
const char *ge_change_cure(const char *option);

#endif
