/*
 * Grid Engine. The kinds of object are queue, node, group, userset, project, user, complex, share
 * (named by its id) and quota; and, with the name "", global (that host), conf, sched and site,
 * whose facts are the managers, operators, parallel environments and so on.
 */
#ifndef TICKQ_ADMIN_IMPORT_GE_H
#define TICKQ_ADMIN_IMPORT_GE_H

#include "libcore/admin/import/sketch.h"

#define GE_GPUS "gpu gpus ngpus"

/* Uses only the options of qconf that show. An attribute that is NONE gives no fact. */
MUST_CHECK bool ge_read(struct facts *facts, const char *qconf, struct error *err);

/* The items of a list, between commas or blanks. NONE has none. */
struct text_list ge_items(struct arena *arena, const char *list);

/* The users and @groups of the user sets that the list names. */
struct text_list ge_people(struct sketch *sketch, const char *sets);

void ge_translate_queues(struct sketch *sketch);
/* After those: projects, the share tree and the quotas. */
void ge_translate_policy(struct sketch *sketch);

extern const struct hint ge_hints[];

#endif
