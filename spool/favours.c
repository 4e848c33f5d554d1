#include "spool/favours.h"

#include "spool/change.h"
#include "spool/journal.h"
#include "spool/table.h"

static struct bytes grant_key(struct txn *txn, const struct grant *grant)
{
	const char *key =
		arena_printf(txn->arena, "%s %s\n", grant_kind_names[grant->kind], grant->name);

	return TEXT_KEY(key);
}

static struct bytes reservation_key(struct txn *txn, const struct reservation *reservation)
{
	const char *key = arena_printf(txn->arena, "%020" PRId64, reservation->number);

	return TEXT_KEY(key);
}

bool grants_load(struct txn *txn, struct grant_list *grants, struct error *err)
{
	*grants = (struct grant_list){ 0 };
	return table_scan(txn, TABLE_GRANTS, ALL_KEYS, &grant_schema, grants, err);
}

bool grant_store(struct txn *txn, const struct grant *grant, struct error *err)
{
	struct grant_list all;

	if (!grants_load(txn, &all, err))
		return false;
	list_each (old, &all)
		if (old->expires <= txn->now &&
		    !table_delete(txn, TABLE_GRANTS, grant_key(txn, old), err))
			return false;
	return grant->tickets ? table_put(txn, TABLE_GRANTS, grant_key(txn, grant), &grant_schema,
					  grant, err) :
				table_delete(txn, TABLE_GRANTS, grant_key(txn, grant), err);
}

bool reservations_load(struct txn *txn, struct reservation_list *reservations, struct error *err)
{
	*reservations = (struct reservation_list){ 0 };
	return table_scan(txn, TABLE_RESERVATIONS, ALL_KEYS, &reservation_schema, reservations,
			  err);
}

bool reservation_store(struct txn *txn, const struct reservation *reservation, struct error *err)
{
	return table_put(txn, TABLE_RESERVATIONS, reservation_key(txn, reservation),
			 &reservation_schema, reservation, err);
}

bool reservation_close(struct txn *txn, const struct reservation *reservation, const char *how,
		       struct error *err)
{
	const char *why = arena_printf(txn->arena, "reservation %s %s",
				       reservation_label(txn->arena, reservation->number), how);
	struct job_list live = { 0 };

	journal_note(txn, "%s", why);
	if (!jobs_live(txn, EVERY_JOB, &live, err))
		return false;
	list_each (job, &live)
		if (job->reservation == reservation->number && !job_is_task(job) &&
		    !job_stop(txn, job, arena_printf(txn->arena, "deleted because %s", why), err))
			return false;
	return table_delete(txn, TABLE_RESERVATIONS, reservation_key(txn, reservation), err);
}
