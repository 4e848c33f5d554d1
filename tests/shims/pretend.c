/*
 * Makes the machine look different:
 *
 *     PRETEND_AHEAD=SECONDS  are added to its time of day
 *     PRETEND_NOW=SECONDS    is its time of day, which stands still
 *     PRETEND_USER=NAME      is the name of every user id, and of every group id
 *     PRETEND_HOST=NAME      is its host name
 *     PRETEND_NFS=FOLDER     is on NFS, with everything below it
 *     PRETEND_QUOTA=KB       is used by each user on each disk, of a quota of 1gb, at most 2gb
 */
#undef _FILE_OFFSET_BITS /* so that statfs and statfs64 are two functions */
#undef _TIME_BITS
#undef _FORTIFY_SOURCE

#include <dlfcn.h>
#include <errno.h>
#include <grp.h>
#include <linux/magic.h>
#include <pwd.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/quota.h>
#include <sys/vfs.h>
#include <time.h>
#include <unistd.h>

#define CALL_REAL(function, ...) ((__typeof__(&(function)))dlsym(RTLD_NEXT, #function))(__VA_ARGS__)

int clock_gettime(clockid_t clock_id, struct timespec *tp)
{
	const char *ahead = getenv("PRETEND_AHEAD"), *now = getenv("PRETEND_NOW");
	int result = CALL_REAL(clock_gettime, clock_id, tp);

	if (result == 0 && ahead && clock_id == CLOCK_REALTIME)
		tp->tv_sec += strtol(ahead, NULL, 10);
	if (result == 0 && now && clock_id == CLOCK_REALTIME)
		*tp = (struct timespec){ strtol(now, NULL, 10) };
	return result;
}

struct passwd *getpwuid(uid_t uid)
{
	struct passwd *entry = CALL_REAL(getpwuid, uid);

	if (entry && getenv("PRETEND_USER"))
		entry->pw_name = getenv("PRETEND_USER");
	return entry;
}

struct group *getgrgid(gid_t gid)
{
	struct group *entry = CALL_REAL(getgrgid, gid);

	if (entry && getenv("PRETEND_USER"))
		entry->gr_name = getenv("PRETEND_USER");
	return entry;
}

int gethostname(char *name, size_t len)
{
	const char *pretended = getenv("PRETEND_HOST");

	if (!pretended)
		return CALL_REAL(gethostname, name, len);
	return snprintf(name, len, "%s", pretended) < 0 ? -1 : 0;
}

static bool is_on_nfs(const char *path)
{
	const char *folder = getenv("PRETEND_NFS");

	return folder && strncmp(path, folder, strlen(folder)) == 0;
}

int statfs(const char *file, struct statfs *buf)
{
	int result = CALL_REAL(statfs, file, buf);

	if (result == 0 && is_on_nfs(file))
		buf->f_type = NFS_SUPER_MAGIC;
	return result;
}

int statfs64(const char *file, struct statfs64 *buf)
{
	int result = CALL_REAL(statfs64, file, buf);

	if (result == 0 && is_on_nfs(file))
		buf->f_type = NFS_SUPER_MAGIC;
	return result;
}

/* Groups have no quotas. Nor have users, if the setting is empty. */
int quotactl(int cmd, const char *special, int id, caddr_t addr)
{
	const char *used = getenv("PRETEND_QUOTA");

	if (!used)
		return CALL_REAL(quotactl, cmd, special, id, addr);
	if (!*used || (cmd & SUBCMDMASK) != USRQUOTA) {
		errno = ESRCH;
		return -1;
	}
	const struct dqblk quota = { .dqb_curspace = strtoull(used, NULL, 10) << 10,
				     .dqb_bsoftlimit = 1 << 20,
				     .dqb_bhardlimit = 2 << 20,
				     .dqb_curinodes = 1234,
				     .dqb_btime = 1925553600 };
	memcpy(addr, &quota, sizeof quota);
	return 0;
}
