/* How TORQUE's commands name the tasks of arrays. */
#ifndef TICKQ_DIALECT_TORQUE_SELECTION_H
#define TICKQ_DIALECT_TORQUE_SELECTION_H

#include "libcore/base/buf.h"

/* The ids of those tasks of each array, for a list like 1,4,7-9. With no list, the arrays'. */
MUST_CHECK bool torque_name_tasks(struct arena *arena, const struct text_list *arrays,
				  const char *tasks, struct text_list *names, struct error *err);

#endif
