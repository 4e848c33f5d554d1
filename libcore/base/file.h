/* Files and folders. Every descriptor is close-on-exec. On failure errno still tells the cause. */
#ifndef TICKQ_BASE_FILE_H
#define TICKQ_BASE_FILE_H

#include "libcore/base/codec.h"

#include <sys/types.h>

/* Closes it if it is open, and sets it to -1. Keeps errno. Not for files being written. */
void fd_close(int *fd);

MUST_CHECK bool fd_write_all(int fd, const void *data, size_t size);
MUST_CHECK bool fd_set_nonblocking(int fd);

/* Appends up to the end of the file; fails with EFBIG as soon as there is more than `limit`. */
MUST_CHECK bool fd_read_all(int fd, size_t limit, struct buf *out);
MUST_CHECK bool file_read(const char *path, size_t limit, struct buf *out);

/* For the small files of /proc and /sys: the text, or "" if it cannot be read. */
const char *file_peek(struct arena *arena, const char *path);
/* Writes to one of them. */
MUST_CHECK bool file_poke(const char *path, const char *text);

enum durability { VOLATILE, DURABLE };

/* For a file that nobody looks at yet, so that it needs no draft. On failure errno says why. */
MUST_CHECK bool file_create(const char *path, struct bytes contents, mode_t mode,
			    struct error *err);

/* Readers see the old contents or the new. A DURABLE file survives a power cut. Mode 0600. */
MUST_CHECK bool file_replace(struct arena *arena, const char *path, struct bytes contents,
			     enum durability durability, struct error *err);

/* The same, durable, with another mode. */
MUST_CHECK bool file_publish(struct arena *arena, const char *path, struct bytes contents,
			     mode_t mode, struct error *err);
MUST_CHECK bool record_save(struct arena *arena, const char *path, const struct schema *schema,
			    const void *record, enum durability durability, struct error *err);
MUST_CHECK bool record_load(struct arena *arena, const char *path, const struct schema *schema,
			    void *record, struct error *err);

MUST_CHECK bool folder_sync(const char *path, struct error *err);
bool is_folder(const char *path);
/* A path that may be relative to `folder`, with its links followed as far as it exists. */
const char *path_resolve(struct arena *arena, const char *folder, const char *path);
/* The kind, such as "NFS", if the path is on a network file system; else NULL. */
const char *network_file_system(const char *path);

/* Makes the folder and its parents as needed, for this user alone. */
MUST_CHECK bool folder_make(struct arena *arena, const char *path, struct error *err);

/* Likewise, but one that exists must be this user's, and closed to the writes of others. */
MUST_CHECK bool folder_make_private(struct arena *arena, const char *path, struct error *err);

/* A private folder of this user's under /var/tmp, which is on local disk and outlives a boot. */
MUST_CHECK bool folder_on_local_disk(struct arena *arena, const char **path, struct error *err);

/* Removes a tree of any depth. Follows no link and enters no other file system. */
MUST_CHECK bool tree_remove(const char *path, struct error *err);

#endif
