#include "spool/catalog.h"

#include "libcore/base/checksum.h"
#include "libcore/base/text.h"
#include "spool/table.h"

#include <fnmatch.h>

/* Beside the identity, on a page that every commit writes anyway. */
#define HEADCOUNT_PREFIX "headcount"
#define NAME_PREFIX 'n'
#define FILE_PREFIX 'f'

/* The names are too long for a key, so those with one checksum share a record. */
struct bucket {
	struct headcount_list entries;
};
struct bucket_list LIST_OF(struct bucket);

struct named {
	int64_t number;
	const char *owner, *name;
};

struct key_list LIST_OF(struct bytes);

SCHEMA(headcount, VALUE(1, headcount, owner), VALUE(2, headcount, group),
       VALUE(3, headcount, project), VALUE(4, headcount, queue), VALUE(5, headcount, jobtype),
       VALUE(6, headcount, count));
SCHEMA(bucket, RECORDS(1, bucket, entries, headcount));
SCHEMA(named, VALUE(1, named, number), VALUE(2, named, owner), VALUE(3, named, name));

struct headcount headcount_of(const struct job *job)
{
	return (struct headcount){ job->owner,
				   text_or(job->group, ""),
				   text_or(job->project, ""),
				   text_or(job->queue, ""),
				   text_or(job->bill.jobtype, ""),
				   job_is_array(job) ? job_unstarted(job) : 1 };
}

static bool same_names(const struct headcount *a, const struct headcount *b)
{
	return text_is(a->owner, b->owner) && text_is(a->group, b->group) &&
	       text_is(a->project, b->project) && text_is(a->queue, b->queue) &&
	       text_is(a->jobtype, b->jobtype);
}

static uint32_t sum_of_names(const struct headcount *of)
{
	const char *const names[] = { of->owner, of->group, of->project, of->queue, of->jobtype };
	uint32_t sum = 0;

	for (size_t i = 0; i < COUNT_OF(names); i++)
		sum = checksum(sum, names[i], strlen(names[i]) + 1);
	return sum;
}

static bool add_to_count(struct txn *txn, struct headcount change, struct error *err)
{
	char spelt[sizeof HEADCOUNT_PREFIX + sizeof(uint32_t)] = HEADCOUNT_PREFIX;
	const struct bytes key = { spelt, sizeof spelt };
	struct bucket old = { 0 }, new = { 0 };
	bool found;

	if (!change.count)
		return true;
	put_big_endian(spelt + sizeof HEADCOUNT_PREFIX, sizeof(uint32_t), sum_of_names(&change));
	if (!table_get(txn, TABLE_META, key, &bucket_schema, &old, &found, err))
		return false;
	list_each (entry, &old.entries)
		if (same_names(entry, &change))
			change.count += entry->count;
		else
			list_add(txn->arena, &new.entries, *entry);
	if (change.count)
		list_add(txn->arena, &new.entries, change);
	return new.entries.n ? table_put(txn, TABLE_META, key, &bucket_schema, &new, err) :
			       table_remove(txn, TABLE_META, key, err);
}

static bool recount(struct txn *txn, const struct job *old, const struct job *new,
		    struct error *err)
{
	struct headcount gone = { 0 }, come = { 0 };

	if (old)
		gone = headcount_of(old);
	if (new)
		come = headcount_of(new);
	gone.count = -gone.count;
	if (old && new &&same_names(&gone, &come)) {
		come.count += gone.count;
		gone.count = 0;
	}
	return add_to_count(txn, gone, err) && add_to_count(txn, come, err);
}

bool catalog_headcounts(struct txn *txn, struct headcount_list *all, struct error *err)
{
	struct bucket_list buckets = { 0 };

	if (!table_scan(txn, TABLE_META, TEXT_KEY(HEADCOUNT_PREFIX), &bucket_schema, &buckets, err))
		return false;
	list_each (bucket, &buckets)
		list_each (entry, &bucket->entries)
			list_add(txn->arena, all, *entry);
	return true;
}

static void add_number(struct buf *key, int64_t number)
{
	char spelt[sizeof number];

	put_big_endian(spelt, sizeof spelt, number);
	buf_add(key, spelt, sizeof spelt);
}

static struct buf name_prefix(struct arena *arena, const char *owner, struct bytes name)
{
	struct buf key = { .arena = arena };

	buf_char(&key, NAME_PREFIX);
	buf_add(&key, owner, strlen(owner) + 1);
	buf_add(&key, name.data, name.size);
	return key;
}

static struct buf file_prefix(struct arena *arena, int64_t file)
{
	struct buf key = { .arena = arena };

	buf_char(&key, FILE_PREFIX);
	add_number(&key, file);
	return key;
}

/* The name's comes first. */
static void add_keys(struct arena *arena, const struct job *job, struct key_list *keys)
{
	if (!job || job_is_task(job))
		return;
	struct buf key = name_prefix(arena, job->owner, text_bytes(job->name));
	buf_char(&key, '\0');
	add_number(&key, job->id.number);
	list_add(arena, keys, buf_bytes(&key));
	list_each (file, &job->files) {
		key = file_prefix(arena, *file);
		add_number(&key, job->id.number);
		list_add(arena, keys, buf_bytes(&key));
	}
}

bool catalog_update(struct txn *txn, const struct job *old, const struct job *new,
		    struct error *err)
{
	struct key_list gone = { 0 }, come = { 0 };

	if (!recount(txn, old, new, err))
		return false;
	/* A job keeps its owner and its files. */
	if (old && new &&text_is(old->name, new->name))
		return true;
	add_keys(txn->arena, old, &gone);
	add_keys(txn->arena, new, &come);
	bool ok = arena_check(txn->arena, err);
	list_each (key, &gone)
		ok = ok && table_remove(txn, TABLE_CATALOG, *key, err);
	list_each (key, &come)
		ok = ok &&
		     (key == come.at ?
			      table_put(txn, TABLE_CATALOG, *key, &named_schema,
					&(struct named){ new->id.number, new->owner, new->name },
					err) :
			      table_put(txn, TABLE_CATALOG, *key, &job_id_schema, &new->id, err));
	return ok;
}

struct search {
	const char *owner, *pattern;
	size_t fixed; /* bytes with which every match begins; for a plain name, its NUL too */
	struct job_id_list *ids;
};

static bool try_name(struct txn *txn, void *record, void *context, bool *stop, struct error *err)
{
	const struct search *search = context;
	const struct named *job = record;

	*stop = !text_is(job->owner, search->owner) ||
		strncmp(job->name, search->pattern, search->fixed) != 0;
	if (!*stop &&
	    (text_is(job->name, search->pattern) || fnmatch(search->pattern, job->name, 0) == 0))
		list_add(txn->arena, search->ids, (struct job_id){ job->number, NO_INDEX });
	return arena_check(txn->arena, err);
}

static int by_id(const void *a, const void *b)
{
	return job_id_compare(*(const struct job_id *)a, *(const struct job_id *)b);
}

bool catalog_named(struct txn *txn, const char *owner, const char *pattern, struct job_id_list *ids,
		   struct error *err)
{
	size_t plain = strcspn(pattern, "*?[\\");
	struct search search = { owner, pattern, plain + !pattern[plain], ids };
	struct buf from = name_prefix(txn->arena, owner, (struct bytes){ pattern, plain });

	if (!arena_check(txn->arena, err) || !table_walk(txn, TABLE_CATALOG, buf_bytes(&from),
							 &named_schema, try_name, &search, err))
		return false;
	list_sort(ids, by_id);
	return true;
}

bool catalog_users_of(struct txn *txn, int64_t file, struct job_id_list *ids, struct error *err)
{
	struct buf prefix = file_prefix(txn->arena, file);

	return arena_check(txn->arena, err) &&
	       table_scan(txn, TABLE_CATALOG, buf_bytes(&prefix), &job_id_schema, ids, err);
}

/* As LMDB orders them. */
static int by_key(const void *left, const void *right)
{
	const struct bytes *a = left, *b = right;
	int order = memcmp(a->data, b->data, MIN(a->size, b->size));

	return order ? order : COMPARE(a->size, b->size);
}

/* A job may name a file twice. */
static bool has_these_keys(const struct loan_list *stored, struct key_list *keys)
{
	size_t next = 0;

	list_sort(keys, by_key);
	list_each (key, keys)
		if ((key == keys->at || !bytes_equal(*key, key[-1])) &&
		    (next == stored->n || !bytes_equal(*key, stored->at[next++].key)))
			return false;
	return next == stored->n;
}

/* Two sets of counts are as good as equal if these add up alike. */
static uint64_t weight_of(struct headcount headcount)
{
	return (uint64_t)headcount.count * (sum_of_names(&headcount) + UINT64_C(1));
}

bool catalog_audit(struct txn *txn, const struct job_list *live, struct error *err)
{
	struct headcount_list counts = { 0 };
	struct loan_list stored = { 0 };
	struct key_list keys = { 0 };
	uint64_t balance = 0;

	if (!catalog_headcounts(txn, &counts, err) ||
	    !table_borrow(txn, TABLE_CATALOG, ALL_KEYS, &stored, err))
		return false;
	list_each (count, &counts)
		balance += weight_of(*count);
	list_each (job, live) {
		balance -= weight_of(headcount_of(job));
		add_keys(txn->arena, job, &keys);
	}
	return arena_check(txn->arena, err) &&
	       ((!balance && has_these_keys(&stored, &keys)) ||
		store_damaged(txn->spool, "its catalog does not match its unfinished jobs", err));
}
