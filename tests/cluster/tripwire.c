/*
 * Preloaded on a host, to catch a program at one step. The link /run/tripwire/set holds
 *
 *	kill|pause PROGRAM before|after CALL N TEXT
 *
 * It is tripped by a process's Nth such call whose path or data has the text; "any" is each call
 * that changes something. The link is then renamed to "tripped", and a pause lasts until that goes.
 */
#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#define SET "/run/tripwire/set"
#define TRIPPED "/run/tripwire/tripped"

#define CALL_REAL(function, ...) ((__typeof__(&(function)))dlsym(RTLD_NEXT, #function))(__VA_ARGS__)

#define WATCHED(data, size, function, ...) \
	step("before", #function, data, size); \
	__auto_type result = CALL_REAL(function, __VA_ARGS__); \
	step("after", #function, data, size); \
	return result

static bool take_word(char **rest, const char *word)
{
	const char *first = strsep(rest, " ");

	return *rest && strcmp(first, word) == 0;
}

static bool is_tripped_by(char *wire, const char *when, const char *call, const void *data,
			  size_t size)
{
	static long count;

	if (!take_word(&wire, program_invocation_short_name) || !take_word(&wire, when))
		return false;
	bool any = strncmp(wire, "any ", 4) == 0 && strcmp(call, "read") != 0;
	if (!take_word(&wire, any ? "any" : call))
		return false;
	long nth = strtol(strsep(&wire, " "), NULL, 10);
	if (!wire || (*wire && !memmem(data, size, wire, strlen(wire))) || ++count < nth)
		return false;
	count = 0;
	return CALL_REAL(rename, SET, TRIPPED) == 0;
}

static void step(const char *when, const char *call, const void *data, size_t size)
{
	char wire[256] = "", *rest = wire;
	int before = errno;

	/* The sandbox of sshd kills a process that reads a link. */
	if (strncmp(program_invocation_short_name, "sshd", 4) != 0 &&
	    readlink(SET, wire, sizeof wire - 1) > 0) {
		bool fatal = take_word(&rest, "kill");

		if (rest && is_tripped_by(rest, when, call, data, size)) {
			if (fatal)
				kill(getpid(), SIGKILL);
			while (readlink(TRIPPED, wire, sizeof wire) > 0)
				usleep(10000);
		}
	}
	errno = before;
}

ssize_t read(int fd, void *buf, size_t nbytes)
{
	ssize_t count = CALL_REAL(read, fd, buf, nbytes);

	if (count > 0)
		step("after", "read", buf, (size_t)count);
	return count;
}

ssize_t write(int fd, const void *buf, size_t n)
{
	WATCHED(buf, n, write, fd, buf, n);
}

ssize_t pwrite(int fd, const void *buf, size_t n, off_t offset)
{
	WATCHED(buf, n, pwrite, fd, buf, n, offset);
}

ssize_t writev(int fd, const struct iovec *iovec, int count)
{
	WATCHED("", 0, writev, fd, iovec, count);
}

int fdatasync(int fildes)
{
	WATCHED("", 0, fdatasync, fildes);
}

int mkdir(const char *path, mode_t mode)
{
	WATCHED(path, strlen(path), mkdir, path, mode);
}

int rename(const char *old, const char *new)
{
	WATCHED(new, strlen(new), rename, old, new);
}

int unlinkat(int fd, const char *name, int flag)
{
	WATCHED(name, strlen(name), unlinkat, fd, name, flag);
}

int posix_spawnp(pid_t *pid, const char *file, const posix_spawn_file_actions_t *file_actions,
		 const posix_spawnattr_t *attrp, char *const argv[], char *const envp[])
{
	WATCHED(file, strlen(file), posix_spawnp, pid, file, file_actions, attrp, argv, envp);
}
