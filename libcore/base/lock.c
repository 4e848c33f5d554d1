#include "libcore/base/lock.h"

#include "libcore/base/clock.h"
#include "libcore/base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define LOCK_PATIENCE_S 30

bool lock_open(const char *path, int *fd, struct error *err)
{
	*fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600);
	return *fd >= 0 || fail_errno(err, "cannot open %s", path);
}

bool lock_try(int fd)
{
	struct flock whole = { .l_type = F_WRLCK };

	return fcntl(fd, F_OFD_SETLK, &whole) == 0;
}

void lock_release(int fd)
{
	struct flock whole = { .l_type = F_UNLCK };

	BEST_EFFORT(fcntl(fd, F_OFD_SETLK, &whole));
}

bool lock_is_held(int fd)
{
	struct flock whole = { .l_type = F_WRLCK };

	return fcntl(fd, F_OFD_GETLK, &whole) != 0 || whole.l_type != F_UNLCK;
}

bool lock_byte(int fd, int byte, const char *what, struct error *err)
{
	struct flock range = { .l_type = F_WRLCK, .l_start = byte, .l_len = 1 };
	int64_t deadline = clock_boot_ms() + LOCK_PATIENCE_S * SECOND_MS;

	/* F_SETLKW has no timeout short of a signal, which a library should not use. */
	for (int64_t nap = 50; fcntl(fd, F_SETLK, &range) != 0; nap = MIN(nap + nap / 2, 2000)) {
		struct flock holder = range;

		if (errno != EAGAIN && errno != EACCES)
			return fail_errno(err, "cannot lock %s", what);
		if (clock_boot_ms() > deadline && fcntl(fd, F_GETLK, &holder) == 0 &&
		    holder.l_type != F_UNLCK)
			return fail(err, ERROR_SYSTEM,
				    "%s is still locked after %d seconds, by process %d; continue "
				    "or end that process",
				    what, LOCK_PATIENCE_S, (int)holder.l_pid);
		clock_nap_us(nap);
	}
	return true;
}

void unlock_byte(int fd, int byte)
{
	struct flock range = { .l_type = F_UNLCK, .l_start = byte, .l_len = 1 };

	BEST_EFFORT(fcntl(fd, F_SETLK, &range));
}

/* Opened for reading too, a FIFO neither blocks, nor hangs up, nor raises SIGPIPE. */
static int open_bell(const char *path)
{
	return open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC | O_NOFOLLOW);
}

bool bell_listen(const char *path, int *fd, struct error *err)
{
	struct stat status;

	if ((mkfifo(path, 0600) != 0 && errno != EEXIST) || (*fd = open_bell(path)) < 0)
		return fail_errno(err, "cannot open the FIFO %s", path);
	if (fstat(*fd, &status) == 0 && S_ISFIFO(status.st_mode))
		return true;
	fd_close(fd);
	return fail(err, ERROR_SYSTEM, "%s is not a FIFO; remove it", path);
}

void bell_ring(const char *path, unsigned char flags)
{
	int fd = open_bell(path);

	if (fd >= 0)
		BEST_EFFORT(write(fd, &flags, 1));
	fd_close(&fd);
}

unsigned bell_drain(int fd)
{
	unsigned char rings[4096];
	unsigned flags = 0;

	for (ssize_t count; (count = read(fd, rings, sizeof rings)) > 0;)
		for (ssize_t i = 0; i < count; i++)
			flags |= rings[i];
	return flags;
}
