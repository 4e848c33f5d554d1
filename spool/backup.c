#include "spool/backup.h"

#include "libcore/base/file.h"
#include "libcore/base/process.h"
#include "libcore/base/text.h"
#include "spool/table.h"
#include "spool/verify.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static bool write_copy(struct spool *spool, int fd, const char *path, struct error *err)
{
	int code = mdb_env_copyfd2(spool->env, fd, MDB_CP_COMPACT);

	/* The spool has grown since it was opened, and nothing has been written yet. */
	if (code == MDB_MAP_RESIZED && mdb_env_set_mapsize(spool->env, 0) == MDB_SUCCESS)
		return write_copy(spool, fd, path, err);
	if (code != MDB_SUCCESS)
		return fail(err, ERROR_SYSTEM, "cannot write the backup %s: %s", path,
			    mdb_strerror(code));
	return fsync(fd) == 0 || fail_errno(err, "cannot write the backup %s", path);
}

bool spool_backup(struct spool *spool, struct arena *arena, const char *path, struct error *err)
{
	struct buf draft = { .arena = arena };
	struct stat own, existing;

	if (stat(path, &existing) == 0 && stat(spool->path, &own) == 0 &&
	    (!S_ISREG(existing.st_mode) ||
	     (own.st_dev == existing.st_dev && own.st_ino == existing.st_ino)))
		return fail(err, ERROR_SYSTEM,
			    "%s is the spool itself, or is not a plain file; name another", path);
	buf_printf(&draft, "%s.XXXXXX", path);
	/* Or the last good backup might be replaced by a copy of the damage. */
	if (!spool_read(spool, arena, spool_verify, NULL, err))
		return false;
	int fd = mkostemp(draft.data, O_CLOEXEC);
	if (fd < 0)
		return fail_errno(err, "cannot write the backup %s", path);
	bool ok = write_copy(spool, fd, path, err) &&
		  (rename(draft.data, path) == 0 ||
		   fail_errno(err, "cannot write the backup %s", path));
	fd_close(&fd);
	if (!ok)
		BEST_EFFORT(unlink(draft.data));
	return ok && folder_sync(path_folder(arena, path), err);
}

static bool open_source(struct txn *source, struct error *err)
{
	struct spool *backup = source->spool;
	struct stat file;
	MDB_envinfo info;
	MDB_stat pages;

	if (stat(backup->path, &file) != 0 || eaccess(backup->path, R_OK) != 0)
		return fail_errno(err, "cannot read the backup %s", backup->path);
	if (S_ISDIR(file.st_mode))
		return fail(
			err, ERROR_SYSTEM,
			"%s is a folder; give a file that qadm backup made, or the jobs.mdb of a "
			"spool that was moved away",
			backup->path);
	/* An empty file would pass for a new store. */
	if (!S_ISREG(file.st_mode) || !file.st_size)
		return store_ok(source, MDB_INVALID, err);
	if (!store_ok(source,
		      store_open(backup, backup->path, file.st_size, MDB_RDONLY | MDB_NOLOCK),
		      err) ||
	    !STORE_OK(source, mdb_env_info(backup->env, &info), err) ||
	    !STORE_OK(source, mdb_env_stat(backup->env, &pages), err))
		return false;
	if (info.me_last_pgno >= (size_t)file.st_size / MAX(pages.ms_psize, 1))
		return store_damaged(backup, "it is cut short", err);
	return STORE_OK(source, mdb_txn_begin(backup->env, NULL, MDB_RDONLY, &source->handle),
			err) &&
	       store_identify(source, err);
}

struct target {
	struct txn *txn;
	MDB_dbi table;
};

static bool copy_record(struct txn *source, MDB_val key, MDB_val value, void *context,
			struct error *err)
{
	const struct target *to = context;

	(void)source;
	return STORE_OK(to->txn, mdb_put(to->txn->handle, to->table, &key, &value, MDB_APPEND),
			err);
}

static bool copy_all(struct txn *txn, struct txn *source, struct error *err)
{
	for (enum table table = 0; table < TABLE_COUNT; table++) {
		struct target to = { txn, txn->spool->tables[table] };

		/* The mail of that time has been sent since. */
		if (table != TABLE_OUTBOX &&
		    (!STORE_OK(txn, mdb_drop(txn->handle, to.table, 0), err) ||
		     !table_each_stored(source, table, copy_record, &to, err)))
			return false;
	}
	txn->changed = true;
	txn->identity = source->identity;
	return random_hex(txn->arena, 32, &txn->identity.id, err);
}

bool spool_restore(struct txn *txn, const char *path, struct error *err)
{
	struct spool backup =
		store_describe(txn->arena, path, "give a whole file that qadm backup made");
	struct txn source = { .spool = &backup, .arena = txn->arena };
	struct stat own, given;

	/* Opening the spool a second time would drop this process's locks on it. */
	if (stat(path, &given) == 0 && stat(txn->spool->path, &own) == 0 &&
	    own.st_dev == given.st_dev && own.st_ino == given.st_ino)
		return fail(err, ERROR_SYSTEM, "%s is the spool itself; name a backup", path);
	bool ok = open_source(&source, err) && copy_all(txn, &source, err);
	if (source.handle)
		mdb_txn_abort(source.handle);
	store_close(&backup);
	return ok;
}
