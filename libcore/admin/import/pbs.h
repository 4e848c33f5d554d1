/* OpenPBS and TORQUE. The kinds of object are qmgr's; the server's name is "". */
#ifndef TICKQ_ADMIN_IMPORT_PBS_H
#define TICKQ_ADMIN_IMPORT_PBS_H

#include "libcore/admin/import/sketch.h"

#define AVAILABLE "resources_available."

/* Adds the facts of one file, in which the forms may be mixed. It must have one of them. */
MUST_CHECK bool pbs_read(struct facts *facts, const char *name, struct bytes file,
			 struct error *err);

const char *pbs_unquoted(struct arena *arena, const char *text);

void pbs_translate_nodes(struct sketch *sketch);
/* After those, and once the queue has its section: confines it to its nodes. */
void pbs_place_queue(struct sketch *sketch, const struct object *queue, struct stanza *stanza);

extern const struct hint pbs_hints[];

#endif
