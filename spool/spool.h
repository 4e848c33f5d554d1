/*
 * The spool: the only truth about jobs. Any process that uses it may be killed at any moment.
 *
 * All access is inside a function given to spool_read or spool_write. What it reads is copied
 * into the arena and outlives the transaction. A write is on disk when spool_write returns true;
 * if the function fails, or the arena is exhausted, nothing is written. The function may be called
 * again from the start, when the store has had to grow.
 *
 * Open one spool in a process, and do not use it in a forked child.
 */
#ifndef TICKQ_SPOOL_SPOOL_H
#define TICKQ_SPOOL_SPOOL_H

#include "libcore/base/arena.h"
#include "libcore/base/buf.h"

#define SPOOL_FORMAT 1

/* Fixed when the spool is made, so that job ids survive a change of host name. */
struct spool_identity {
	int64_t format;
	const char *id, *server;
};

struct spool;

struct txn {
	struct spool *spool;
	struct arena *arena;
	int64_t now, now_ms;
	const struct policy *policy; /* for charging; a writer that may end a run sets it */
	struct buf *journal;	     /* of a writer: lines for the log, once they are committed */
	int64_t letters;	     /* posted so far */
	struct MDB_txn *handle;
	int store_error;
};

typedef bool transaction_fn(struct txn *txn, void *context, struct error *err);

struct spool_options {
	const char *folder;
	const char *log_path;		/* NULL to keep no log */
	void (*echo)(const char *line); /* optional: gets each line of the log too */
	bool ends_stuck_holders;	/* of its locks; see lock_byte */
};

/* Makes the spool if the folder has none. The spool lives in the arena. */
MUST_CHECK bool spool_open(struct arena *arena, const struct spool_options *options,
			   struct spool **spool, struct error *err);
void spool_close(struct spool *spool);
const struct spool_identity *spool_identity(const struct spool *spool);

MUST_CHECK bool spool_read(struct spool *spool, struct arena *arena, transaction_fn *function,
			   void *context, struct error *err);
MUST_CHECK bool spool_write(struct spool *spool, struct arena *arena, transaction_fn *function,
			    void *context, struct error *err);

/* Whether a transaction has failed, as all will from now on, because a backup was restored. */
bool spool_was_replaced(const struct spool *spool);

/* The number of the commit that a reader sees. It only ever grows. */
int64_t txn_commit_number(const struct txn *txn);

/*
 * The file that this process has mapped, or NULL. Reading a part that has been cut off raises
 * SIGBUS, whose handler may call this.
 */
const char *spool_mapped_path(void);

/* Frees the pages that killed readers had pinned. */
void spool_sweep_readers(struct spool *spool);

#endif
