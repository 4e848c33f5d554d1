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

/*
 * The server is fixed when the spool is made, so that job ids survive a change of host name. Every
 * format must store this record as this one does, so that an older tickq can refuse it.
 */
struct spool_identity {
	int64_t format;
	int64_t commit; /* the one that wrote this; each does */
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
	struct spool_identity identity; /* as it is stored, and will be */
	int store_error;
	bool changed; /* the store */
};

/* A record as it is encoded, in the store itself: it lasts until the transaction writes or ends. */
struct loan {
	struct bytes key, record;
};
struct loan_list LIST_OF(struct loan);

typedef bool transaction_fn(struct txn *txn, void *context, struct error *err);

struct spool_options {
	const char *folder;
	const char *log_path;		/* NULL to keep no log */
	void (*echo)(const char *line); /* optional: gets each line of the log too */
	bool ends_stuck_holders;	/* of its locks; see lock_byte */
};

/* Makes the spool if the folder never had one. The spool lives in the arena. */
MUST_CHECK bool spool_open(struct arena *arena, const struct spool_options *options,
			   struct spool **spool, struct error *err);
void spool_close(struct spool *spool);
const struct spool_identity *spool_identity(const struct spool *spool);

MUST_CHECK bool spool_read(struct spool *spool, struct arena *arena, transaction_fn *function,
			   void *context, struct error *err);
MUST_CHECK bool spool_write(struct spool *spool, struct arena *arena, transaction_fn *function,
			    void *context, struct error *err);

/*
 * Whether a transaction has failed, as all will until the spool is opened afresh: as when a backup
 * was restored, or LMDB has given up after a failed write.
 */
bool spool_is_stale(const struct spool *spool);

/* Whether a transaction has failed for what no waiting will mend. */
bool spool_is_damaged(const struct spool *spool);

/* The number of the commit that a reader sees. It only ever grows. */
int64_t txn_commit_number(const struct txn *txn);

/* For a signal handler: what to say of a crash, or NULL if no damaged file can be its cause. */
const char *spool_last_words(void);

/* Frees the pages that killed readers had pinned. */
void spool_sweep_readers(struct spool *spool);

#endif
