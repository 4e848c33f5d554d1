/*
 * A job's cgroup, where the node has version 2 with the cpuset and memory controllers. All of them
 * lie under /sys/fs/cgroup/tickq, beside "keepers", which holds the shepherds. An empty path stands
 * for no cgroup, on which every function does nothing.
 */
#ifndef TICKQ_NODE_CGROUP_H
#define TICKQ_NODE_CGROUP_H

#include "libcore/base/arena.h"

bool cgroup_is_available(struct arena *arena);

/*
 * Moves this process among the keepers, out of reach of the session or service that started it,
 * and gives the path that the job's cgroup would have. Empty if there can be none.
 */
const char *cgroup_prepare(struct arena *arena, const char *name);

/* No CPUs means all; no memory means no limit. */
MUST_CHECK bool cgroup_make(struct arena *arena, const char *path, const struct int_list *cpus,
			    int64_t memory, struct error *err);
MUST_CHECK bool cgroup_join(struct arena *arena, const char *path, struct error *err);

int64_t cgroup_cpu_ms(struct arena *arena, const char *path);

/* Whether the kernel has killed in it for passing its own limit. */
bool cgroup_ran_out_of_memory(struct arena *arena, const char *path);

/* Waits a moment. True when no process is left in it. */
bool cgroup_kill(const char *path);
void cgroup_remove(const char *path);

#endif
