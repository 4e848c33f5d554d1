#include "libcore/admin/pacct.h"

#include "libcore/base/file.h"
#include "libcore/base/process.h"
#include "libcore/base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/acct.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define RECORD_SIZE sizeof(struct acct_v3)
#define TICK_MS 10 /* AHZ, which version 3 fixes at 100 */

static bool open_file(const char *path, int *fd, bool *is_compressed, size_t *size,
		      struct error *err)
{
	struct stat status;
	char magic[2];

	*fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	if (*fd < 0 || fstat(*fd, &status) != 0)
		return fail_errno(err, "cannot read %s", path);
	if (!S_ISREG(status.st_mode))
		return fail(err, ERROR_VALUE,
			    "%s is not a file; name each accounting file, such as "
			    "/var/log/account/pacct",
			    path);
	*is_compressed = pread(*fd, magic, sizeof magic, 0) == sizeof magic &&
			 memcmp(magic, "\x1f\x8b", sizeof magic) == 0;
	*size = (size_t)status.st_size;
	return true;
}

bool pacct_measure(const char *path, size_t *count, struct error *err)
{
	bool is_compressed = false;
	size_t size = 0;
	int fd;
	bool ok = open_file(path, &fd, &is_compressed, &size, err);

	fd_close(&fd);
	*count = is_compressed ? SIZE_MAX : size / RECORD_SIZE;
	return ok;
}

static bool too_large(const char *path, struct error *err)
{
	return fail(err, ERROR_VALUE,
		    "%s holds more than 1gb; cut it with split -b 1G, import the pieces together, "
		    "and rotate it more often",
		    path);
}

static bool read_all(const char *path, int fd, struct buf *contents, struct error *err)
{
	return fd_read_all(fd, PACCT_LIMIT, contents) ||
	       (errno == EFBIG ? too_large(path, err) : fail_errno(err, "cannot read %s", path));
}

static bool uncompress(const char *path, int fd, struct buf *contents, struct error *err)
{
	int ends[2], status;
	pid_t pid;

	if (pipe2(ends, O_CLOEXEC) != 0)
		return fail_errno(err, "cannot make a pipe");
	struct spawn gzip = { .standard_fds = { fd, ends[1], NO_FD } };
	text_add(contents->arena, &gzip.command, "gzip", "-dc", NULL);
	bool is_started = process_spawn(contents->arena, &gzip, &pid, err);
	fd_close(&ends[1]);
	bool ok = is_started && read_all(path, ends[0], contents, err);
	fd_close(&ends[0]);
	bool is_whole = is_started && waitpid(pid, &status, 0) == pid && !status;
	return ok &&
	       (is_whole || fail(err, ERROR_VALUE, "gzip finds %s damaged; see gzip -t", path));
}

static bool check_versions(const struct pacct *file, size_t size, struct error *err)
{
	const unsigned char *bytes = (const unsigned char *)file->records.data;

	for (size_t at = offsetof(struct acct_v3, ac_version); at < size; at += RECORD_SIZE)
		if (bytes[at] != (3 | ACCT_BYTEORDER))
			return fail(err, ERROR_VALUE,
				    at < RECORD_SIZE ?
					    "%s is not a process accounting file of version 3, as "
					    "accton(8) makes on this kind of machine" :
					    "%s is damaged at record %zu; import a copy that is "
					    "cut before it",
				    file->path, at / RECORD_SIZE + 1);
	return true;
}

bool pacct_read(struct arena *arena, const char *path, struct pacct *file, struct error *err)
{
	struct buf contents = { .arena = arena };
	bool is_compressed = false;
	size_t size = 0;
	int fd;
	bool ok = open_file(path, &fd, &is_compressed, &size, err) &&
		  (size <= PACCT_LIMIT || too_large(path, err)) &&
		  (buf_reserve(&contents, size) || out_of_memory(err)) &&
		  (is_compressed ? uncompress : read_all)(path, fd, &contents, err);

	fd_close(&fd);
	*file = (struct pacct){ path, buf_bytes(&contents), contents.size / RECORD_SIZE };
	return ok && check_versions(file, contents.size, err);
}

struct bytes pacct_bytes(const struct pacct *file, size_t place)
{
	return (struct bytes){ (const char *)file->records.data + place * RECORD_SIZE,
			       RECORD_SIZE };
}

/* Thirteen bits, times a power of eight. */
static int64_t expand(comp_t ticks)
{
	return (int64_t)(ticks & 0x1fff) << (ticks >> 13) * 3;
}

struct pacct_record pacct_at(const struct pacct *file, size_t place)
{
	struct acct_v3 raw;

	memcpy(&raw, pacct_bytes(file, place).data, sizeof raw);
	double elapsed_ticks = raw.ac_etime > 0 && raw.ac_etime < 1e12 ? raw.ac_etime : 0;
	struct pacct_record record = {
		(pid_t)raw.ac_pid,
		(pid_t)raw.ac_ppid,
		raw.ac_uid,
		.began = raw.ac_btime,
		.ended = raw.ac_btime + (int64_t)(elapsed_ticks * TICK_MS / 1000),
		.cpu_ms = (expand(raw.ac_utime) + expand(raw.ac_stime)) * TICK_MS
	};
	memcpy(record.name, raw.ac_comm, sizeof raw.ac_comm);
	return record;
}
