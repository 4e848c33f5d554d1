#include "libcore/base/lock.h"

#include "libcore/base/clock.h"
#include "libcore/base/file.h"
#include "libcore/base/procfs.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#define LOCK_PATIENCE_S 30
#define LONGEST_NAP_US 2000
#define STUCK_AFTER_MS (5 * SECOND_MS)
#define STUCK_CPU_MS 100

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

struct suspect {
	struct process seen;
	int64_t since;
};

/* Stopped, frozen or starved: it has had next to no CPU for a while, and is not waiting for the
 * disk. */
static bool is_stuck(struct suspect *suspect, pid_t holder)
{
	int64_t now = clock_boot_ms();
	struct process seen;

	if (!procfs_read(holder, &seen))
		return false;
	if (seen.pid != suspect->seen.pid || seen.born != suspect->seen.born || seen.state == 'D' ||
	    seen.cpu_ms - suspect->seen.cpu_ms > STUCK_CPU_MS)
		*suspect = (struct suspect){ seen, now };
	return now - suspect->since >= STUCK_AFTER_MS;
}

bool lock_byte(int fd, int byte, const char *what, pid_t *ended, struct error *err)
{
	struct flock range = { .l_type = F_WRLCK, .l_start = byte, .l_len = 1 };
	int64_t deadline = clock_boot_ms() + LOCK_PATIENCE_S * SECOND_MS;
	struct suspect suspect = { 0 };

	/* F_SETLKW has no timeout short of a signal, which a library should not use. */
	for (int64_t nap = 50; fcntl(fd, F_SETLK, &range) != 0;
	     nap = MIN(nap + nap / 2, LONGEST_NAP_US)) {
		struct flock holder = range;

		if (errno != EAGAIN && errno != EACCES)
			return fail_errno(err, "cannot lock %s", what);
		bool known = nap == LONGEST_NAP_US && fcntl(fd, F_GETLK, &holder) == 0 &&
			     holder.l_type != F_UNLCK;
		if (known && clock_boot_ms() > deadline)
			return fail(err, ERROR_SYSTEM,
				    "%s is still locked after %d seconds, by process %d; try "
				    "again, or have that process ended",
				    what, LOCK_PATIENCE_S, (int)holder.l_pid);
		if (known && ended && holder.l_pid > 0 && is_stuck(&suspect, holder.l_pid) &&
		    kill(holder.l_pid, SIGKILL) == 0)
			*ended = holder.l_pid;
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
