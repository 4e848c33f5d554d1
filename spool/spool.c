#include "libcore/base/clock.h"
#include "libcore/base/file.h"
#include "libcore/base/lock.h"
#include "libcore/base/process.h"
#include "libcore/base/text.h"
#include "spool/journal.h"
#include "spool/witness.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

#define OPEN_TRIES 50
#define SERVER_NAME_LIMIT 32

/* Bytes of our own lock file. */
enum { LOCK_WRITE, LOCK_OPEN };

SCHEMA(spool_identity, VALUE(1, spool_identity, format), VALUE(2, spool_identity, id),
       VALUE(3, spool_identity, server), VALUE(4, spool_identity, commit));

/* A holder stopped by Ctrl-Z would stall everyone, so stops wait until the lock is released. */
static bool enter(const struct spool *spool, int byte, sigset_t *saved, struct error *err)
{
	pid_t ended = 0;
	sigset_t stops;

	sigemptyset(&stops);
	sigaddset(&stops, SIGTSTP);
	sigaddset(&stops, SIGTTIN);
	sigaddset(&stops, SIGTTOU);
	if (sigprocmask(SIG_BLOCK, &stops, saved) != 0)
		return fail_errno(err, "cannot block signals");
	bool locked = lock_byte(spool->lock_fd, byte, spool->path,
				spool->options.ends_stuck_holders ? &ended : NULL, err);
	if (ended)
		journal_say(spool, "killed process %d, which held the spool's lock and did nothing",
			    (int)ended);
	if (locked)
		return true;
	BEST_EFFORT(sigprocmask(SIG_SETMASK, saved, NULL));
	return false;
}

static void leave(const struct spool *spool, int byte, const sigset_t *saved)
{
	unlock_byte(spool->lock_fd, byte);
	BEST_EFFORT(sigprocmask(SIG_SETMASK, saved, NULL));
}

/* Deals with what another try may get past. Returns LMDB's code for that, or the one given. */
static int recover(struct spool *spool, int code)
{
	MDB_envinfo info;
	int swept = 0;

	if (code == MDB_READERS_FULL)
		return mdb_reader_check(spool->env, &swept) == MDB_SUCCESS && swept ? MDB_SUCCESS :
										      code;
	if ((code != MDB_MAP_FULL && code != MDB_MAP_RESIZED) ||
	    mdb_env_info(spool->env, &info) != MDB_SUCCESS)
		return code;
	/* LMDB raises a size that is too small for the data. */
	code = mdb_env_set_mapsize(spool->env, info.me_mapsize + info.me_mapsize / 2);
	spool->is_stale |= code != MDB_SUCCESS; /* the old map is gone */
	return code;
}

static bool identity_load(struct txn *txn, struct spool_identity *identity, struct error *err)
{
	bool found;

	if (!table_get(txn, TABLE_META, TEXT_KEY("identity"), &spool_identity_schema, identity,
		       &found, err) ||
	    !store_ok(txn, found ? MDB_SUCCESS : MDB_NOTFOUND, err))
		return false;
	return identity->format == SPOOL_FORMAT ||
	       fail(err, ERROR_SYSTEM,
		    "the spool %s has format %" PRId64
		    ", and this tickq knows only %d; use the newer tickq that wrote it",
		    txn->spool->path, identity->format, SPOOL_FORMAT);
}

/* LMDB has two heads, and takes the one with the higher number, which nothing else checks. */
static bool check_identity(struct txn *txn, int64_t seen, struct error *err)
{
	struct spool *spool = txn->spool;

	if (!identity_load(txn, &txn->identity, err))
		return false;
	if (txn->identity.commit != seen)
		return store_damaged(spool, "it shows another moment than its latest", err);
	if (!spool->identity.id || text_is(txn->identity.id, spool->identity.id))
		return true;
	spool->is_stale = true;
	return fail(err, ERROR_SYSTEM,
		    "the spool has just been restored from a backup; run the command again");
}

static bool seal(struct txn *txn, struct error *err)
{
	txn->identity.commit = txn_commit_number(txn);
	return !txn->changed || table_put(txn, TABLE_META, TEXT_KEY("identity"),
					  &spool_identity_schema, &txn->identity, err);
}

static bool attempt(struct txn *txn, unsigned flags, transaction_fn *function, void *context,
		    struct error *err)
{
	struct spool *spool = txn->spool;
	struct witness note = witness_read(spool);
	bool is_draft = spool->readers_fd < 0;

	if (spool->is_stale)
		return fail(err, ERROR_SYSTEM, "the spool must be opened afresh; try again");
	if ((!is_draft && !witness_check_files(spool, note, err)) ||
	    !STORE_OK(txn, mdb_txn_begin(spool->env, NULL, flags, &txn->handle), err))
		return false;
	int64_t seen = txn_commit_number(txn) - !(flags & MDB_RDONLY);
	txn->now_ms = clock_date_ms();
	txn->now = txn->now_ms / SECOND_MS;
	if ((!is_draft && !witness_check_commit(spool, note, seen, err)) ||
	    (spool->is_open && !check_identity(txn, seen, err)) || !function(txn, context, err) ||
	    !seal(txn, err) || !arena_check(txn->arena, err)) {
		mdb_txn_abort(txn->handle);
		return false;
	}
	if (!STORE_OK(txn, mdb_txn_commit(txn->handle), err))
		return false;
	if (txn->changed && !is_draft)
		witness_write(spool, seen + 1);
	return true;
}

static bool transact(struct spool *spool, struct arena *arena, unsigned flags,
		     transaction_fn *function, void *context, struct error *err)
{
	for (;;) {
		struct buf journal = { .arena = arena };
		struct txn txn = { .spool = spool, .arena = arena, .journal = &journal };

		if (attempt(&txn, flags, function, context, err)) {
			journal_write(spool, &journal);
			return true;
		}
		if (!txn.store_error || !store_ok(&txn, recover(spool, txn.store_error), err))
			return false;
	}
}

bool spool_read(struct spool *spool, struct arena *arena, transaction_fn *function, void *context,
		struct error *err)
{
	return transact(spool, arena, MDB_RDONLY, function, context, err);
}

bool spool_write(struct spool *spool, struct arena *arena, transaction_fn *function, void *context,
		 struct error *err)
{
	sigset_t saved;

	if (!enter(spool, LOCK_WRITE, &saved, err))
		return false;
	bool ok = transact(spool, arena, 0, function, context, err);
	leave(spool, LOCK_WRITE, &saved);
	return ok;
}

static bool open_table(struct txn *txn, enum table table, unsigned flags, struct error *err)
{
	return STORE_OK(
		txn,
		mdb_dbi_open(txn->handle, table_names[table], flags, &txn->spool->tables[table]),
		err);
}

bool store_identify(struct txn *txn, struct error *err)
{
	if (!open_table(txn, TABLE_META, 0, err) || !identity_load(txn, &txn->identity, err))
		return false;
	for (enum table table = TABLE_META + 1; table < TABLE_COUNT; table++)
		if (!open_table(txn, table, 0, err))
			return false;
	return true;
}

static bool lay_out(struct txn *txn, void *context, struct error *err)
{
	const char *host = process_host(txn->arena);
	size_t length = MIN(strspn(host, LETTERS DIGITS "-_"), SERVER_NAME_LIMIT);

	(void)context;
	for (enum table table = 0; table < TABLE_COUNT; table++)
		if (!open_table(txn, table, MDB_CREATE, err))
			return false;
	txn->changed = true;
	txn->identity = (struct spool_identity){
		.format = SPOOL_FORMAT,
		.server = length ? arena_text(txn->arena, host, length) : "tickq",
	};
	return random_hex(txn->arena, 32, &txn->identity.id, err);
}

/* Built aside and renamed, so that a file in the spool's place is always meant to be whole. */
static bool create(struct spool *spool, struct arena *arena, struct error *err)
{
	const char *draft = arena_printf(arena, "%s.new", spool->path);
	bool ok = arena_check(arena, err) && tree_remove(draft, err) &&
		  store_ok(&(struct txn){ .spool = spool }, store_open(spool, draft, 0, MDB_NOLOCK),
			   err) &&
		  transact(spool, arena, 0, lay_out, NULL, err);

	store_close(spool);
	if (ok && rename(draft, spool->path) != 0)
		return fail_errno(err, "cannot make the spool %s", spool->path);
	return ok && folder_sync(path_folder(arena, spool->path), err);
}

static bool identify(struct txn *txn, void *context, struct error *err)
{
	(void)context;
	if (!store_identify(txn, err))
		return false;
	txn->spool->identity = txn->identity;
	return true;
}

/* LMDB has the same codes for a bad store and a bad lock file; without the second, it tells. */
static bool open_shared(struct spool *spool, int64_t size, struct error *err)
{
	int code = store_open(spool, spool->path, size, 0);

	if (code == MDB_SUCCESS)
		return witness_watch(spool, err);
	store_close(spool);
	if ((code == MDB_INVALID || code == MDB_VERSION_MISMATCH || code == EINVAL) &&
	    store_open(spool, spool->path, size, MDB_RDONLY | MDB_NOLOCK) == MDB_SUCCESS)
		return witness_blame_readers(spool, err);
	return store_ok(&(struct txn){ .spool = spool }, code, err);
}

static bool open_locked(struct spool *spool, struct arena *arena, struct error *err)
{
	int64_t size;
	bool exists;

	if (!witness_check_file(spool, &size, &exists, err) ||
	    (!exists && !create(spool, arena, err)))
		return false;
	/* LMDB's lock file is bad for a moment when whoever was setting it up has died. */
	for (int tries = 1;; tries++) {
		spool->is_stale = spool->is_damaged = false;
		if (open_shared(spool, size, err) && spool_read(spool, arena, identify, NULL, err))
			return true;
		store_close(spool);
		if (!spool->is_stale || tries == OPEN_TRIES)
			return false;
		clock_nap_us(1000);
	}
}

bool spool_open(struct arena *arena, const struct spool_options *options, struct spool **result,
		struct error *err)
{
	const char *folder = options->folder;
	struct spool *spool = arena_alloc(arena, 1, sizeof *spool);
	const char *lock_path = arena_printf(arena, "%s/jobs.lock", folder);
	sigset_t saved;

	if (!spool)
		return out_of_memory(err);
	*spool = store_describe(arena, arena_printf(arena, "%s/jobs.mdb", folder),
				"move its folder away, and run qadm restore if you have a backup");
	spool->options = *options;
	if (!arena_check(arena, err))
		return false;
	if (!lock_open(lock_path, &spool->lock_fd, err))
		return (errno == EACCES || errno == EROFS) &&
		       store_ok(&(struct txn){ .spool = spool }, errno, err);

	/* LMDB's open can fail while another process opens or closes, so those take turns. */
	bool ok = enter(spool, LOCK_OPEN, &saved, err);
	if (ok) {
		ok = open_locked(spool, arena, err);
		leave(spool, LOCK_OPEN, &saved);
	}
	spool->is_open = ok;
	if (ok)
		*result = spool;
	else
		fd_close(&spool->lock_fd);
	return ok;
}

void spool_close(struct spool *spool)
{
	struct error ignored;
	sigset_t saved;

	if (!spool)
		return;
	bool entered = enter(spool, LOCK_OPEN, &saved, &ignored);
	store_close(spool);
	if (entered)
		leave(spool, LOCK_OPEN, &saved);
	fd_close(&spool->lock_fd);
}

const struct spool_identity *spool_identity(const struct spool *spool)
{
	return &spool->identity;
}

bool spool_is_stale(const struct spool *spool)
{
	return spool->is_stale;
}

bool spool_is_damaged(const struct spool *spool)
{
	return spool->is_damaged;
}

int64_t txn_commit_number(const struct txn *txn)
{
	return (int64_t)mdb_txn_id(txn->handle);
}

void spool_sweep_readers(struct spool *spool)
{
	struct error ignored;

	if (!spool->is_stale && witness_check_files(spool, (struct witness){ 0 }, &ignored))
		BEST_EFFORT(mdb_reader_check(spool->env, NULL));
}
