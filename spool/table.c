#include "spool/table.h"

#include "libcore/base/checksum.h"

#include <endian.h>

#define SUM_SIZE sizeof(uint32_t)

const char *const table_names[TABLE_COUNT] = {
	[TABLE_META] = "meta",	     [TABLE_LIVE] = "live",
	[TABLE_DONE] = "done",	     [TABLE_PLACED] = "placed",
	[TABLE_PAPERS] = "papers",   [TABLE_NODES] = "nodes",
	[TABLE_USAGE] = "usage",     [TABLE_ENDINGS] = "endings",
	[TABLE_TOKENS] = "tokens",   [TABLE_OUTBOX] = "outbox",
	[TABLE_GRANTS] = "grants",   [TABLE_RESERVATIONS] = "reservations",
	[TABLE_LEDGER] = "ledger",   [TABLE_BALANCES] = "balances",
	[TABLE_IMPORTS] = "imports", [TABLE_SAMPLES] = "samples",
	[TABLE_CATALOG] = "catalog",
};

/* LMDB does not write through a key or a value that it is given. */
static MDB_val lend(struct bytes bytes)
{
	MDB_val value = { .mv_size = bytes.size };

	memcpy(&value.mv_data, &bytes.data, sizeof bytes.data);
	return value;
}

static uint32_t sum_of(MDB_val key, const void *record, size_t size)
{
	return htole32(checksum(checksum(0, key.mv_data, key.mv_size), record, size));
}

/* Takes the code of the call that found the record. */
static int checked(int code, const MDB_val *key, const MDB_val *value)
{
	if (code != MDB_SUCCESS)
		return code;
	if (value->mv_size < SUM_SIZE)
		return MDB_CORRUPTED;
	size_t size = value->mv_size - SUM_SIZE;
	uint32_t sum = sum_of(*key, value->mv_data, size);
	return memcmp((const char *)value->mv_data + size, &sum, SUM_SIZE) == 0 ? MDB_SUCCESS :
										  MDB_CORRUPTED;
}

static bool unpack(struct arena *arena, MDB_val value, const struct schema *schema, void *record,
		   struct error *err)
{
	size_t size = value.mv_size - SUM_SIZE;
	struct bytes copy = { arena_text(arena, value.mv_data, size), size };

	if (!arena_check(arena, err))
		return false;
	if (schema)
		return codec_decode(arena, schema, copy, record, err);
	*(struct bytes *)record = copy;
	return true;
}

/* Checks the records at which two steps arrive, as far as there are any. */
static int check_beside(MDB_cursor *cursor, MDB_cursor_op first, MDB_cursor_op second)
{
	MDB_val key, value;
	int code = checked(mdb_cursor_get(cursor, &key, &value, first), &key, &value);

	if (code == MDB_SUCCESS)
		code = checked(mdb_cursor_get(cursor, &key, &value, second), &key, &value);
	return code == MDB_NOTFOUND ? MDB_SUCCESS : code;
}

/*
 * Moves to the first key that is not below this one. A search through a damaged page may land
 * anywhere in it or just past it, so the records on both sides must be sound. One on each side is
 * too few: a wild offset now and then leads to a sound record of another page. In the root it may
 * lead to a whole sound page, which the table's two ends then give away.
 */
static int seek(MDB_cursor *cursor, MDB_val *key, MDB_val *value)
{
	MDB_val wanted = *key;
	int code = mdb_cursor_get(cursor, key, value, MDB_SET_RANGE);

	if (code != MDB_SUCCESS && code != MDB_NOTFOUND)
		return code;
	int beside = check_beside(cursor, code ? MDB_LAST : MDB_PREV, MDB_PREV);
	if (beside == MDB_SUCCESS)
		beside = check_beside(cursor, MDB_FIRST, MDB_LAST);
	if (beside != MDB_SUCCESS || code == MDB_NOTFOUND)
		return beside ? beside : code;
	*key = wanted;
	code = mdb_cursor_get(cursor, key, value, MDB_SET_RANGE);
	if (code == MDB_SUCCESS)
		code = check_beside(cursor, MDB_GET_CURRENT, MDB_NEXT);
	*key = wanted;
	return code ? code : mdb_cursor_get(cursor, key, value, MDB_SET_RANGE);
}

static int fetch(MDB_txn *txn, MDB_dbi dbi, MDB_val key, MDB_val *value)
{
	int code = checked(mdb_get(txn, dbi, &key, value), &key, value);
	MDB_cursor *cursor;

	if (code != MDB_NOTFOUND || (code = mdb_cursor_open(txn, dbi, &cursor)) != MDB_SUCCESS)
		return code;
	code = seek(cursor, &key, value);
	mdb_cursor_close(cursor);
	return code ? code : MDB_NOTFOUND;
}

bool table_get(struct txn *txn, enum table table, struct bytes key, const struct schema *schema,
	       void *record, bool *found, struct error *err)
{
	MDB_val value;
	int code = IN_STORE(txn->spool,
			    fetch(txn->handle, txn->spool->tables[table], lend(key), &value));

	*found = code == MDB_SUCCESS;
	return code == MDB_NOTFOUND ||
	       (store_ok(txn, code, err) && unpack(txn->arena, value, schema, record, err));
}

/* On a damaged page, the room that LMDB gives may be anywhere. */
static int fill(char *room, struct bytes plain, uint32_t sum)
{
	if (plain.size)
		memcpy(room, plain.data, plain.size);
	memcpy(room + plain.size, &sum, SUM_SIZE);
	return MDB_SUCCESS;
}

bool table_put(struct txn *txn, enum table table, struct bytes key, const struct schema *schema,
	       const void *record, struct error *err)
{
	MDB_dbi dbi = txn->spool->tables[table];
	struct buf encoded = { .arena = txn->arena };

	if (schema)
		codec_encode(&encoded, schema, record);
	struct bytes plain = schema ? buf_bytes(&encoded) : *(const struct bytes *)record;
	MDB_val name = lend(key), value = { .mv_size = plain.size + SUM_SIZE };
	if (!arena_check(txn->arena, err))
		return false;
	uint32_t sum = sum_of(name, plain.data, plain.size);
	if (!STORE_OK(txn, mdb_put(txn->handle, dbi, &name, &value, MDB_RESERVE), err))
		return false;
	BEST_EFFORT(IN_STORE(txn->spool, fill(value.mv_data, plain, sum)));
	txn->changed = true;
	return true;
}

/* A way through the records of a table whose keys start with `prefix`, and are not below `from`. */
struct route {
	struct bytes prefix, from;
	MDB_cursor *cursor;
	MDB_val key, value;
	size_t taken, total;
};

static int route_open(struct txn *txn, enum table table, struct route *route)
{
	MDB_dbi dbi = txn->spool->tables[table];
	MDB_stat size = { 0 };
	int code = mdb_stat(txn->handle, dbi, &size);

	route->total = size.ms_entries;
	route->key = lend(route->from);
	return code == MDB_SUCCESS ? mdb_cursor_open(txn->handle, dbi, &route->cursor) : code;
}

/* MDB_NOTFOUND at the end. A damaged page may pass for an empty one, hence the count. */
static int route_step(struct route *route)
{
	MDB_val *key = &route->key, *value = &route->value;
	int code = !route->taken && route->from.size ?
			   seek(route->cursor, key, value) :
			   checked(mdb_cursor_get(route->cursor, key, value,
						  route->taken ? MDB_NEXT : MDB_FIRST),
				   key, value);

	if (code == MDB_NOTFOUND && !route->from.size && route->taken < route->total)
		return MDB_CORRUPTED;
	if (code == MDB_SUCCESS && route->prefix.size &&
	    (key->mv_size < route->prefix.size ||
	     memcmp(key->mv_data, route->prefix.data, route->prefix.size) != 0))
		return MDB_NOTFOUND;
	route->taken++;
	return code;
}

/* False at the end, and on failure, which clears `*ok`. */
static bool route_next(struct txn *txn, struct route *route, bool *ok, struct error *err)
{
	int code = IN_STORE(txn->spool, route_step(route));

	*ok = code == MDB_NOTFOUND || store_ok(txn, code, err);
	return code == MDB_SUCCESS;
}

bool table_first(struct txn *txn, enum table table, const struct schema *schema, void *record,
		 bool *found, struct error *err)
{
	struct route route = { 0 };
	bool ok;

	if (!STORE_OK(txn, route_open(txn, table, &route), err))
		return false;
	*found = route_next(txn, &route, &ok, err);
	mdb_cursor_close(route.cursor);
	return *found ? unpack(txn->arena, route.value, schema, record, err) : ok;
}

bool table_scan(struct txn *txn, enum table table, struct bytes prefix, const struct schema *schema,
		void *list, struct error *err)
{
	struct route route = { prefix, prefix };
	struct any_list items;

	if (!STORE_OK(txn, route_open(txn, table, &route), err))
		return false;
	memcpy(&items, list, sizeof items);
	bool ok = list_make_room(txn->arena, &items, schema->size, prefix.size ? 0 : route.total) ||
		  out_of_memory(err);
	while (ok && route_next(txn, &route, &ok, err))
		ok = (list_make_room(txn->arena, &items, schema->size, 1) || out_of_memory(err)) &&
		     unpack(txn->arena, route.value, schema,
			    (char *)items.at + items.n++ * schema->size, err);
	mdb_cursor_close(route.cursor);
	memcpy(list, &items, sizeof items);
	return ok;
}

bool table_borrow(struct txn *txn, enum table table, struct bytes prefix, struct loan_list *loans,
		  struct error *err)
{
	struct route route = { prefix, prefix };

	if (!STORE_OK(txn, route_open(txn, table, &route), err))
		return false;
	bool ok = list_reserve(txn->arena, loans, prefix.size ? 0 : route.total);
	while (ok && route_next(txn, &route, &ok, err))
		list_add(txn->arena, loans,
			 (struct loan){ { route.key.mv_data, route.key.mv_size },
					{ route.value.mv_data, route.value.mv_size - SUM_SIZE } });
	mdb_cursor_close(route.cursor);
	return arena_check(txn->arena, err) && ok;
}

bool table_walk(struct txn *txn, enum table table, struct bytes from, const struct schema *schema,
		record_visitor *visit, void *context, struct error *err)
{
	struct route route = { .from = from };
	struct arena scratch = { 0 };
	bool ok = true, stop = false;

	if (!STORE_OK(txn, route_open(txn, table, &route), err))
		return false;
	while (ok && !stop && route_next(txn, &route, &ok, err)) {
		arena_reuse(&scratch);
		void *record = arena_alloc(&scratch, 1, schema->size);
		ok = unpack(&scratch, route.value, schema, record, err) &&
		     visit(txn, record, context, &stop, err);
	}
	mdb_cursor_close(route.cursor);
	arena_free(&scratch);
	return ok;
}

bool table_each_stored(struct txn *txn, enum table table, stored_visitor *visit, void *context,
		       struct error *err)
{
	struct route route = { 0 };
	bool ok = true;

	if (!STORE_OK(txn, route_open(txn, table, &route), err))
		return false;
	while (ok && route_next(txn, &route, &ok, err))
		ok = visit(txn, route.key, route.value, context, err);
	mdb_cursor_close(route.cursor);
	return ok;
}

void put_big_endian(char *at, size_t size, int64_t value)
{
	for (uint64_t rest = (uint64_t)value; size--; rest >>= 8)
		at[size] = (char)rest;
}

bool table_remove(struct txn *txn, enum table table, struct bytes key, struct error *err)
{
	MDB_val name = lend(key);
	int code =
		IN_STORE(txn->spool, mdb_del(txn->handle, txn->spool->tables[table], &name, NULL));

	txn->changed |= code == MDB_SUCCESS;
	return code == MDB_NOTFOUND || store_ok(txn, code, err);
}

bool table_delete(struct txn *txn, enum table table, struct bytes prefix, struct error *err)
{
	struct route route = { prefix, prefix };
	bool ok = true;

	if (!STORE_OK(txn, route_open(txn, table, &route), err))
		return false;
	while (ok && route_next(txn, &route, &ok, err)) {
		ok = STORE_OK(txn, mdb_cursor_del(route.cursor, 0), err);
		txn->changed = true;
		route = (struct route){ prefix, prefix, route.cursor, lend(prefix) };
	}
	mdb_cursor_close(route.cursor);
	return ok;
}
