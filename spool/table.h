/* The spool's tables, as encoded records under keys. For the files of this folder only. */
#ifndef TICKQ_SPOOL_TABLE_H
#define TICKQ_SPOOL_TABLE_H

#include "libcore/base/codec.h"
#include "spool/spool.h"

#include <lmdb.h>

/* Numbers in keys are big-endian, so that keys sort as ids do. */
enum table {
	TABLE_META,    /* name -> the identity, the next job number, the last good configuration */
	TABLE_LIVE,    /* number, index -> job that has not finished */
	TABLE_DONE,    /* number, index -> job that has */
	TABLE_PLACED,  /* number, index -> job_id: the live jobs that hold slots */
	TABLE_DETAILS, /* number -> job_detail */
	TABLE_SCRIPTS, /* number -> script, until the job finishes */
	TABLE_EVENTS,  /* number, index, revision -> event */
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
	TABLE_COUNT
};

struct spool {
	const char *path;
	MDB_env *env;
	MDB_dbi tables[TABLE_COUNT];
	int lock_fd;
	struct spool_options options;
	struct spool_identity identity;
	bool is_open;
	bool replaced; /* by a restore, since it was opened */
};

extern const char *const table_names[TABLE_COUNT];
extern const struct schema spool_identity_schema;

/* Refuses a format that this tickq does not know. */
MUST_CHECK bool identity_check(const struct spool_identity *identity, const char *path,
			       struct error *err);

#define TEXT_KEY(text) ((struct bytes){ text, strlen(text) })
#define ALL_KEYS ((struct bytes){ "", 0 })

/* Turns LMDB's return code into an error. */
MUST_CHECK bool store_ok(struct txn *txn, int code, struct error *err);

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

/*
 * Visits each record in turn, from the first key that is not below `from`, until `*stop` is set.
 * What is decoded lasts for that call only, so the memory does not grow with the table.
 */
typedef bool record_visitor(struct txn *txn, void *record, void *context, bool *stop,
			    struct error *err);
MUST_CHECK bool table_walk(struct txn *txn, enum table table, struct bytes from,
			   const struct schema *schema, record_visitor *visit, void *context,
			   struct error *err);

/* Fills `size` bytes of a key. */
void put_big_endian(char *at, size_t size, int64_t value);

MUST_CHECK bool table_delete(struct txn *txn, enum table table, struct bytes prefix,
			     struct error *err);

#endif
