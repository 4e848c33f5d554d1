/*
 * Another batch system's configuration, as a tickq.conf. A reader gathers that system's facts
 * (facts.h), a translator takes those that it can express into a sketch (sketch.h), and every fact
 * that is left is listed. It needs no instance, and changes nothing.
 */
#ifndef TICKQ_ADMIN_IMPORT_IMPORT_H
#define TICKQ_ADMIN_IMPORT_IMPORT_H

#include "libcore/base/buf.h"

struct imported {
	struct buf text; /* config_parse has accepted it; the omissions are comments at its end */
	int64_t nodes, queues, omissions;
};

/* From what qmgr and pbsnodes print, and TORQUE's nodes file. The path "-" is standard input. */
MUST_CHECK bool import_files(struct arena *arena, const struct text_list *paths,
			     struct imported *result, struct error *err);

/* From a running Grid Engine. A name with no slash is sought in PATH, passing over tickq's own. */
MUST_CHECK bool import_grid_engine(struct arena *arena, const char *qconf, struct imported *result,
				   struct error *err);

#endif
