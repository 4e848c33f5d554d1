#include "spool/table.h"

#include <errno.h>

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
	case ENOMEM:
		return "; raise your limit on address space (ulimit -v)";
	case MDB_INVALID:
	case MDB_CORRUPTED:
	case MDB_PAGE_NOTFOUND:
	case MDB_NOTFOUND:
		return "; it is damaged: move its folder away, and run qadm restore if you have a "
		       "backup";
	default:
		return "";
	}
}

bool store_ok(struct txn *txn, int code, struct error *err)
{
	if (code == MDB_SUCCESS)
		return true;
	txn->store_error = code;
	return fail(err, ERROR_SYSTEM, "cannot use the spool %s: %s%s", txn->spool->path,
		    mdb_strerror(code), cure_for(code));
}

/* LMDB does not write through a key or a value that it is given. */
static MDB_val lend(struct bytes bytes)
{
	MDB_val value = { .mv_size = bytes.size };

	memcpy(&value.mv_data, &bytes.data, sizeof bytes.data);
	return value;
}

static bool unpack(struct txn *txn, MDB_val value, const struct schema *schema, void *record,
		   struct error *err)
{
	struct bytes copy = { arena_text(txn->arena, value.mv_data, value.mv_size), value.mv_size };

	if (!arena_check(txn->arena, err))
		return false;
	if (schema)
		return codec_decode(txn->arena, schema, copy, record, err);
	*(struct bytes *)record = copy;
	return true;
}

bool table_get(struct txn *txn, enum table table, struct bytes key, const struct schema *schema,
	       void *record, bool *found, struct error *err)
{
	MDB_val wanted = lend(key), value;
	int code = mdb_get(txn->handle, txn->spool->tables[table], &wanted, &value);

	*found = code == MDB_SUCCESS;
	return code == MDB_NOTFOUND ||
	       (store_ok(txn, code, err) && unpack(txn, value, schema, record, err));
}

bool table_put(struct txn *txn, enum table table, struct bytes key, const struct schema *schema,
	       const void *record, struct error *err)
{
	struct buf encoded = { .arena = txn->arena };

	if (schema)
		codec_encode(&encoded, schema, record);
	MDB_val name = lend(key),
		value = lend(schema ? buf_bytes(&encoded) : *(const struct bytes *)record);
	return arena_check(txn->arena, err) &&
	       store_ok(txn, mdb_put(txn->handle, txn->spool->tables[table], &name, &value, 0),
			err);
}

/* Moves to the first key with the prefix, or to the next; MDB_NOTFOUND when there is none. */
static int seek(MDB_cursor *cursor, struct bytes prefix, bool first, MDB_val *value)
{
	MDB_val key = lend(prefix);
	MDB_cursor_op start = prefix.size ? MDB_SET_RANGE : MDB_FIRST;
	int code = mdb_cursor_get(cursor, &key, value, first ? start : MDB_NEXT);

	if (code == MDB_SUCCESS &&
	    (key.mv_size < prefix.size || memcmp(key.mv_data, prefix.data, prefix.size) != 0))
		return MDB_NOTFOUND;
	return code;
}

bool table_first(struct txn *txn, enum table table, const struct schema *schema, void *record,
		 bool *found, struct error *err)
{
	MDB_cursor *cursor;
	MDB_val value;

	if (!store_ok(txn, mdb_cursor_open(txn->handle, txn->spool->tables[table], &cursor), err))
		return false;
	int code = seek(cursor, ALL_KEYS, true, &value);
	mdb_cursor_close(cursor);
	*found = code == MDB_SUCCESS;
	return code == MDB_NOTFOUND ||
	       (store_ok(txn, code, err) && unpack(txn, value, schema, record, err));
}

bool table_scan(struct txn *txn, enum table table, struct bytes prefix, const struct schema *schema,
		void *list, struct error *err)
{
	MDB_dbi dbi = txn->spool->tables[table];
	MDB_stat size = { 0 };
	MDB_cursor *cursor;
	MDB_val value;
	struct any_list items;

	if ((!prefix.size && !store_ok(txn, mdb_stat(txn->handle, dbi, &size), err)) ||
	    !store_ok(txn, mdb_cursor_open(txn->handle, dbi, &cursor), err))
		return false;
	memcpy(&items, list, sizeof items);
	bool ok = list_make_room(txn->arena, &items, schema->size, size.ms_entries) ||
		  out_of_memory(err);
	for (int code = seek(cursor, prefix, true, &value); ok && code != MDB_NOTFOUND;
	     code = seek(cursor, prefix, false, &value))
		ok = store_ok(txn, code, err) &&
		     (list_make_room(txn->arena, &items, schema->size, 1) || out_of_memory(err)) &&
		     unpack(txn, value, schema, (char *)items.at + items.n++ * schema->size, err);
	mdb_cursor_close(cursor);
	memcpy(list, &items, sizeof items);
	return ok;
}

bool table_walk(struct txn *txn, enum table table, struct bytes from, const struct schema *schema,
		record_visitor *visit, void *context, struct error *err)
{
	struct arena scratch = { 0 };
	MDB_val key = lend(from), value;
	MDB_cursor *cursor;
	bool ok = true, stop = false;

	if (!store_ok(txn, mdb_cursor_open(txn->handle, txn->spool->tables[table], &cursor), err))
		return false;
	for (int code = mdb_cursor_get(cursor, &key, &value, from.size ? MDB_SET_RANGE : MDB_FIRST);
	     ok && !stop && code != MDB_NOTFOUND;
	     code = mdb_cursor_get(cursor, &key, &value, MDB_NEXT)) {
		arena_reuse(&scratch);
		void *record = arena_alloc(&scratch, 1, schema->size);
		ok = store_ok(txn, code, err);
		struct bytes copy = { ok ? arena_text(&scratch, value.mv_data, value.mv_size) : "",
				      value.mv_size };
		ok = ok && arena_check(&scratch, err) &&
		     codec_decode(&scratch, schema, copy, record, err) &&
		     visit(txn, record, context, &stop, err);
	}
	mdb_cursor_close(cursor);
	arena_free(&scratch);
	return ok;
}

void put_big_endian(char *at, size_t size, int64_t value)
{
	for (uint64_t rest = (uint64_t)value; size--; rest >>= 8)
		at[size] = (char)rest;
}

bool table_delete(struct txn *txn, enum table table, struct bytes prefix, struct error *err)
{
	MDB_cursor *cursor;
	MDB_val value;
	int code = mdb_cursor_open(txn->handle, txn->spool->tables[table], &cursor);

	if (!store_ok(txn, code, err))
		return false;
	while (code == MDB_SUCCESS && (code = seek(cursor, prefix, true, &value)) == MDB_SUCCESS)
		code = mdb_cursor_del(cursor, 0);
	mdb_cursor_close(cursor);
	return code == MDB_NOTFOUND || store_ok(txn, code, err);
}
