#include "spool/verify.h"

#include "spool/table.h"

/* LMDB's own: the tree of free pages, the tree of tables, and the two heads. */
enum { FREE_TREE, MAIN_TREE };
#define HEAD_PAGES 2

static bool count_pages(struct txn *txn, MDB_dbi tree, size_t *pages, struct error *err)
{
	MDB_stat size;

	if (!STORE_OK(txn, mdb_stat(txn->handle, tree, &size), err))
		return false;
	*pages += size.ms_branch_pages + size.ms_leaf_pages + size.ms_overflow_pages;
	return true;
}

/* A value is a count, and so many page numbers in falling order. */
static int add_free_list(MDB_val value, size_t limit, size_t *pages)
{
	const char *at = value.mv_data;
	size_t count, page;

	if (value.mv_size < sizeof count)
		return MDB_CORRUPTED;
	memcpy(&count, at, sizeof count);
	if (count >= value.mv_size / sizeof count)
		return MDB_CORRUPTED;
	for (*pages += count; count--; limit = page) {
		memcpy(&page, at += sizeof page, sizeof page);
		if (page < HEAD_PAGES || page >= limit)
			return MDB_CORRUPTED;
	}
	return MDB_SUCCESS;
}

static int add_free_pages(struct txn *txn, size_t limit, size_t *pages)
{
	MDB_cursor *cursor;
	MDB_val key, value;
	int code = mdb_cursor_open(txn->handle, FREE_TREE, &cursor);

	if (code != MDB_SUCCESS)
		return code;
	while (code == MDB_SUCCESS &&
	       (code = mdb_cursor_get(cursor, &key, &value, MDB_NEXT)) == MDB_SUCCESS)
		code = add_free_list(value, limit, pages);
	mdb_cursor_close(cursor);
	return code == MDB_NOTFOUND ? MDB_SUCCESS : code;
}

/* A walk does not use the keys of the inner pages, so each record is also looked up. */
static bool find_again(struct txn *txn, MDB_val key, MDB_val value, void *table, struct error *err)
{
	MDB_val found;

	return STORE_OK(txn, mdb_get(txn->handle, *(MDB_dbi *)table, &key, &found), err) &&
	       (found.mv_data == value.mv_data || store_ok(txn, MDB_CORRUPTED, err));
}

bool spool_verify(struct txn *txn, void *context, struct error *err)
{
	MDB_dbi *tables = txn->spool->tables;
	size_t pages = HEAD_PAGES;
	MDB_envinfo info;

	(void)context;
	if (!STORE_OK(txn, mdb_env_info(txn->spool->env, &info), err))
		return false;
	for (enum table table = 0; table < TABLE_COUNT; table++)
		if (!table_each_stored(txn, table, find_again, &tables[table], err) ||
		    !count_pages(txn, tables[table], &pages, err))
			return false;
	if (!count_pages(txn, FREE_TREE, &pages, err) ||
	    !count_pages(txn, MAIN_TREE, &pages, err) ||
	    !STORE_OK(txn, add_free_pages(txn, info.me_last_pgno + 1, &pages), err))
		return false;
	/* LMDB tells only of the latest commit, and one may have been made since this one. */
	return pages == info.me_last_pgno + 1 ||
	       (pages <= info.me_last_pgno && info.me_last_txnid != mdb_txn_id(txn->handle)) ||
	       store_damaged(txn->spool, "its pages do not add up", err);
}
