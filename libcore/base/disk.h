/* The room on this host's file systems, and this process's quotas there, as the kernel has them. */
#ifndef TICKQ_BASE_DISK_H
#define TICKQ_BASE_DISK_H

#include "libcore/base/arena.h"

/* Of bytes, or of files. A limit of 0 is none. */
struct allowance {
	int64_t used, soft, hard;
	int64_t grace_ends; /* the date from which the soft limit is enforced; 0 while under it */
};

struct disk_quota {
	bool is_group;
	const char *name;
	struct allowance bytes, files;
};

enum quota_state {
	QUOTAS_ON,
	QUOTAS_OFF,
	QUOTAS_UNKNOWN, /* the kernel cannot tell, as when a server keeps them */
};

struct disk {
	const char *device, *mount, *type;
	int64_t size, free; /* free for an ordinary user */
	enum quota_state state;
	const char *trouble; /* why they are unknown, as a clause */

	/* The user's, the usual group's, and those of the other groups that have limits. */
	struct LIST_OF(struct disk_quota) quotas;
};
struct disk_list LIST_OF(struct disk);

/* Adds the file system that holds the path, unless it is in the list. */
MUST_CHECK bool disks_add(struct arena *arena, const char *path, struct disk_list *disks,
			  struct error *err);

/* Adds each local one on which this user, or a group of theirs, has a limit. */
MUST_CHECK bool disks_add_limited(struct arena *arena, struct disk_list *disks, struct error *err);

#endif
