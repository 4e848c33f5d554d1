#include "tests/fuzz/fence.h"

#include "libcore/base/clock.h"
#include "tests/fuzz/fuzz.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <grp.h>
#include <netdb.h>
#include <pwd.h>
#include <signal.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/statvfs.h>
#include <unistd.h>

/* NOLINTBEGIN(bugprone-macro-parentheses): types and arguments cannot take them */
#define WRAP_PATH(name, type, failure, parameters, arguments) \
	WRAP(name, type, parameters) \
	{ \
		return is_within(path) ? __real_##name arguments : failure; \
	}
#define WRAP_BANNED(name, type, parameters, arguments) \
	WRAP(name, type, parameters) \
	{ \
		if (inside) \
			property_failed(__FILE__, __LINE__, "nothing calls " #name); \
		return __real_##name arguments; \
	}
/* NOLINTEND(bugprone-macro-parentheses) */

/* libFuzzer has threads of its own. */
static _Thread_local const char *inside;

int64_t fence_date;

void fence_raise(const char *folder)
{
	inside = folder;
	fence_date = FENCE_DATE;
}

void fence_lower(void)
{
	inside = NULL;
}

static bool is_within(const char *path)
{
	const char *rest = inside && *path == '/' ? text_after(path, inside) : "";

	if (!inside || (rest && (!*rest || *rest == '/') && !strstr(path, "..")))
		return true;
	errno = ENOENT;
	return false;
}

WRAP(open, int, (const char *path, int flags, ...))
{
	va_list more;

	va_start(more, flags);
	mode_t mode = flags & O_CREAT ? va_arg(more, mode_t) : 0;
	va_end(more);
	return is_within(path) ? __real_open(path, flags, mode) : -1;
}

/* clang-format off */
WRAP_PATH(access, int, -1, (const char *path, int mode), (path, mode))
WRAP_PATH(faccessat, int, -1, (int at, const char *path, int mode, int flags), (at, path, mode, flags))
WRAP_PATH(stat, int, -1, (const char *path, struct stat *status), (path, status))
WRAP_PATH(lstat, int, -1, (const char *path, struct stat *status), (path, status))
WRAP_PATH(statfs, int, -1, (const char *path, struct statfs *status), (path, status))
WRAP_PATH(statvfs, int, -1, (const char *path, struct statvfs *status), (path, status))
WRAP_PATH(readlink, ssize_t, -1, (const char *path, char *to, size_t room), (path, to, room))
WRAP_PATH(realpath, char *, NULL, (const char *path, char *to), (path, to))
WRAP_PATH(opendir, DIR *, NULL, (const char *path), (path))
WRAP_PATH(glob, int, GLOB_NOMATCH, (const char *path, int flags, int (*on_error)(const char *, int), glob_t *found), (path, flags, on_error, found))
WRAP_PATH(mkdir, int, -1, (const char *path, mode_t mode), (path, mode))
WRAP_PATH(mkostemp, int, -1, (char *path, int flags), (path, flags))
WRAP_PATH(unlink, int, -1, (const char *path), (path))
WRAP_PATH(rmdir, int, -1, (const char *path), (path))
WRAP_PATH(rename, int, -1, (const char *from, const char *path), (from, path))

WRAP_BANNED(fork, pid_t, (void), ())
WRAP_BANNED(posix_spawnp, int, (pid_t *pid, const char *file, const posix_spawn_file_actions_t *actions, const posix_spawnattr_t *how, char *const *words, char *const *variables), (pid, file, actions, how, words, variables))
WRAP_BANNED(kill, int, (pid_t pid, int signal), (pid, signal))
WRAP_BANNED(socket, int, (int domain, int type, int protocol), (domain, type, protocol))
WRAP_BANNED(getaddrinfo, int, (const char *host, const char *port, const struct addrinfo *hints, struct addrinfo **found), (host, port, hints, found))
/* clang-format on */

WRAP(clock_date, int64_t, (void))
{
	return fence_date;
}

WRAP(clock_date_ms, int64_t, (void))
{
	return fence_date * SECOND_MS;
}

/* The real look-ups might ask a directory service. */
static char names[][5] = { "ann", "bob", "boss" };

static uid_t id_of(const char *name)
{
	for (uid_t i = 0; i < COUNT_OF(names); i++)
		if (text_is(name, names[i]))
			return UID_ANN + i;
	return (uid_t)-1;
}

static char *name_of(uid_t id)
{
	errno = 0;
	return id - UID_ANN < COUNT_OF(names) ? names[id - UID_ANN] : NULL;
}

WRAP(getpwuid, struct passwd *, (uid_t uid))
{
	static char home[] = "/home", shell[] = "/bin/sh";
	static struct passwd entry;
	uid_t id = !name_of(uid) && uid == getuid() ? UID_ANN : uid;

	entry = (struct passwd){ name_of(id), .pw_uid = id, .pw_gid = id, .pw_dir = home,
				 .pw_shell = shell };
	return entry.pw_name ? &entry : NULL;
}

WRAP(getpwnam, struct passwd *, (const char *name))
{
	return __wrap_getpwuid(id_of(name));
}

WRAP(getgrgid, struct group *, (gid_t gid))
{
	static struct group entry;
	static char *nobody;

	entry = (struct group){ name_of(gid), .gr_gid = gid, .gr_mem = &nobody };
	return entry.gr_name ? &entry : NULL;
}

WRAP(getgrnam, struct group *, (const char *name))
{
	return __wrap_getgrgid(id_of(name));
}

WRAP(getgrouplist, int, (const char *name, gid_t gid, gid_t *groups, int *count))
{
	int room = *count;

	(void)name;
	*count = 1;
	if (room)
		*groups = gid;
	return room ? 1 : -1;
}
