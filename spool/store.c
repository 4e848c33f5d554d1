/* An LMDB file, be it the spool's or a backup: opening it, and wording what goes wrong with it. */
#include "libcore/base/file.h"
#include "spool/table.h"

#include <errno.h>

/* The map stays close to the size of the data, for callers with a limit on address space. */
#define MAP_SLACK ((size_t)(8 * MIB))
#define READER_LIMIT 1024

static const char *volatile last_words;

/* A writer that has copied a damaged page may have spoilt the heap, and crash at any later time. */
static struct error damage_met;

void store_enter(const struct spool *spool)
{
	last_words = spool->last_words;
}

int store_leave(int code)
{
	last_words = NULL;
	return code;
}

const char *spool_last_words(void)
{
	return last_words || !*damage_met.text ? last_words : damage_met.text;
}

bool store_damaged(struct spool *spool, const char *why, struct error *err)
{
	spool->is_damaged = true;
	error_set(err, ERROR_SYSTEM, "%s is damaged (%s); %s", spool->path, why, spool->cure);
	damage_met = *err;
	return false;
}

static bool means_damage(int code)
{
	return code == MDB_INVALID || code == MDB_VERSION_MISMATCH || code == MDB_CORRUPTED ||
	       code == MDB_PAGE_NOTFOUND || code == MDB_NOTFOUND || code == MDB_KEYEXIST ||
	       code == MDB_CURSOR_FULL || code == MDB_PAGE_FULL || code == MDB_INCOMPATIBLE;
}

static const char *cure_for(int code)
{
	switch (code) {
	case ENOSPC:
	case EDQUOT:
		return "; free some space on its disk";
	case EFBIG:
		return "; raise your limit on file size (ulimit -f)";
	case EIO:
		return "; check that its disk is not full, and your limit on file size (ulimit -f)";
	case EACCES:
	case EROFS:
		return "; qadm check says what to mend";
	case ENOMEM:
		return "; raise your limit on address space (ulimit -v)";
	default:
		return "";
	}
}

bool store_ok(struct txn *txn, int code, struct error *err)
{
	if (code == MDB_SUCCESS)
		return true;
	txn->store_error = code;
	txn->spool->is_stale |= code == MDB_PANIC;
	if (means_damage(code))
		return store_damaged(txn->spool, mdb_strerror(code), err);
	return fail(err, ERROR_SYSTEM, "cannot use the spool %s: %s%s", txn->spool->path,
		    mdb_strerror(code), cure_for(code));
}

struct spool store_describe(struct arena *arena, const char *path, const char *cure)
{
	return (struct spool){
		.path = path,
		.readers_path = arena_printf(arena, "%s-lock", path),
		.cure = cure,
		.last_words =
			arena_printf(arena, "%s is damaged (LMDB crashed on it); %s", path, cure),
		.lock_fd = -1,
		.readers_fd = -1,
	};
}

static int close_env(MDB_env *env)
{
	mdb_env_close(env);
	return MDB_SUCCESS;
}

void store_close(struct spool *spool)
{
	if (spool->env)
		BEST_EFFORT(IN_STORE(spool, close_env(spool->env)));
	spool->env = NULL;
	fd_close(&spool->readers_fd); /* not sooner, as it takes LMDB's locks with it */
}

int store_open(struct spool *spool, const char *path, int64_t size, unsigned flags)
{
	int code = mdb_env_create(&spool->env);

	if (!code)
		code = mdb_env_set_maxdbs(spool->env, TABLE_COUNT);
	if (!code)
		code = mdb_env_set_maxreaders(spool->env, READER_LIMIT);
	if (!code)
		code = mdb_env_set_mapsize(spool->env, ((size_t)size / MAP_SLACK + 2) * MAP_SLACK);
	if (!code)
		code = IN_STORE(spool, mdb_env_open(spool->env, path,
						    flags | MDB_NOSUBDIR | MDB_NOTLS, 0600));
	return code;
}
