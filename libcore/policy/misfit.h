/* Saying, with both numbers, why a job can never fit. A failure is ERROR_TOO_LARGE. */
#ifndef TICKQ_POLICY_MISFIT_H
#define TICKQ_POLICY_MISFIT_H

#include "libcore/model/site.h"

/* If more is asked than there is: "it asks for N cores<where>, and <holder> M". */
MUST_CHECK bool amount_check(struct arena *arena, struct amount asked, const char *where,
			     struct amount there, const char *holder, struct error *err);

/* Whether the job would fit if the nodes were empty, and how many cores it would then hold. */
MUST_CHECK bool place_check(struct arena *arena, const struct site_node_list *nodes,
			    const struct credentials *credentials,
			    const struct resources *resources, int64_t *cores_held,
			    struct error *err);

#endif
