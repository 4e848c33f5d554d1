#include "libcore/gaussian/keep.h"

#include "libcore/base/file.h"
#include "libcore/base/text.h"
#include "libcore/base/units.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define PIECE_SIZE 65536
#define NUMBER_LIMIT 1000000 /* a larger one is a date, or the like, of the user's own */

static bool next_name(struct arena *arena, const char *path, const char **name, struct error *err)
{
	const char *prefix = arena_printf(arena, "%s.", path_base(path));
	DIR *folder = opendir(path_folder(arena, path));
	int64_t last = 0, number;
	struct stat status;

	for (const struct dirent *entry; folder && (entry = readdir(folder));) {
		const char *digits = text_after(entry->d_name, prefix);

		if (digits && scan_digits(&digits, &number) && !*digits && number < NUMBER_LIMIT)
			last = MAX(last, number);
	}
	if (folder)
		BEST_EFFORT(closedir(folder));
	do
		*name = arena_printf(arena, "%s.%" PRId64, path, ++last);
	while (lstat(*name, &status) == 0);
	return arena_check(arena, err);
}

bool keep_aside(struct arena *arena, const char *path, struct error *err)
{
	struct stat status;
	const char *name;

	if (lstat(path, &status) != 0)
		return errno == ENOENT || fail_errno(err, "cannot look at %s", path);
	return next_name(arena, path, &name, err) &&
	       (rename(path, name) == 0 || fail_errno(err, "cannot rename the old %s", path));
}

static bool copy_contents(int from, int to)
{
	char piece[PIECE_SIZE];
	ssize_t size;

	while ((size = read(from, piece, sizeof piece)) > 0)
		if (!fd_write_all(to, piece, (size_t)size))
			return false;
	return size == 0 && fsync(to) == 0;
}

bool keep_copy(struct arena *arena, const char *path, struct error *err)
{
	struct stat status;
	const char *name;

	if (stat(path, &status) != 0)
		return errno == ENOENT || fail_errno(err, "cannot look at %s", path);
	if (!S_ISREG(status.st_mode))
		return true;
	if (!next_name(arena, path, &name, err))
		return false;
	int from = open(path, O_RDONLY | O_CLOEXEC);
	int to = from < 0 ?
			 -1 :
			 open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, status.st_mode & 0666);
	bool ok = (to >= 0 && copy_contents(from, to)) ||
		  fail_errno(err, "cannot back up %s as %s", path, name);

	if (to >= 0 && close(to) != 0 && ok)
		ok = fail_errno(err, "cannot back up %s as %s", path, name);
	if (to >= 0 && !ok)
		BEST_EFFORT(unlink(name));
	fd_close(&from);
	return ok;
}
