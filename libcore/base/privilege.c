#include "libcore/base/privilege.h"

#include "libcore/base/file.h"
#include "libcore/base/process.h"
#include "libcore/base/text.h"
#include "libcore/base/units.h"

#include <limits.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <unistd.h>

#define IOPRIO_WHO_PROCESS 1
#define LINK_LIMIT 40 /* the kernel's */
#define SYSTEM_PATH "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

bool privilege_distrust_caller(struct error *err)
{
	process_reset_signals();
	umask(022);
	if (!process_prepare(err) || !process_close_others(err))
		return false;
	return (clearenv() == 0 && setenv("PATH", SYSTEM_PATH, 1) == 0 && chdir("/") == 0) ||
	       fail_errno(err, "cannot clear the environment");
}

static void set_limit(unsigned kind, rlim_t soft, rlim_t hard)
{
	struct rlimit limit = { soft, hard };

	if (setrlimit(kind, &limit) == 0 || getrlimit(kind, &limit) != 0)
		return;
	limit.rlim_cur = MIN(soft, limit.rlim_max);
	BEST_EFFORT(setrlimit(kind, &limit));
}

/* The kernel's own default for one user's processes. */
static rlim_t usual_process_limit(void)
{
	struct arena arena = { 0 };
	const char *text = file_peek(&arena, "/proc/sys/kernel/threads-max");
	int64_t threads;
	rlim_t limit = scan_digits(&text, &threads) ? (rlim_t)threads / 2 : RLIM_INFINITY;

	arena_free(&arena);
	return limit;
}

void privilege_reset_limits(void)
{
	/* Locked memory too, as InfiniBand needs it. */
	static const unsigned unlimited[] = { RLIMIT_AS,    RLIMIT_CPU,	  RLIMIT_DATA,
					      RLIMIT_FSIZE, RLIMIT_LOCKS, RLIMIT_MEMLOCK,
					      RLIMIT_RSS,   RLIMIT_RTTIME };
	rlim_t processes = usual_process_limit();
	cpu_set_t all[8];

	for (size_t i = 0; i < COUNT_OF(unlimited); i++)
		set_limit(unlimited[i], RLIM_INFINITY, RLIM_INFINITY);
	set_limit(RLIMIT_STACK, 8 * MIB, RLIM_INFINITY);
	set_limit(RLIMIT_CORE, 0, RLIM_INFINITY);
	set_limit(RLIMIT_NOFILE, KIB, 512 * KIB);
	set_limit(RLIMIT_NPROC, processes, processes);
	set_limit(RLIMIT_SIGPENDING, processes, processes);
	set_limit(RLIMIT_NICE, 0, 0);
	set_limit(RLIMIT_RTPRIO, 0, 0);
	memset(all, 0xff, sizeof all);
	BEST_EFFORT(sched_setaffinity(0, sizeof all, all));
	BEST_EFFORT(sched_setscheduler(0, SCHED_OTHER, &(struct sched_param){ 0 }));
	BEST_EFFORT(setpriority(PRIO_PROCESS, 0, 0));
	BEST_EFFORT(syscall(SYS_ioprio_set, IOPRIO_WHO_PROCESS, 0, 0));
	BEST_EFFORT(file_poke("/proc/self/oom_score_adj", "0"));
}

bool privilege_check_setuid(const char *program, const char *account, uid_t uid, struct error *err)
{
	struct statvfs disk;

	if (geteuid() == uid)
		return true;
	if (prctl(PR_GET_NO_NEW_PRIVS, 0L, 0L, 0L, 0L) == 1)
		return fail(err, ERROR_SYSTEM,
			    "%s cannot become %s under NoNewPrivs; run the command outside this "
			    "container, sandbox or service",
			    program, account);
	if (statvfs("/proc/self/exe", &disk) == 0 && disk.f_flag & ST_NOSUID)
		return fail(err, ERROR_SYSTEM,
			    "%s cannot become %s, as its file system is mounted nosuid; install "
			    "tickq on another",
			    program, account);
	return fail(err, ERROR_SYSTEM,
		    "%s is not setuid %s; use the commands that the administrator installed, or "
		    "have them run qadm check",
		    program, account);
}

/* From the top down, so that a link is read only once its folder is known to be root's. */
static bool check_way(struct arena *arena, const char *path, int *links_left, struct error *err)
{
	const char *folder = path_folder(arena, path);
	char target[PATH_MAX];
	struct stat status;

	if (!arena_check(arena, err) ||
	    (!text_is(folder, path) && !check_way(arena, folder, links_left, err)))
		return false;
	if (lstat(path, &status) != 0)
		return fail_errno(err, "cannot look at %s", path);
	if (!S_ISLNK(status.st_mode))
		return (!status.st_uid && !(status.st_mode & (S_IWGRP | S_IWOTH))) ||
		       fail(err, ERROR_CONFIG,
			    "%s can be changed by others than root; run chown root and chmod go-w "
			    "on it",
			    path);
	if (!(*links_left)--)
		return fail(err, ERROR_CONFIG, "the link %s leads in a circle; mend it", path);
	ssize_t length = readlink(path, target, sizeof target);
	if (length < 0)
		return fail_errno(err, "cannot read the link %s", path);
	return check_way(arena,
			 path_within(arena, folder, arena_text(arena, target, (size_t)length)),
			 links_left, err);
}

bool privilege_check_roots(struct arena *arena, const char *path, struct error *err)
{
	return check_way(arena, path, &(int){ LINK_LIMIT }, err);
}
