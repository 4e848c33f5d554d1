#include "libcore/node/cargo.h"

#include "libcore/base/file.h"
#include "libcore/base/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#define BLOCK_SIZE (256 * 1024)

SCHEMA(stamp, VALUE(1, stamp, path), VALUE(2, stamp, original), VALUE(3, stamp, inode),
       VALUE(4, stamp, size), VALUE(5, stamp, modified_ns), VALUE(6, stamp, is_folder));

SCHEMA(cargo, RECORDS(1, cargo, made, stamp));

bool cargo_may_go_on(struct error *err)
{
	sigset_t pending;

	return sigpending(&pending) != 0 || !sigismember(&pending, SIGTERM) ||
	       fail(err, ERROR_SYSTEM, "it was interrupted");
}

/* Only compared, so it may wrap. */
static int64_t nanoseconds(struct timespec time)
{
	return (int64_t)((uint64_t)time.tv_sec * SECOND_NS + (uint64_t)time.tv_nsec);
}

static bool take_stamp(const char *path, struct stamp *stamp)
{
	struct stat status;
	/* Opening it makes NFS ask its server. */
	int fd = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);

	fd_close(&fd);
	if (lstat(path, &status) != 0)
		return false;
	*stamp = (struct stamp){ path,
				 "",
				 (int64_t)status.st_ino,
				 status.st_size,
				 nanoseconds(status.st_mtim),
				 nanoseconds(status.st_ctim),
				 S_ISDIR(status.st_mode),
				 S_ISLNK(status.st_mode) };
	return true;
}

static void note_made(struct cargo *cargo, const char *path, const char *original)
{
	struct stamp stamp;

	if (!take_stamp(path, &stamp))
		return;
	stamp.original = original;
	list_add(cargo->arena, &cargo->made, stamp);
}

bool cargo_list(struct arena *arena, const char *path, struct text_list *names, struct error *err)
{
	DIR *folder = opendir(path);

	if (!folder)
		return fail_errno(err, "cannot read %s", path);
	for (const struct dirent *entry; errno = 0, (entry = readdir(folder));)
		if (!text_is(entry->d_name, ".") && !text_is(entry->d_name, ".."))
			list_add(arena, names, arena_printf(arena, "%s", entry->d_name));
	bool ok = !errno || fail_errno(err, "cannot read %s", path);
	BEST_EFFORT(closedir(folder));
	return ok && arena_check(arena, err);
}

static bool make_folder(struct cargo *cargo, const char *path, mode_t mode, struct error *err)
{
	if (mkdir(path, mode) == 0) {
		note_made(cargo, path, "");
		return true;
	}
	return (errno == EEXIST && is_folder(path)) ||
	       fail_errno(err, "cannot make the folder %s", path);
}

bool cargo_make_folder(struct cargo *cargo, const char *path, struct error *err)
{
	const char *parent = path_folder(cargo->arena, path);

	return is_folder(path) ||
	       (arena_check(cargo->arena, err) &&
		(text_is(parent, path) || cargo_make_folder(cargo, parent, err)) &&
		make_folder(cargo, path, 0777, err));
}

static bool pour(int source, int target, const char *from, const char *to, struct error *err)
{
	static char block[BLOCK_SIZE];

	for (ssize_t size; (size = read(source, block, sizeof block));) {
		if (size < 0)
			return fail_errno(err, "cannot read %s", from);
		if (!fd_write_all(target, block, (size_t)size))
			return fail_errno(err, "cannot write %s", to);
		if (!cargo_may_go_on(err))
			return false;
	}
	return true;
}

static bool copy_file(struct arena *arena, const char *from, const struct stat *status,
		      const char *to, struct error *err)
{
	const struct timespec times[] = { status->st_atim, status->st_mtim };
	struct buf draft = { .arena = arena };
	int source = open(from, O_RDONLY | O_CLOEXEC);

	if (source < 0)
		return fail_errno(err, "cannot read %s", from);
	buf_printf(&draft, "%s/.tickq-XXXXXX", path_folder(arena, to));
	int target = arena->exhausted ? -1 : mkostemp(draft.data, O_CLOEXEC);
	bool ok = (target >= 0 || fail_errno(err, "cannot write %s", to)) &&
		  pour(source, target, from, to, err);
	if (ok) {
		/* Some file systems have neither. */
		BEST_EFFORT(fchmod(target, status->st_mode & ACCESSPERMS));
		BEST_EFFORT(futimens(target, times));
		ok = (fsync(target) == 0 && rename(draft.data, to) == 0) ||
		     fail_errno(err, "cannot write %s", to);
	}
	if (!ok && target >= 0)
		BEST_EFFORT(unlink(draft.data));
	fd_close(&source);
	fd_close(&target);
	return ok;
}

static bool copy_link(const char *from, const char *to, struct error *err)
{
	char text[PATH_MAX] = "";

	return (readlink(from, text, sizeof text - 1) >= 0 &&
		(unlink(to) == 0 || errno == ENOENT) && symlink(text, to) == 0) ||
	       fail_errno(err, "cannot copy the link %s to %s", from, to);
}

static bool copy_tree(struct cargo *cargo, const char *from, const char *to, struct error *err);

static bool copy_folder(struct cargo *cargo, const char *from, mode_t mode, const char *to,
			struct error *err)
{
	struct arena *arena = cargo->arena;
	struct text_list names = { 0 };

	if (!cargo_list(arena, from, &names, err) ||
	    !make_folder(cargo, to, (mode & ACCESSPERMS) | S_IRWXU, err))
		return false;
	list_each (name, &names)
		if (!copy_tree(cargo, path_within(arena, from, *name),
			       path_within(arena, to, *name), err))
			return false;
	return folder_sync(to, err);
}

static bool is_same(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static bool copy_tree(struct cargo *cargo, const char *from, const char *to, struct error *err)
{
	struct stat source, target, meant;
	bool exists = lstat(to, &target) == 0;

	if (!cargo_may_go_on(err) || !arena_check(cargo->arena, err))
		return false;
	if (lstat(from, &source) != 0)
		return fail_errno(err, "cannot read %s", from);
	/* Also a link to the other, in either direction. */
	if (exists &&
	    (is_same(&source, &target) || (stat(to, &meant) == 0 && is_same(&source, &meant)) ||
	     (stat(from, &meant) == 0 && is_same(&target, &meant)))) {
		cargo->met_itself = true;
		return true;
	}
	if (S_ISDIR(source.st_mode))
		return copy_folder(cargo, from, source.st_mode, to, err);
	if (exists && cargo->spares)
		return true;
	if (!S_ISREG(source.st_mode) && !S_ISLNK(source.st_mode))
		return fail(err, ERROR_SYSTEM, "%s is not a file, a folder or a link", from);
	if (exists && !S_ISREG(target.st_mode) && !S_ISLNK(target.st_mode))
		return fail(err, ERROR_SYSTEM, "%s is in the way, and is not a file", to);
	if (cargo->moves && rename(from, to) != 0)
		return fail_errno(err, "cannot write %s", to);
	if (!cargo->moves &&
	    !(S_ISLNK(source.st_mode) ? copy_link(from, to, err) :
					copy_file(cargo->arena, from, &source, to, err)))
		return false;
	if (!exists)
		note_made(cargo, to, cargo->moves ? "" : from);
	return true;
}

bool cargo_copy(struct cargo *cargo, const char *from, const char *to, struct error *err)
{
	from = path_resolve(cargo->arena, "/", from);
	to = path_resolve(cargo->arena, "/", to);
	const char *rest = text_after(to, from);
	if (rest && (*rest == '/' || text_is(from, "/")))
		return fail(err, ERROR_SYSTEM, "cannot copy %s into itself, as %s", from, to);
	return copy_tree(cargo, from, to, err) && folder_sync(path_folder(cargo->arena, to), err);
}

static bool survey(struct arena *arena, const char *path, bool is_top, struct stamp_list *stamps,
		   struct error *err)
{
	struct text_list names = { 0 };
	struct stamp stamp;

	if (!take_stamp(path, &stamp))
		return fail_errno(err, "cannot read %s", path);
	if (!is_top || !stamp.is_link)
		list_add(arena, stamps, stamp);
	if (stamp.is_folder && !cargo_list(arena, path, &names, err))
		return false;
	list_each (name, &names)
		if (!survey(arena, path_within(arena, path, *name), false, stamps, err))
			return false;
	return cargo_may_go_on(err);
}

bool cargo_survey(struct arena *arena, const char *path, struct stamp_list *stamps,
		  struct error *err)
{
	return survey(arena, path, true, stamps, err);
}

bool stamp_is_untouched(const struct stamp *stamp)
{
	struct stamp now;

	return take_stamp(stamp->path, &now) && now.inode == stamp->inode &&
	       now.changed_ns == stamp->changed_ns;
}

void cargo_remove(const struct stamp_list *stamps)
{
	for (size_t i = stamps->n; i-- > 0;) {
		const struct stamp *then = &stamps->at[i];
		struct stamp now;

		if (then->is_folder)
			BEST_EFFORT(rmdir(then->path));
		else if (take_stamp(then->path, &now) && now.inode == then->inode &&
			 now.size == then->size && now.modified_ns == then->modified_ns &&
			 (!*then->original ||
			  faccessat(AT_FDCWD, then->original, F_OK, AT_SYMLINK_NOFOLLOW) == 0))
			BEST_EFFORT(unlink(then->path));
	}
}
