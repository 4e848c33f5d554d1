/* Options and operands that several of the PBS commands share, other than those of a job. */
#ifndef TICKQ_DIALECT_PBS_SELECTION_H
#define TICKQ_DIALECT_PBS_SELECTION_H

#include "libcore/base/options.h"
#include "libcore/model/request.h"

/* Of qhold and qrls, and of qdel; they fill in a struct request. */
extern const struct option pbs_hold_options[], pbs_delete_options[];

/* -W force, for a struct request. */
MUST_CHECK bool pbs_set_force(void *request, const char *value, struct error *err);

/* The value of -F, or NULL. */
MUST_CHECK bool pbs_parse_format(const char *text, bool *json, struct error *err);

/* USER[@HOST][,...], or NULL. */
struct text_list pbs_parse_users(struct arena *arena, const char *text);

/*
 * Puts job ids among the request's names, and QUEUE[@SERVER] among its queues. @SERVER means all.
 */
void pbs_sort_operands(struct arena *arena, const struct text_list *operands,
		       struct request *request);

#endif
