/* The kernel's process accounting files, in version 3 of acct(5), plain or compressed by gzip. */
#ifndef TICKQ_ADMIN_PACCT_H
#define TICKQ_ADMIN_PACCT_H

#include "libcore/base/procfs.h"

#define PACCT_LIMIT ((size_t)(1024 * MIB)) /* of one file, uncompressed */

/* Its whole records, in the order in which their processes ended. */
struct pacct {
	const char *path;
	struct bytes records;
	size_t count;
};

struct pacct_record {
	pid_t pid, parent;
	uid_t uid;
	char name[17];
	int64_t began, ended, cpu_ms;
};

/* How many records the file has now; SIZE_MAX if it is compressed, and so no longer grows. */
MUST_CHECK bool pacct_measure(const char *path, size_t *count, struct error *err);

MUST_CHECK bool pacct_read(struct arena *arena, const char *path, struct pacct *file,
			   struct error *err);
struct bytes pacct_bytes(const struct pacct *file, size_t place);
struct pacct_record pacct_at(const struct pacct *file, size_t place);

#endif
