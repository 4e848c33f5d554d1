/* Other processes, as /proc shows them. Any of them may be gone by the time it is looked at. */
#ifndef TICKQ_BASE_PROCFS_H
#define TICKQ_BASE_PROCFS_H

#include "libcore/base/arena.h"

#include <sys/types.h>

struct process {
	pid_t pid, parent, session;
	char name[16];
	char state; /* R, S, T, Z ... */
	int64_t threads;
	int64_t born;	  /* clock ticks after boot: with the pid, it names one process for good */
	int64_t cpu_ms;	  /* with that of the children that it has waited for */
	int64_t resident; /* bytes */
};
struct process_list LIST_OF(struct process);

MUST_CHECK bool procfs_read(pid_t pid, struct process *process);
struct process_list procfs_all(struct arena *arena);

/* Adds to the family every descendant of its members. */
void procfs_add_descendants(struct arena *arena, struct process_list *family);

/* Whether the text occurs in one of the process's files, such as "environ" or "cmdline". */
bool procfs_mentions(struct arena *arena, pid_t pid, const char *file, const char *text);

/* Its real user. */
MUST_CHECK bool procfs_user(struct arena *arena, pid_t pid, uid_t *uid);

/* Resident bytes that the kernel could not simply drop, shared pages counted in part; or -1. */
int64_t procfs_own_memory(struct arena *arena, pid_t pid);

/* Whether the file that it was started from has been removed or replaced. */
bool procfs_program_is_gone(pid_t pid);

const char *procfs_boot_id(struct arena *arena);

/* Whether process 1 is systemd. */
bool procfs_has_systemd(void);

#endif
