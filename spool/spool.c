#include "libcore/base/clock.h"
#include "libcore/base/file.h"
#include "libcore/base/lock.h"
#include "libcore/base/process.h"
#include "libcore/base/text.h"
#include "spool/journal.h"
#include "spool/table.h"

#include <errno.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

/* The map stays close to the size of the data, for callers with a limit on address space. */
#define MAP_SLACK ((size_t)(8 * MIB))
#define READER_LIMIT 1024
#define OPEN_TRIES 50
#define SERVER_NAME_LIMIT 32

/* Bytes of our own lock file. */
enum { LOCK_WRITE, LOCK_OPEN };

static const char *volatile mapped_path;

const char *const table_names[TABLE_COUNT] = {
	[TABLE_META] = "meta",	     [TABLE_LIVE] = "live",
	[TABLE_DONE] = "done",	     [TABLE_PLACED] = "placed",
	[TABLE_DETAILS] = "details", [TABLE_SCRIPTS] = "scripts",
	[TABLE_EVENTS] = "events",   [TABLE_NODES] = "nodes",
	[TABLE_USAGE] = "usage",     [TABLE_ENDINGS] = "endings",
	[TABLE_TOKENS] = "tokens",   [TABLE_OUTBOX] = "outbox",
	[TABLE_GRANTS] = "grants",   [TABLE_RESERVATIONS] = "reservations",
	[TABLE_LEDGER] = "ledger",   [TABLE_BALANCES] = "balances",
	[TABLE_IMPORTS] = "imports", [TABLE_SAMPLES] = "samples",
};

SCHEMA(spool_identity, VALUE(1, spool_identity, format), VALUE(2, spool_identity, id),
       VALUE(3, spool_identity, server));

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
	return mdb_env_set_mapsize(spool->env, info.me_mapsize + info.me_mapsize / 2);
}

bool identity_check(const struct spool_identity *identity, const char *path, struct error *err)
{
	return identity->format == SPOOL_FORMAT ||
	       fail(err, ERROR_SYSTEM,
		    "the spool %s has format %" PRId64
		    ", and this tickq knows only %d; use the newer tickq that wrote it",
		    path, identity->format, SPOOL_FORMAT);
}

static bool check_not_replaced(struct txn *txn, struct error *err)
{
	struct spool *spool = txn->spool;
	struct spool_identity stored;
	bool found;

	if (!spool->is_open)
		return true;
	if (!table_get(txn, TABLE_META, TEXT_KEY("identity"), &spool_identity_schema, &stored,
		       &found, err))
		return false;
	spool->replaced = !found || !text_is(stored.id, spool->identity.id);
	return !spool->replaced ||
	       fail(err, ERROR_SYSTEM,
		    "the spool has just been restored from a backup; run the command again");
}

static bool attempt(struct txn *txn, unsigned flags, transaction_fn *function, void *context,
		    struct error *err)
{
	if (!store_ok(txn, mdb_txn_begin(txn->spool->env, NULL, flags, &txn->handle), err))
		return false;
	txn->now_ms = clock_date_ms();
	txn->now = txn->now_ms / SECOND_MS;
	if (check_not_replaced(txn, err) && function(txn, context, err) &&
	    arena_check(txn->arena, err))
		return store_ok(txn, mdb_txn_commit(txn->handle), err);
	mdb_txn_abort(txn->handle);
	return false;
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

static void close_store(struct spool *spool)
{
	if (spool->env)
		mdb_env_close(spool->env);
	spool->env = NULL;
	mapped_path = NULL;
}

static bool open_store(struct spool *spool, const char *path, size_t size, unsigned flags,
		       struct error *err)
{
	struct txn blame = { .spool = spool };

	mapped_path = path;
	return store_ok(&blame, mdb_env_create(&spool->env), err) &&
	       store_ok(&blame, mdb_env_set_maxdbs(spool->env, TABLE_COUNT), err) &&
	       store_ok(&blame, mdb_env_set_maxreaders(spool->env, READER_LIMIT), err) &&
	       store_ok(&blame, mdb_env_set_mapsize(spool->env, (size / MAP_SLACK + 2) * MAP_SLACK),
			err) &&
	       store_ok(&blame,
			mdb_env_open(spool->env, path, flags | MDB_NOSUBDIR | MDB_NOTLS, 0600),
			err);
}

static bool open_table(struct txn *txn, enum table table, unsigned flags, struct error *err)
{
	return store_ok(
		txn,
		mdb_dbi_open(txn->handle, table_names[table], flags, &txn->spool->tables[table]),
		err);
}

static bool lay_out(struct txn *txn, void *context, struct error *err)
{
	const char *host = process_host(txn->arena);
	size_t length = MIN(strspn(host, LETTERS DIGITS "-_"), SERVER_NAME_LIMIT);
	struct spool_identity identity = { SPOOL_FORMAT, "",
					   length ? arena_text(txn->arena, host, length) :
						    "tickq" };

	(void)context;
	for (enum table table = 0; table < TABLE_COUNT; table++)
		if (!open_table(txn, table, MDB_CREATE, err))
			return false;
	return random_hex(txn->arena, 32, &identity.id, err) &&
	       table_put(txn, TABLE_META, TEXT_KEY("identity"), &spool_identity_schema, &identity,
			 err);
}

/* Built aside and renamed, so that a file in the spool's place is always meant to be whole. */
static bool create(struct spool *spool, struct arena *arena, struct error *err)
{
	const char *draft = arena_printf(arena, "%s.new", spool->path);
	bool ok = arena_check(arena, err) && tree_remove(draft, err) &&
		  open_store(spool, draft, 0, MDB_NOLOCK, err) &&
		  transact(spool, arena, 0, lay_out, NULL, err);

	close_store(spool);
	if (ok && rename(draft, spool->path) != 0)
		return fail_errno(err, "cannot make the spool %s", spool->path);
	return ok && folder_sync(path_folder(arena, spool->path), err);
}

static bool identify(struct txn *txn, void *context, struct error *err)
{
	struct spool *spool = txn->spool;
	bool *try_again = context, found;

	/* Whoever was setting up LMDB's lock file died, and left it saying that nothing is
	 * committed. */
	*try_again = txn_commit_number(txn) == 0;
	if (*try_again)
		return store_ok(txn, MDB_CORRUPTED, err);
	if (!open_table(txn, TABLE_META, 0, err) ||
	    !table_get(txn, TABLE_META, TEXT_KEY("identity"), &spool_identity_schema,
		       &spool->identity, &found, err) ||
	    !store_ok(txn, found ? MDB_SUCCESS : MDB_NOTFOUND, err))
		return false;
	if (!identity_check(&spool->identity, spool->path, err))
		return false;
	for (enum table table = TABLE_META + 1; table < TABLE_COUNT; table++)
		if (!open_table(txn, table, 0, err))
			return false;
	return true;
}

static bool open_locked(struct spool *spool, struct arena *arena, struct error *err)
{
	struct txn blame = { .spool = spool };
	struct stat status = { 0 };

	if (stat(spool->path, &status) != 0) {
		if (!store_ok(&blame, errno == ENOENT ? MDB_SUCCESS : errno, err) ||
		    !create(spool, arena, err))
			return false;
	} else if (!status.st_size) {
		return store_ok(&blame, MDB_INVALID, err); /* LMDB would take it for a new one */
	}
	for (int tries = 1;; tries++) {
		bool try_again = false;

		if (open_store(spool, spool->path, (size_t)status.st_size, 0, err) &&
		    spool_read(spool, arena, identify, &try_again, err))
			return true;
		close_store(spool);
		if (!try_again || tries == OPEN_TRIES)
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
	spool->options = *options;
	spool->path = arena_printf(arena, "%s/jobs.mdb", folder);
	if (!arena_check(arena, err) || !lock_open(lock_path, &spool->lock_fd, err))
		return false;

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
	close_store(spool);
	if (entered)
		leave(spool, LOCK_OPEN, &saved);
	fd_close(&spool->lock_fd);
}

const struct spool_identity *spool_identity(const struct spool *spool)
{
	return &spool->identity;
}

bool spool_was_replaced(const struct spool *spool)
{
	return spool->replaced;
}

const char *spool_mapped_path(void)
{
	return mapped_path;
}

int64_t txn_commit_number(const struct txn *txn)
{
	return (int64_t)mdb_txn_id(txn->handle);
}

void spool_sweep_readers(struct spool *spool)
{
	BEST_EFFORT(mdb_reader_check(spool->env, NULL));
}
