#include "spool/papers.h"

#include "spool/table.h"

/*
 * A key is the job's number, the kind, and then a successor's number, or an event's task and
 * revision. They share a table so that they share a page, as each page costs a submission a write.
 */
enum kind { KIND_DETAIL, KIND_SCRIPT, KIND_SUCCESSOR, KIND_EVENT };

/* How much of a key counts. */
enum { BY_NUMBER = 8, BY_KIND = 9, BY_TASK = 13, WHOLE = 17 };

static struct bytes spell_key(char key[WHOLE], int64_t number, enum kind kind, int64_t rest,
			      size_t size)
{
	put_big_endian(key, BY_NUMBER, number);
	key[BY_NUMBER] = (char)kind;
	put_big_endian(key + BY_KIND, WHOLE - BY_KIND, rest);
	return (struct bytes){ key, size };
}

#define KEY(number, kind, rest, size) spell_key((char[WHOLE]){ 0 }, number, kind, rest, size)
#define EVENT_KEY(id, revision, size) \
	KEY((id).number, KIND_EVENT, \
	    (int64_t)((uint64_t)((id).index - NO_INDEX) << 32) + (revision), size)

static bool load(struct txn *txn, int64_t number, enum kind kind, const struct schema *schema,
		 void *record, struct error *err)
{
	bool found;

	return table_get(txn, TABLE_PAPERS, KEY(number, kind, 0, BY_KIND), schema, record, &found,
			 err) &&
	       store_ok(txn, found ? MDB_SUCCESS : MDB_NOTFOUND, err);
}

bool detail_load(struct txn *txn, int64_t number, struct job_detail *detail, struct error *err)
{
	return load(txn, number, KIND_DETAIL, &job_detail_schema, detail, err);
}

bool detail_store(struct txn *txn, int64_t number, const struct job_detail *detail,
		  struct error *err)
{
	return table_put(txn, TABLE_PAPERS, KEY(number, KIND_DETAIL, 0, BY_KIND),
			 &job_detail_schema, detail, err);
}

bool script_load(struct txn *txn, int64_t number, struct bytes *script, struct error *err)
{
	return load(txn, number, KIND_SCRIPT, NULL, script, err);
}

bool script_store(struct txn *txn, int64_t number, struct bytes script, struct error *err)
{
	return table_put(txn, TABLE_PAPERS, KEY(number, KIND_SCRIPT, 0, BY_KIND), NULL, &script,
			 err);
}

bool script_remove(struct txn *txn, int64_t number, struct error *err)
{
	return table_remove(txn, TABLE_PAPERS, KEY(number, KIND_SCRIPT, 0, BY_KIND), err);
}

bool event_store(struct txn *txn, const struct event *event, int64_t revision, struct error *err)
{
	return table_put(txn, TABLE_PAPERS, EVENT_KEY(event->job, revision, WHOLE), &event_schema,
			 event, err);
}

bool events_of(struct txn *txn, struct job_id id, struct event_list *events, struct error *err)
{
	return table_scan(txn, TABLE_PAPERS, EVENT_KEY(id, 0, BY_TASK), &event_schema, events, err);
}

bool successors_note(struct txn *txn, const struct job *job, struct error *err)
{
	list_each (dependency, &job->dependencies) {
		struct bytes key =
			KEY(dependency->on.number, KIND_SUCCESSOR, job->id.number, WHOLE);
		struct job_id noted;
		bool found;

		if (dependency->met || dependency->kind == ON_COUNT)
			continue;
		if (!table_get(txn, TABLE_PAPERS, key, &job_id_schema, &noted, &found, err) ||
		    (!found && !table_put(txn, TABLE_PAPERS, key, &job_id_schema, &job->id, err)))
			return false;
	}
	return true;
}

bool successors_of(struct txn *txn, int64_t number, struct job_id_list *ids, struct error *err)
{
	return table_scan(txn, TABLE_PAPERS, KEY(number, KIND_SUCCESSOR, 0, BY_KIND),
			  &job_id_schema, ids, err);
}

bool papers_remove(struct txn *txn, int64_t number, struct error *err)
{
	return table_delete(txn, TABLE_PAPERS, KEY(number, KIND_DETAIL, 0, BY_NUMBER), err);
}
