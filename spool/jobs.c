#include "spool/jobs.h"

#include "spool/catalog.h"
#include "spool/papers.h"
#include "spool/table.h"

/* How much of a key counts. */
enum { BY_NUMBER = 8, BY_TASK = 12 };

struct key {
	char bytes[2 * BY_NUMBER];
};

struct counter {
	int64_t last;
};

struct dated_job {
	int64_t date, number;
	bool is_array;
};

SCHEMA(counter, VALUE(1, counter, last));
SCHEMA(dated_job, VALUE(1, dated_job, date), VALUE(2, dated_job, number),
       VALUE(3, dated_job, is_array));

static struct bytes spell_key(struct key *key, struct job_id id, size_t size)
{
	put_big_endian(key->bytes, BY_NUMBER, id.number);
	put_big_endian(key->bytes + BY_NUMBER, BY_TASK - BY_NUMBER, id.index - NO_INDEX);

	return (struct bytes){ key->bytes, size };
}

#define TASK_KEY(id) spell_key(&(struct key){ 0 }, id, BY_TASK)
#define NUMBER_KEY(number) \
	spell_key(&(struct key){ 0 }, (struct job_id){ number, NO_INDEX }, BY_NUMBER)

static struct bytes ending_key(struct key *key, const struct job *job)
{
	put_big_endian(key->bytes, BY_NUMBER, job->ended);
	put_big_endian(key->bytes + BY_NUMBER, BY_NUMBER, job->id.number);
	return (struct bytes){ key->bytes, sizeof key->bytes };
}

bool jobs_last_number(struct txn *txn, int64_t *number, struct error *err)
{
	struct counter counter = { 0 };
	bool found, ok = table_get(txn, TABLE_META, TEXT_KEY("number"), &counter_schema, &counter,
				   &found, err);

	*number = counter.last;
	return ok;
}

bool jobs_set_last_number(struct txn *txn, int64_t number, struct error *err)
{
	return table_put(txn, TABLE_META, TEXT_KEY("number"), &counter_schema,
			 &(struct counter){ number }, err);
}

static bool find_record(struct txn *txn, struct job_id id, struct job *job, bool *found,
			struct error *err)
{
	return table_get(txn, TABLE_LIVE, TASK_KEY(id), &job_schema, job, found, err) &&
	       (*found || table_get(txn, TABLE_DONE, TASK_KEY(id), &job_schema, job, found, err));
}

bool job_find(struct txn *txn, struct job_id id, struct job *job, bool *found, struct error *err)
{
	if (!find_record(txn, id, job, found, err))
		return false;
	if (*found || id.index == NO_INDEX)
		return true;
	if (!find_record(txn, (struct job_id){ id.number, NO_INDEX }, job, found, err))
		return false;
	*found = *found && indices_contain(&job->array.all, id.index);
	if (*found)
		*job = job_task_of(job, id.index);
	return true;
}

bool jobs_live(struct txn *txn, int64_t number, struct job_list *jobs, struct error *err)
{
	return table_scan(txn, TABLE_LIVE, number == EVERY_JOB ? ALL_KEYS : NUMBER_KEY(number),
			  &job_schema, jobs, err);
}

bool jobs_borrow(struct txn *txn, int64_t number, bool finished, struct loan_list *loans,
		 struct error *err)
{
	return table_borrow(txn, finished ? TABLE_DONE : TABLE_LIVE,
			    number == EVERY_JOB ? ALL_KEYS : NUMBER_KEY(number), loans, err);
}

int job_loans_compare(const void *a, const void *b)
{
	return memcmp(((const struct loan *)a)->key.data, ((const struct loan *)b)->key.data,
		      BY_TASK);
}

bool job_loan_is_task(const struct loan *loan)
{
	static const char no_index[BY_TASK - BY_NUMBER];

	return memcmp(loan->key.data + BY_NUMBER, no_index, sizeof no_index) != 0;
}

bool jobs_placed(struct txn *txn, struct job_list *jobs, struct error *err)
{
	struct job_id_list ids = { 0 };

	if (!table_scan(txn, TABLE_PLACED, ALL_KEYS, &job_id_schema, &ids, err))
		return false;
	list_each (id, &ids)
		if (!table_scan(txn, TABLE_LIVE, TASK_KEY(*id), &job_schema, jobs, err))
			return false;
	return true;
}

bool job_was_placed(struct txn *txn, struct job_id id, bool *placed, struct error *err)
{
	struct job_id stored;

	return table_get(txn, TABLE_PLACED, TASK_KEY(id), &job_id_schema, &stored, placed, err);
}

static bool index_job(struct txn *txn, const struct job *job, struct error *err)
{
	struct job old;
	bool was_live;

	if (!table_get(txn, TABLE_LIVE, TASK_KEY(job->id), &job_schema, &old, &was_live, err) ||
	    !catalog_update(txn, was_live ? &old : NULL, job->state == JOB_FINISHED ? NULL : job,
			    err))
		return false;
	bool was_placed = was_live && job_is_placed(&old);
	if (was_placed == job_is_placed(job))
		return true;
	return was_placed ? table_remove(txn, TABLE_PLACED, TASK_KEY(job->id), err) :
			    table_put(txn, TABLE_PLACED, TASK_KEY(job->id), &job_id_schema,
				      &job->id, err);
}

/* The longest that any array has lasted, from its submission to its end. */
static bool span_load(struct txn *txn, struct counter *span, struct error *err)
{
	bool found;

	*span = (struct counter){ 0 };
	return table_get(txn, TABLE_META, TEXT_KEY("span"), &counter_schema, span, &found, err);
}

static bool note_span(struct txn *txn, const struct job *array, struct error *err)
{
	struct counter longest, span = { array->ended - array->submitted };

	return span_load(txn, &longest, err) &&
	       (span.last <= longest.last ||
		table_put(txn, TABLE_META, TEXT_KEY("span"), &counter_schema, &span, err));
}

bool job_store_outlook(struct txn *txn, const struct job *job, struct error *err)
{
	return table_put(txn, TABLE_LIVE, TASK_KEY(job->id), &job_schema, job, err);
}

bool job_store(struct txn *txn, const struct job *job, struct error *err)
{
	if (!index_job(txn, job, err))
		return false;
	if (job->state != JOB_FINISHED)
		return job_store_outlook(txn, job, err);
	return table_put(txn, TABLE_DONE, TASK_KEY(job->id), &job_schema, job, err) &&
	       table_remove(txn, TABLE_LIVE, TASK_KEY(job->id), err) &&
	       (!job_is_array(job) || note_span(txn, job, err)) &&
	       (job_is_task(job) ||
		(script_remove(txn, job->id.number, err) &&
		 table_put(txn, TABLE_ENDINGS, ending_key(&(struct key){ 0 }, job),
			   &dated_job_schema,
			   &(struct dated_job){ job->ended, job->id.number, job_is_array(job) },
			   err)));
}

static struct bytes token_key(struct txn *txn, const char *owner, const char *token)
{
	struct buf key = { .arena = txn->arena };

	buf_add(&key, owner, strlen(owner) + 1);
	buf_add(&key, token, strlen(token) + 1);
	return buf_bytes(&key);
}

bool token_find(struct txn *txn, const char *owner, const char *token, struct job_id *id,
		bool *found, struct error *err)
{
	return table_get(txn, TABLE_TOKENS, token_key(txn, owner, token), &job_id_schema, id, found,
			 err);
}

bool token_store(struct txn *txn, const struct job *job, const char *token, struct error *err)
{
	return table_put(txn, TABLE_TOKENS, token_key(txn, job->owner, token), &job_id_schema,
			 &job->id, err);
}

static bool forget_token(struct txn *txn, int64_t number, struct error *err)
{
	struct arena scratch = { 0 }, *lasting = txn->arena;
	struct job_detail detail;
	struct job job;
	bool found = false;

	txn->arena = &scratch;
	bool ok = detail_load(txn, number, &detail, err);
	if (ok && *detail.token)
		ok = job_find(txn, (struct job_id){ number, NO_INDEX }, &job, &found, err) &&
		     (!found || table_delete(txn, TABLE_TOKENS,
					     token_key(txn, job.owner, detail.token), err)) &&
		     arena_check(&scratch, err);
	txn->arena = lasting;
	arena_free(&scratch);
	return ok;
}

bool job_purge(struct txn *txn, int64_t number, int64_t ended, struct error *err)
{
	const struct job job = { .id.number = number, .ended = ended };

	return forget_token(txn, number, err) &&
	       table_delete(txn, TABLE_DONE, NUMBER_KEY(number), err) &&
	       papers_remove(txn, number, err) &&
	       table_remove(txn, TABLE_ENDINGS, ending_key(&(struct key){ 0 }, &job), err);
}

bool jobs_oldest_finished(struct txn *txn, int64_t *number, int64_t *ended, struct error *err)
{
	struct dated_job oldest = { .date = INT64_MAX };
	bool found, ok = table_first(txn, TABLE_ENDINGS, &dated_job_schema, &oldest, &found, err);

	*number = oldest.number;
	*ended = oldest.date;
	return ok;
}

static bool add_ended(struct txn *txn, void *record, void *loans, bool *stop, struct error *err)
{
	const struct job_id id = { ((const struct dated_job *)record)->number, NO_INDEX };

	*stop = false;
	return table_borrow(txn, TABLE_DONE, TASK_KEY(id), loans, err);
}

bool jobs_borrow_ended(struct txn *txn, int64_t since, struct loan_list *loans, struct error *err)
{
	return table_walk(txn, TABLE_ENDINGS,
			  ending_key(&(struct key){ 0 }, &(struct job){ .ended = MAX(since, 0) }),
			  &dated_job_schema, add_ended, loans, err);
}

struct history_walk {
	int64_t since, until;
	history_visitor *visit;
	void *context;
	struct arena scratch;
	int64_t number; /* of the job that is being visited */
	struct counter span;
};

static bool visit_task(struct txn *txn, void *record, void *context, bool *stop, struct error *err)
{
	struct history_walk *walk = context;
	const struct job *task = record;

	*stop = task->id.number != walk->number;
	if (*stop || task->ended < walk->since || task->ended >= walk->until)
		return true;
	struct arena *before = txn->arena;
	txn->arena = &walk->scratch;
	arena_reuse(txn->arena);
	bool ok = walk->visit(txn, task, walk->context, err) && arena_check(txn->arena, err);
	txn->arena = before;
	return ok;
}

static bool visit_tasks(struct txn *txn, struct history_walk *walk, int64_t number,
			struct error *err)
{
	walk->number = number;
	return table_walk(txn, TABLE_DONE, TASK_KEY(((struct job_id){ number, 0 })), &job_schema,
			  visit_task, walk, err);
}

/*
 * Tasks have no place among the endings, so an array that ended later is looked into too, as far on
 * as one could have been submitted within the period.
 */
static bool visit_ending(struct txn *txn, void *record, void *context, bool *stop,
			 struct error *err)
{
	struct history_walk *walk = context;
	const struct dated_job *ending = record;
	struct job job;
	bool found;

	*stop = ending->date - walk->span.last >= walk->until;
	arena_reuse(&walk->scratch);
	if (ending->is_array && !visit_tasks(txn, walk, ending->number, err))
		return false;
	if (ending->date >= walk->until)
		return true;
	return table_get(txn, TABLE_DONE, TASK_KEY(((struct job_id){ ending->number, NO_INDEX })),
			 &job_schema, &job, &found, err) &&
	       (!found || walk->visit(txn, &job, walk->context, err)) &&
	       arena_check(txn->arena, err);
}

static bool visit_live(struct txn *txn, void *record, void *context, bool *stop, struct error *err)
{
	const struct job *job = record;

	*stop = false;
	return !job_is_array(job) || visit_tasks(txn, context, job->id.number, err);
}

bool jobs_walk_finished(struct txn *txn, int64_t since, int64_t until, history_visitor *visit,
			void *context, struct error *err)
{
	struct history_walk walk = { since, until, visit, context };
	struct arena *lasting = txn->arena;

	txn->arena = &walk.scratch;
	bool ok =
		span_load(txn, &walk.span, err) &&
		table_walk(txn, TABLE_ENDINGS,
			   ending_key(&(struct key){ 0 }, &(struct job){ .ended = MAX(since, 0) }),
			   &dated_job_schema, visit_ending, &walk, err) &&
		table_walk(txn, TABLE_LIVE, ALL_KEYS, &job_schema, visit_live, &walk, err) &&
		arena_check(&walk.scratch, err);
	txn->arena = lasting;
	arena_free(&walk.scratch);
	return ok;
}

bool jobs_walk_tasks(struct txn *txn, int64_t number, history_visitor *visit, void *context,
		     struct error *err)
{
	struct history_walk walk = { 0, INT64_MAX, visit, context };
	bool ok = visit_tasks(txn, &walk, number, err);

	arena_free(&walk.scratch);
	return ok;
}
