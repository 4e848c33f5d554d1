#include "spool/backup.h"

#include "libcore/base/file.h"
#include "libcore/base/process.h"
#include "libcore/base/text.h"
#include "spool/table.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

struct source {
	const char *path;
	MDB_env *env;
	MDB_txn *txn;
};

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
	if (!arena_check(arena, err))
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

static bool source_ok(const struct source *source, int code, struct error *err)
{
	return code == MDB_SUCCESS ||
	       fail(err, ERROR_SYSTEM,
		    "cannot read the backup %s: %s; give a whole file that qadm backup made",
		    source->path, mdb_strerror(code));
}

/* A file cut short would end in SIGBUS, and an empty one would pass for a new store. */
static bool open_source(struct source *source, struct error *err)
{
	struct stat file;
	MDB_envinfo info;
	MDB_stat pages;

	if (!source_ok(source, stat(source->path, &file) == 0 ? MDB_SUCCESS : errno, err) ||
	    !source_ok(source, S_ISREG(file.st_mode) && file.st_size ? MDB_SUCCESS : MDB_INVALID,
		       err) ||
	    !source_ok(source, mdb_env_create(&source->env), err) ||
	    !source_ok(source, mdb_env_set_maxdbs(source->env, TABLE_COUNT), err) ||
	    !source_ok(source,
		       mdb_env_open(source->env, source->path,
				    MDB_RDONLY | MDB_NOSUBDIR | MDB_NOLOCK, 0),
		       err) ||
	    !source_ok(source, mdb_env_info(source->env, &info), err) ||
	    !source_ok(source, mdb_env_stat(source->env, &pages), err))
		return false;
	if (info.me_last_pgno >= (size_t)file.st_size / pages.ms_psize)
		return fail(err, ERROR_SYSTEM, "the backup %s is cut short; use another",
			    source->path);
	return source_ok(source, mdb_txn_begin(source->env, NULL, MDB_RDONLY, &source->txn), err);
}

static bool copy_table(struct txn *txn, const struct source *source, enum table table,
		       struct error *err)
{
	MDB_dbi from, to = txn->spool->tables[table];
	MDB_cursor *cursor;
	MDB_val key, value;
	int code;

	if (!source_ok(source, mdb_dbi_open(source->txn, table_names[table], 0, &from), err) ||
	    !store_ok(txn, mdb_drop(txn->handle, to, 0), err) ||
	    !source_ok(source, mdb_cursor_open(source->txn, from, &cursor), err))
		return false;
	bool ok = true;
	while (ok && (code = mdb_cursor_get(cursor, &key, &value, MDB_NEXT)) != MDB_NOTFOUND)
		ok = source_ok(source, code, err) &&
		     store_ok(txn, mdb_put(txn->handle, to, &key, &value, MDB_APPEND), err);
	mdb_cursor_close(cursor);
	return ok;
}

static bool copy_all(struct txn *txn, const struct source *source, struct error *err)
{
	struct spool_identity identity;
	bool found;

	if (!copy_table(txn, source, TABLE_META, err) ||
	    !table_get(txn, TABLE_META, TEXT_KEY("identity"), &spool_identity_schema, &identity,
		       &found, err) ||
	    !source_ok(source, found ? MDB_SUCCESS : MDB_INVALID, err) ||
	    !identity_check(&identity, source->path, err))
		return false;
	/* The mail of that time has been sent since. */
	for (enum table table = TABLE_META + 1; table < TABLE_COUNT; table++)
		if (table != TABLE_OUTBOX && !copy_table(txn, source, table, err))
			return false;
	return random_hex(txn->arena, 32, &identity.id, err) &&
	       table_put(txn, TABLE_META, TEXT_KEY("identity"), &spool_identity_schema, &identity,
			 err);
}

bool spool_restore(struct txn *txn, const char *path, struct error *err)
{
	struct source source = { .path = path };
	struct stat own, given;

	/* Opening the spool a second time would drop this process's locks on it. */
	if (stat(path, &given) == 0 && stat(txn->spool->path, &own) == 0 &&
	    own.st_dev == given.st_dev && own.st_ino == given.st_ino)
		return fail(err, ERROR_SYSTEM, "%s is the spool itself; name a backup", path);
	bool ok = open_source(&source, err) && copy_all(txn, &source, err);
	if (source.txn)
		mdb_txn_abort(source.txn);
	if (source.env)
		mdb_env_close(source.env);
	return ok;
}
