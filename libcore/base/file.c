#include "libcore/base/file.h"

#include "libcore/base/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#define RECORD_LIMIT ((size_t)(64 * MIB))
#define TREE_DEPTH 32

void fd_close(int *fd)
{
	int cause = errno;

	if (*fd >= 0)
		BEST_EFFORT(close(*fd));
	*fd = -1;
	errno = cause;
}

bool fd_write_all(int fd, const void *data, size_t size)
{
	for (size_t done = 0; done < size;) {
		ssize_t count = write(fd, (const char *)data + done, size - done);

		/* Someone else may have made a terminal or a pipe of ours non-blocking. */
		if (count < 0 && errno == EAGAIN)
			BEST_EFFORT(poll(&(struct pollfd){ .fd = fd, .events = POLLOUT }, 1, -1));
		else if (count < 0 && errno != EINTR)
			return false;
		done += (size_t)MAX(count, 0);
	}
	return true;
}

bool fd_set_nonblocking(int fd)
{
	int flags = fcntl(fd, F_GETFL);

	return flags >= 0 && fcntl(fd, F_SETFL, flags | O_NONBLOCK) == 0;
}

/* What is yet to be read of an ordinary file; 0 if that is not known. */
static size_t bytes_left(int fd)
{
	struct stat status;
	off_t at = lseek(fd, 0, SEEK_CUR);

	return at >= 0 && fstat(fd, &status) == 0 && S_ISREG(status.st_mode) ?
		       (size_t)MAX(status.st_size - at, 0) :
		       0;
}

bool fd_read_all(int fd, size_t limit, struct buf *out)
{
	for (bool is_first = true;; is_first = false) {
		char block[16 * KIB];
		ssize_t count = read(fd, block, sizeof block);

		if (count < 0 && errno == EINTR)
			continue;
		if (count <= 0)
			return count == 0;
		/* A large file is refused unread, or gets its room at once. */
		size_t coming =
			(size_t)count + (is_first && count == sizeof block ? bytes_left(fd) : 0);
		if (out->size + coming > limit) {
			errno = EFBIG;
			return false;
		}
		if (!buf_reserve(out, coming)) {
			errno = ENOMEM;
			return false;
		}
		buf_add(out, block, (size_t)count);
	}
}

bool file_read(const char *path, size_t limit, struct buf *out)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
	bool ok = fd >= 0 && fd_read_all(fd, limit, out);

	fd_close(&fd);
	return ok;
}

const char *file_peek(struct arena *arena, const char *path)
{
	struct buf text = { .arena = arena };

	return file_read(path, (size_t)(4 * MIB), &text) ? buf_text(&text) : "";
}

bool file_poke(const char *path, const char *text)
{
	int fd = open(path, O_WRONLY | O_CLOEXEC);
	bool ok = fd >= 0 && fd_write_all(fd, text, strlen(text));

	fd_close(&fd);
	return ok;
}

bool file_create(const char *path, struct bytes contents, mode_t mode, struct error *err)
{
	int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
	bool written = fd >= 0 && fd_write_all(fd, contents.data, contents.size);

	return (fd >= 0 && close(fd) == 0 && written) || fail_errno(err, "cannot write %s", path);
}

static bool replace(struct arena *arena, const char *path, struct bytes contents, mode_t mode,
		    enum durability durability, struct error *err)
{
	const char *draft = arena_printf(arena, "%s.new", path), *folder = path_folder(arena, path);

	if (!arena_check(arena, err))
		return false;
	int fd = open(draft, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NOFOLLOW, 0600);
	if (fd < 0)
		return fail_errno(err, "cannot write %s", path);
	bool written = fd_write_all(fd, contents.data, contents.size) &&
		       (mode == 0600 || fchmod(fd, mode) == 0) &&
		       (durability == VOLATILE || fsync(fd) == 0);
	if (close(fd) != 0 || !written || rename(draft, path) != 0) {
		int cause = errno;

		BEST_EFFORT(unlink(draft));
		errno = cause;
		return fail_errno(err, "cannot write %s", path);
	}
	return durability == VOLATILE || folder_sync(folder, err);
}

bool file_replace(struct arena *arena, const char *path, struct bytes contents,
		  enum durability durability, struct error *err)
{
	return replace(arena, path, contents, 0600, durability, err);
}

bool file_publish(struct arena *arena, const char *path, struct bytes contents, mode_t mode,
		  struct error *err)
{
	return replace(arena, path, contents, mode, DURABLE, err);
}

bool record_save(struct arena *arena, const char *path, const struct schema *schema,
		 const void *record, enum durability durability, struct error *err)
{
	struct buf encoded = { .arena = arena };

	codec_encode(&encoded, schema, record);
	return file_replace(arena, path, buf_bytes(&encoded), durability, err);
}

bool record_load(struct arena *arena, const char *path, const struct schema *schema, void *record,
		 struct error *err)
{
	struct buf encoded = { .arena = arena };

	if (!file_read(path, RECORD_LIMIT, &encoded))
		return fail_errno(err, "cannot read %s", path);
	if (codec_decode(arena, schema, buf_bytes(&encoded), record, err))
		return true;
	error_set(err, ERROR_SYSTEM, "cannot read %s: %s", path, err->text);
	errno = arena->exhausted ? ENOMEM : EBADMSG;
	return false;
}

bool folder_sync(const char *path, struct error *err)
{
	int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	bool ok = (fd >= 0 && fsync(fd) == 0) || fail_errno(err, "cannot sync %s", path);

	fd_close(&fd);
	return ok;
}

const char *path_resolve(struct arena *arena, const char *folder, const char *path)
{
	const char *whole = path_within(arena, folder, path);
	char real[PATH_MAX], next[PATH_MAX];
	int missing = 0; /* of the last names in `real` */

	if (realpath(whole, real))
		return arena_printf(arena, "%s", real);
	if (strlen(whole) >= PATH_MAX || !realpath(*whole == '/' ? "/" : ".", real))
		return whole;
	struct text_list names = text_split(arena, whole, '/');
	list_each (name, &names) {
		if (!**name || text_is(*name, "."))
			continue;
		if (missing && text_is(*name, "..")) {
			*strrchr(real, '/') = '\0';
			missing--;
			continue;
		}
		if (snprintf(next, sizeof next, "%s/%s", text_is(real, "/") ? "" : real, *name) >=
		    (int)sizeof next)
			return whole;
		if (missing || !realpath(next, real)) {
			memcpy(real, next, strlen(next) + 1);
			missing++;
		}
	}
	return arena_printf(arena, "%s", text_or(real, "/"));
}

bool is_folder(const char *path)
{
	struct stat status;

	return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

const char *network_file_system(const char *path)
{
	static const struct {
		uint32_t magic;
		const char *name;
	} kinds[] = {
		{ 0x6969, "NFS" },	  { 0x517b, "SMB" },	    { 0xff534d42, "SMB" },
		{ 0xfe534d42, "SMB" },	  { 0x0bd00bd0, "Lustre" }, { 0x47504653, "GPFS" },
		{ 0x19830326, "BeeGFS" }, { 0x00c36400, "CephFS" }, { 0x5346414f, "AFS" },
		{ 0x6b414653, "AFS" },	  { 0xaad7aaea, "PanFS" },
	};
	struct statfs status;

	if (statfs(path, &status) != 0)
		return NULL;
	for (size_t i = 0; i < COUNT_OF(kinds); i++)
		if ((uint32_t)status.f_type == kinds[i].magic)
			return kinds[i].name;
	return NULL;
}

bool folder_make(struct arena *arena, const char *path, struct error *err)
{
	if (is_folder(path))
		return true;
	bool missing = errno == ENOENT;
	const char *parent = path_folder(arena, path);
	if (!arena_check(arena, err) ||
	    (missing && !text_is(parent, path) && !folder_make(arena, parent, err)))
		return false;
	if (mkdir(path, 0700) != 0 && !(errno == EEXIST && is_folder(path)))
		return fail_errno(err, "cannot make the folder %s", path);
	BEST_EFFORT(folder_sync(parent, err)); /* a parent that we may not read cannot be synced */
	return true;
}

bool folder_make_private(struct arena *arena, const char *path, struct error *err)
{
	struct stat status;

	if (lstat(path, &status) != 0) {
		if (!folder_make(arena, path, err))
			return false;
		if (lstat(path, &status) != 0)
			return fail_errno(err, "cannot use %s", path);
	}
	if (status.st_uid != geteuid())
		return fail(err, ERROR_SYSTEM, "%s belongs to user id %u, not to you", path,
			    status.st_uid);
	if (S_ISLNK(status.st_mode) && stat(path, &status) != 0)
		return fail_errno(err, "cannot follow the link %s", path);
	if (!S_ISDIR(status.st_mode))
		return fail(err, ERROR_SYSTEM, "%s is not a folder; move it away", path);
	if (status.st_mode & (S_IWGRP | S_IWOTH))
		return fail(err, ERROR_SYSTEM, "others can write in %s; run chmod 700 on it", path);
	return true;
}

bool folder_on_local_disk(struct arena *arena, const char **path, struct error *err)
{
	*path = arena_printf(arena, "/var/tmp/tickq-%u", geteuid());
	return folder_make_private(arena, *path, err);
}

struct removal {
	dev_t device;
	int top;
	unsigned lifted; /* folders that lay too deep, and were moved up to the top */
};

static bool remove_entry(struct removal *removal, int parent, const char *name, int depth);

static bool empty_folder(struct removal *removal, int fd, int depth)
{
	DIR *folder = fdopendir(fd);
	bool ok = true;
	unsigned lifted;

	if (!folder) {
		fd_close(&fd);
		return false;
	}
	if (depth == 0)
		removal->top = fd;
	do {
		lifted = removal->lifted;
		rewinddir(folder);
		for (const struct dirent *entry; (entry = readdir(folder));)
			if (!text_is(entry->d_name, ".") && !text_is(entry->d_name, ".."))
				ok &= remove_entry(removal, fd, entry->d_name, depth + 1);
	} while (depth == 0 && lifted != removal->lifted);
	return closedir(folder) == 0 && ok;
}

static bool remove_entry(struct removal *removal, int parent, const char *name, int depth)
{
	struct stat status;
	char new_name[32];

	if (fstatat(parent, name, &status, AT_SYMLINK_NOFOLLOW) != 0)
		return errno == ENOENT;
	if (!S_ISDIR(status.st_mode))
		return unlinkat(parent, name, 0) == 0 || errno == ENOENT;
	if (depth == 0)
		removal->device = status.st_dev;
	if (status.st_dev != removal->device) {
		errno = EXDEV;
		return false;
	}
	/* Root needs no such right, and must not follow a link that has just been swapped in. */
	if ((status.st_mode & S_IRWXU) != S_IRWXU && geteuid() &&
	    fchmodat(parent, name, S_IRWXU, 0) != 0)
		return false;
	if (depth == TREE_DEPTH) {
		BEST_EFFORT(snprintf(new_name, sizeof new_name, ".deep%u", removal->lifted));
		if (renameat(parent, name, removal->top, new_name) != 0)
			return false;
		removal->lifted++;
		return true;
	}
	int fd = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	return fd >= 0 && empty_folder(removal, fd, depth) &&
	       unlinkat(parent, name, AT_REMOVEDIR) == 0;
}

bool tree_remove(const char *path, struct error *err)
{
	struct removal removal = { 0 };

	return remove_entry(&removal, AT_FDCWD, path, 0) ||
	       fail_errno(err, "cannot remove %s", path);
}
