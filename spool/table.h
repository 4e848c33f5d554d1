/*
 * The spool's tables, as encoded records under keys. Each record ends with a checksum of its key
 * and itself. For the files of this folder only.
 */
#ifndef TICKQ_SPOOL_TABLE_H
#define TICKQ_SPOOL_TABLE_H

#include "libcore/base/codec.h"
#include "spool/spool.h"

#include <lmdb.h>

/* Numbers in keys are big-endian, so that keys sort as ids do. */
enum table {
	TABLE_META,    /* name -> the identity, the next job number, the last good configuration;
			  headcounts */
	TABLE_LIVE,    /* number, index -> job that has not finished */
	TABLE_DONE,    /* number, index -> job that has */
	TABLE_PLACED,  /* number, index -> job_id: the live jobs that hold slots */
	TABLE_PAPERS,  /* number, kind ... -> what a pass does not read; see papers.c */
	TABLE_NODES,   /* name -> node_record */
	TABLE_USAGE,   /* project, NUL, user -> usage */
	TABLE_ENDINGS, /* date, number -> the same two: finished jobs, oldest first */
	TABLE_TOKENS,  /* owner, NUL, token -> job_id: submissions that may be repeated */
	TABLE_OUTBOX,  /* number -> letter */
	TABLE_GRANTS,  /* kind, name -> grant */
	TABLE_RESERVATIONS, /* number -> reservation */
	TABLE_LEDGER,	    /* serial -> entry */
	TABLE_BALANCES,	    /* project, NUL, user -> balance */
	TABLE_IMPORTS,	    /* first record of an accounting file -> how much of it is charged */
	TABLE_SAMPLES,	    /* series, date -> sample or absence */
	TABLE_CATALOG,	    /* owner and name, or file; number -> a live job; see catalog.c */
	TABLE_COUNT
};

struct spool {
	const char *path, *readers_path; /* LMDB's store, and its lock file */
	const char *cure, *last_words;	 /* for damage, and for a crash by it */
	MDB_env *env;
	MDB_dbi tables[TABLE_COUNT];
	int lock_fd, readers_fd;
	uint64_t readers_heading;
	struct spool_options options;
	struct spool_identity identity;
	bool is_open, is_stale, is_damaged;
};

extern const char *const table_names[TABLE_COUNT];
extern const struct schema spool_identity_schema;

/* A store that is not yet open: the spool's, or a backup. The cure is for when it is damaged. */
struct spool store_describe(struct arena *arena, const char *path, const char *cure);

/* `size` is the file's. Returns LMDB's code; close it after a failure too. */
MUST_CHECK int store_open(struct spool *spool, const char *path, int64_t size, unsigned flags);
void store_close(struct spool *spool);

/* Reads the identity, refuses a format that this tickq does not know, and opens the tables. */
MUST_CHECK bool store_identify(struct txn *txn, struct error *err);

#define TEXT_KEY(text) ((struct bytes){ text, strlen(text) })
#define ALL_KEYS ((struct bytes){ "", 0 })

/* Turns LMDB's return code into an error. */
MUST_CHECK bool store_ok(struct txn *txn, int code, struct error *err);

/* Says why, with the way to restore, and is false. */
MUST_CHECK bool store_damaged(struct spool *spool, const char *why, struct error *err);

/* These go round each call that reads the mapped files, so that a crash in it is laid to them. */
#define IN_STORE(spool, call) (store_enter(spool), store_leave(call))
#define STORE_OK(txn, call, err) store_ok(txn, IN_STORE((txn)->spool, call), err)
void store_enter(const struct spool *spool);
int store_leave(int code);

/* With no schema, `record` is a struct bytes, stored as it is. */
MUST_CHECK bool table_get(struct txn *txn, enum table table, struct bytes key,
			  const struct schema *schema, void *record, bool *found,
			  struct error *err);
MUST_CHECK bool table_put(struct txn *txn, enum table table, struct bytes key,
			  const struct schema *schema, const void *record, struct error *err);

MUST_CHECK bool table_first(struct txn *txn, enum table table, const struct schema *schema,
			    void *record, bool *found, struct error *err);

/* Appends to a list of the schema's type every record whose key starts with the prefix. */
MUST_CHECK bool table_scan(struct txn *txn, enum table table, struct bytes prefix,
			   const struct schema *schema, void *list, struct error *err);

/* Like table_scan, but copies and decodes nothing. */
MUST_CHECK bool table_borrow(struct txn *txn, enum table table, struct bytes prefix,
			     struct loan_list *loans, struct error *err);

/*
 * Visits each record in turn, from the first key that is not below `from`, until `*stop` is set.
 * What is decoded lasts for that call only, so the memory does not grow with the table.
 */
typedef bool record_visitor(struct txn *txn, void *record, void *context, bool *stop,
			    struct error *err);
MUST_CHECK bool table_walk(struct txn *txn, enum table table, struct bytes from,
			   const struct schema *schema, record_visitor *visit, void *context,
			   struct error *err);

/* Visits every record as it is stored, having checked it. */
typedef bool stored_visitor(struct txn *txn, MDB_val key, MDB_val value, void *context,
			    struct error *err);
MUST_CHECK bool table_each_stored(struct txn *txn, enum table table, stored_visitor *visit,
				  void *context, struct error *err);

/* Fills `size` bytes of a key. */
void put_big_endian(char *at, size_t size, int64_t value);

/* The record with that key, and all whose keys start with that prefix. There need be none. */
MUST_CHECK bool table_remove(struct txn *txn, enum table table, struct bytes key,
			     struct error *err);
MUST_CHECK bool table_delete(struct txn *txn, enum table table, struct bytes prefix,
			     struct error *err);

#endif
