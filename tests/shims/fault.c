/*
 * Fails or kills a program at its Nth call of one kind. FAULT_PLAN names a file that holds a struct
 * plan, which all processes share, and which tests/faults/calls.py writes and reads.
 */
#undef _FILE_OFFSET_BITS
#undef _TIME_BITS
#undef _FORTIFY_SOURCE

#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

#define CALL_REAL(function, ...) ((__typeof__(&(function)))dlsym(RTLD_NEXT, #function))(__VA_ARGS__)

/*
 * RENAME is whatever makes, changes or removes a name. ALLOCATION includes a map and a process;
 * OWN_ALLOCATION is one that the program makes itself, and not through a library.
 */
enum kind { WRITE, SYNC, RENAME, ALLOCATION, OWN_ALLOCATION };

/* After a LASTING fault the program gets no more memory, or else the disk is full for all. */
enum mode { ONCE, LASTING, KILL };

struct plan {
	int64_t kind, mode, nth;
	int64_t count, lifted, crash, library_crashed;
	char program[32], call[224]; /* the second is the one that was hit */
};

static struct plan *plan;
static bool is_target, is_ours;
static sigset_t crashes;

/* dlsym itself allocates. */
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t nmemb, size_t size);
void *__libc_realloc(void *ptr, size_t size);
void *__libc_memalign(size_t alignment, size_t size);

/* To the file that FAULT_TRACE names, for the report of a trial that fails. */
static void trace(void)
{
	bool were_ours = is_ours, was_target = is_target;
	const char *path = getenv("FAULT_TRACE");
	void *frames[32];

	if (!path)
		return;
	is_ours = is_target = false;
	int fd = open(path, O_WRONLY | O_CREAT | O_APPEND, 0600);
	backtrace_symbols_fd(frames, backtrace(frames, sizeof frames / sizeof *frames), fd);
	close(fd);
	is_ours = were_ours;
	is_target = was_target;
}

/* libconfuse, and glibc's look-up of accounts, do not survive every failure to allocate. */
static bool is_in_library(void)
{
	void *frames[32];
	Dl_info place;

	is_ours = is_target = false;
	for (int i = backtrace(frames, sizeof frames / sizeof *frames); i--;)
		if (dladdr(frames[i], &place) &&
		    (strstr(place.dli_fname, "libconfuse") ||
		     (place.dli_sname && (strncmp(place.dli_sname, "getpw", 5) == 0 ||
					  strncmp(place.dli_sname, "getgr", 5) == 0))))
			return true;
	return false;
}

static void note_crash(int number)
{
	trace();
	if (is_target && plan->kind >= ALLOCATION && plan->count >= plan->nth && is_in_library()) {
		plan->library_crashed = true;
		kill(getpid(), SIGKILL);
	}
	plan->crash = number;
	_exit(128 + number);
}

__attribute__((constructor)) static void read_plan(void)
{
	const char *path = getenv("FAULT_PLAN"), *name = program_invocation_short_name;
	const struct sigaction action = { .sa_handler = note_crash };
	int fd = path ? open(path, O_RDWR) : -1;

	if (fd < 0)
		return;
	plan = mmap(NULL, sizeof *plan, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (close(fd) != 0 || plan == MAP_FAILED)
		abort();
	for (const int *number = (const int[]){ SIGSEGV, SIGBUS, SIGABRT, SIGFPE, 0 }; *number;
	     number++)
		if (sigaddset(&crashes, *number) != 0 || sigaction(*number, &action, NULL) != 0)
			abort();
	is_target = strcmp(name, plan->program) == 0;
	is_ours = is_target || strcmp(name, "sched") == 0 || strncmp(name, "tickq-", 6) == 0;
}

static bool is_lasting(void)
{
	return is_ours && !plan->lifted && plan->mode == LASTING && plan->count >= plan->nth;
}

static bool is_nth(enum kind kind, const char *call, const char *subject)
{
	if (!is_target || plan->lifted || plan->kind != kind ||
	    __atomic_add_fetch(&plan->count, 1, __ATOMIC_SEQ_CST) != plan->nth)
		return false;
	if (snprintf(plan->call, sizeof plan->call, "%s %s", call, subject) < 0)
		abort();
	trace();
	sigprocmask(SIG_UNBLOCK, &crashes, NULL); /* the shepherd blocks them */
	if (plan->mode == KILL)
		kill(getpid(), SIGKILL);
	return true;
}

static bool is_disk_full(void)
{
	return is_lasting() && plan->kind < ALLOCATION;
}

static bool fails(enum kind kind, const char *call, const char *subject, bool needs_room)
{
	if (!is_nth(kind, call, subject) && !(needs_room && is_disk_full()))
		return false;
	errno = plan->mode == LASTING ? ENOSPC : EIO;
	return true;
}

static bool fails_on(enum kind kind, const char *call, int fd)
{
	char link[32], path[160] = "";

	if (!is_ours || snprintf(link, sizeof link, "/proc/self/fd/%d", fd) < 0 ||
	    readlink(link, path, sizeof path - 1) < 0)
		return false;
	struct stat status;
	bool on_disk = fstat(fd, &status) == 0 && (S_ISREG(status.st_mode) || kind == SYNC);
	return fails(kind, call, path, on_disk);
}

static bool is_in_program(const void *address)
{
	Dl_info place, program;

	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	return dladdr(address, &place) && dladdr((void *)getauxval(AT_ENTRY), &program) &&
	       place.dli_fbase == program.dli_fbase;
}

static bool lacks_memory_for(const char *call, const void *caller)
{
	if (!is_target || plan->kind < ALLOCATION)
		return false;
	bool own = plan->kind == OWN_ALLOCATION && is_in_program(caller);
	if (!is_nth(own ? OWN_ALLOCATION : ALLOCATION, call, "") && !is_lasting())
		return false;
	errno = ENOMEM;
	return true;
}

#define lacks_memory(call) lacks_memory_for(call, __builtin_return_address(0))
#define ON_FD(kind, function, fd, ...) \
	(fails_on(kind, #function, fd) ? -1 : CALL_REAL(function, fd, ##__VA_ARGS__))
#define ON_NAME(needs_room, name, function, ...) \
	(fails(RENAME, #function, name, needs_room) ? -1 : CALL_REAL(function, __VA_ARGS__))

/* A file's long write is made in two, so that a fault can come between them. */
static size_t first_part(int fd, size_t size)
{
	struct stat status;

	return is_target && size > 512 && fstat(fd, &status) == 0 && S_ISREG(status.st_mode) &&
			       !(fcntl(fd, F_GETFL) & O_APPEND) ?
		       size - 512 :
		       size;
}

static ssize_t write_part(int fd, const void *buf, size_t n)
{
	return ON_FD(WRITE, write, fd, buf, n);
}

ssize_t write(int fd, const void *buf, size_t n)
{
	size_t first = first_part(fd, n);
	ssize_t count = write_part(fd, buf, first);

	if (count != (ssize_t)first || first == n)
		return count;
	ssize_t rest = write_part(fd, (const char *)buf + first, n - first);
	return rest < 0 ? count : count + rest;
}

ssize_t pwrite(int fd, const void *buf, size_t n, off_t offset)
{
	return ON_FD(WRITE, pwrite, fd, buf, n, offset);
}

/* LMDB gives it a page in each part. */
ssize_t writev(int fd, const struct iovec *iovec, int count)
{
	ssize_t total = 0;

	for (int i = 0; i < count; i++) {
		ssize_t written = write_part(fd, iovec[i].iov_base, iovec[i].iov_len);

		if (written < 0)
			return total ? total : written;
		total += written;
		if (written != (ssize_t)iovec[i].iov_len)
			break;
	}
	return total;
}

int ftruncate(int fd, off_t length)
{
	return ON_FD(WRITE, ftruncate, fd, length);
}

int fsync(int fd)
{
	return ON_FD(SYNC, fsync, fd);
}

int fdatasync(int fildes)
{
	return ON_FD(SYNC, fdatasync, fildes);
}

static int create(const char *file, int oflag, mode_t mode)
{
	return ON_NAME(access(file, F_OK) != 0, file, open, file, oflag, mode);
}

int open(const char *file, int oflag, ...)
{
	va_list rest;

	if (!(oflag & O_CREAT))
		return CALL_REAL(open, file, oflag);
	va_start(rest, oflag);
	mode_t mode = va_arg(rest, mode_t);
	va_end(rest);
	return create(file, oflag, mode);
}

int rename(const char *old, const char *new)
{
	return ON_NAME(true, new, rename, old, new);
}

int mkdir(const char *path, mode_t mode)
{
	return ON_NAME(access(path, F_OK) != 0, path, mkdir, path, mode);
}

int mkfifo(const char *path, mode_t mode)
{
	return ON_NAME(access(path, F_OK) != 0, path, mkfifo, path, mode);
}

int mknod(const char *path, mode_t mode, dev_t dev)
{
	return ON_NAME(true, path, mknod, path, mode, dev);
}

int bind(int fd, __CONST_SOCKADDR_ARG addr, socklen_t len)
{
	return ON_NAME(true, "", bind, fd, addr, len);
}

int chmod(const char *file, mode_t mode)
{
	return ON_NAME(false, file, chmod, file, mode);
}

int unlink(const char *name)
{
	return ON_NAME(false, name, unlink, name);
}

int unlinkat(int fd, const char *name, int flag)
{
	return ON_NAME(false, name, unlinkat, fd, name, flag);
}

int rmdir(const char *path)
{
	return ON_NAME(false, path, rmdir, path);
}

void *malloc(size_t size)
{
	return lacks_memory("malloc") ? NULL : __libc_malloc(size);
}

void *calloc(size_t nmemb, size_t size)
{
	return lacks_memory("calloc") ? NULL : __libc_calloc(nmemb, size);
}

void *realloc(void *ptr, size_t size)
{
	return lacks_memory("realloc") ? NULL : __libc_realloc(ptr, size);
}

int posix_memalign(void **memptr, size_t alignment, size_t size)
{
	*memptr = lacks_memory("posix_memalign") ? NULL : __libc_memalign(alignment, size);
	return *memptr ? 0 : ENOMEM;
}

void *mmap(void *addr, size_t len, int prot, int flags, int fd, off_t offset)
{
	return lacks_memory("mmap") ? MAP_FAILED :
				      CALL_REAL(mmap, addr, len, prot, flags, fd, offset);
}

pid_t fork(void)
{
	return lacks_memory("fork") ? -1 : CALL_REAL(fork, );
}

int posix_spawnp(pid_t *pid, const char *file, const posix_spawn_file_actions_t *file_actions,
		 const posix_spawnattr_t *attrp, char *const argv[], char *const envp[])
{
	return lacks_memory("posix_spawnp") ?
		       ENOMEM :
		       CALL_REAL(posix_spawnp, pid, file, file_actions, attrp, argv, envp);
}

/* A setuid program resets every signal, and its crashes would go unnoticed. */
sighandler_t signal(int sig, sighandler_t handler)
{
	return is_target && sigismember(&crashes, sig) == 1 ? SIG_DFL :
							      CALL_REAL(signal, sig, handler);
}

/* The pauses after an error would take most of a sweep's time. */
int nanosleep(const struct timespec *requested_time, struct timespec *remaining)
{
	static const struct timespec brief = { 0, 50000000 };

	return CALL_REAL(nanosleep, is_ours && requested_time->tv_sec ? &brief : requested_time,
			 remaining);
}
