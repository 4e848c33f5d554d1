#include "spool/witness.h"

#include "libcore/base/checksum.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

struct stored_note {
	struct witness note;
	uint64_t sum;
};

struct witness witness_read(const struct spool *spool)
{
	struct stored_note stored;

	return pread(spool->lock_fd, &stored, sizeof stored, 0) == sizeof stored &&
			       stored.sum == checksum(0, &stored.note, sizeof stored.note) ?
		       stored.note :
		       (struct witness){ 0 };
}

static bool look_at_store(const struct spool *spool, struct stat *status)
{
	int fd;

	return mdb_env_get_fd(spool->env, &fd) == MDB_SUCCESS && fstat(fd, status) == 0;
}

void witness_write(const struct spool *spool, int64_t commit)
{
	struct stat status;

	if (!look_at_store(spool, &status))
		return;
	struct stored_note stored = { { commit, status.st_size } };
	stored.sum = checksum(0, &stored.note, sizeof stored.note);
	BEST_EFFORT(pwrite(spool->lock_fd, &stored, sizeof stored, 0));
}

bool witness_check_file(struct spool *spool, int64_t *size, bool *exists, struct error *err)
{
	struct witness note = witness_read(spool);
	struct stat status = { 0 };

	*exists = stat(spool->path, &status) == 0;
	*size = status.st_size;
	if (!*exists && errno != ENOENT)
		return fail_errno(err, "cannot use the spool %s", spool->path);
	if (!*exists)
		return (!note.commit && access(spool->readers_path, F_OK) != 0) ||
		       store_damaged(spool, "its file has been removed", err);
	/* LMDB would take an empty one for a new one. */
	return *size >= MAX(note.size, 1) || store_damaged(spool, "it is cut short", err);
}

static uint64_t readers_heading(const struct spool *spool)
{
	uint64_t heading;

	return pread(spool->readers_fd, &heading, sizeof heading, 0) == sizeof heading ? heading :
											 0;
}

bool witness_watch(struct spool *spool, struct error *err)
{
	spool->readers_fd = open(spool->readers_path, O_RDONLY | O_CLOEXEC);
	if (spool->readers_fd < 0)
		return fail_errno(err, "cannot open %s", spool->readers_path);
	spool->readers_heading = readers_heading(spool);
	return true;
}

bool witness_blame_readers(struct spool *spool, struct error *err)
{
	spool->is_stale = true;
	return fail(err, ERROR_SYSTEM,
		    "the spool's lock file %s is damaged, or was removed while in use; it holds no "
		    "data, so remove it if it is there, and try again",
		    spool->readers_path);
}

/* With a lock file that others no longer share, a commit of ours would undo theirs. */
bool witness_check_files(struct spool *spool, struct witness note, struct error *err)
{
	struct stat store, readers;

	if (!look_at_store(spool, &store) || fstat(spool->readers_fd, &readers) != 0)
		return fail_errno(err, "cannot use the spool %s", spool->path);
	if (!store.st_nlink)
		return store_damaged(spool, "its file has been removed", err);
	if (store.st_size < note.size)
		return store_damaged(spool, "it is cut short", err);
	return (readers.st_nlink && readers_heading(spool) == spool->readers_heading) ||
	       witness_blame_readers(spool, err);
}

bool witness_check_commit(struct spool *spool, struct witness note, int64_t seen, struct error *err)
{
	int64_t least = MAX(note.commit, 1);
	MDB_envinfo info;

	if (IN_STORE(spool, mdb_env_info(spool->env, &info)) != MDB_SUCCESS ||
	    info.me_last_txnid < (size_t)least)
		return store_damaged(spool, "its latest changes are gone", err);
	return (seen >= least && (size_t)seen <= info.me_last_txnid) ||
	       witness_blame_readers(spool, err);
}
