/*
 * The processes of a job. The shepherd is a subreaper, so while it lives they are exactly its
 * descendants, however often they fork or change session.
 */
#ifndef TICKQ_NODE_FAMILY_H
#define TICKQ_NODE_FAMILY_H

#include "libcore/base/procfs.h"
#include "libcore/node/claim.h"

/* The descendants of this process. */
struct process_list family_list(struct arena *arena);
void family_signal(const struct process_list *family, int signal_number);

/* Of the living, and of all that this process has waited for. */
int64_t family_cpu_ms(const struct process_list *family);

/*
 * The resident memory that they need: pages that they share count once, and pages of files,
 * which the kernel can drop, do not. That is costly to learn, so a rough figure, which is never
 * too low, is returned if it is no more than `of_interest`.
 */
int64_t family_memory(struct arena *arena, const struct process_list *family, int64_t of_interest);

/*
 * Without their shepherd: kills the processes last seen, those with the job's cookie in their
 * environment or in the session of one such, and all their descendants. True when none is left.
 */
bool family_kill_strays(const struct claim_state *state);

/* Whether this process descends from the shepherd of a job of that spool. */
bool family_includes_us(struct arena *arena, const char *spool_id);

#endif
