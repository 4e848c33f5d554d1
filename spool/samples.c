#include "spool/samples.h"

#include "spool/table.h"

#define KEPT_S (INT64_C(5) * 366 * 24 * 3600)

/* A key is one of these, and then a date; an absence's goes on with its kind and name. */
#define SAMPLES "s"
#define OPEN "o"
#define OVER "p"

/* Old records go by stretches of 194 days, whose keys differ only in the date's last 3 bytes. */
#define STRETCH_BYTES 3
#define STRETCH_S (INT64_C(1) << 8 * STRETCH_BYTES)

static struct bytes key_of(struct txn *txn, const char *series, int64_t date,
			   const struct absence *absence)
{
	struct buf key = { .arena = txn->arena };
	char digits[sizeof date];

	put_big_endian(digits, sizeof digits, date);
	buf_puts(&key, series);
	buf_add(&key, digits, sizeof digits);
	if (absence)
		buf_printf(&key, "%u %.300s", absence->kind, absence->name);
	return buf_bytes(&key);
}

static bool forget_old(struct txn *txn, const char *series, struct error *err)
{
	for (int64_t date = 0; date + STRETCH_S < txn->now - KEPT_S; date += STRETCH_S) {
		struct bytes key = key_of(txn, series, date, NULL);

		if (!arena_check(txn->arena, err) ||
		    !table_delete(txn, TABLE_SAMPLES,
				  (struct bytes){ key.data, key.size - STRETCH_BYTES }, err))
			return false;
	}
	return true;
}

bool sample_exists(struct txn *txn, int64_t date, bool *found, struct error *err)
{
	return table_get(txn, TABLE_SAMPLES, key_of(txn, SAMPLES, date, NULL), &use_sample_schema,
			 &(struct use_sample){ 0 }, found, err);
}

bool sample_store(struct txn *txn, const struct use_sample *sample, struct error *err)
{
	return forget_old(txn, SAMPLES, err) &&
	       table_put(txn, TABLE_SAMPLES, key_of(txn, SAMPLES, sample->date, NULL),
			 &use_sample_schema, sample, err);
}

bool samples_load(struct txn *txn, struct use_sample_list *samples, struct error *err)
{
	return table_scan(txn, TABLE_SAMPLES, TEXT_KEY(SAMPLES), &use_sample_schema, samples, err);
}

bool absences_load_over(struct txn *txn, struct absence_list *over, struct error *err)
{
	return table_scan(txn, TABLE_SAMPLES, TEXT_KEY(OVER), &absence_schema, over, err);
}

bool absences_load_review(struct txn *txn, const struct absence_causes *causes,
			  struct absence_review *review, struct error *err)
{
	struct absence_list open = { 0 };

	if (!table_scan(txn, TABLE_SAMPLES, TEXT_KEY(OPEN), &absence_schema, &open, err))
		return false;
	*review = absences_review(txn->arena, &open, causes, txn->now);
	return arena_check(txn->arena, err);
}

static bool store_all(struct txn *txn, const char *series, const struct absence_list *absences,
		      struct error *err)
{
	list_each (absence, absences)
		if (!table_put(txn, TABLE_SAMPLES, key_of(txn, series, absence->end, absence),
			       &absence_schema, absence, err))
			return false;
	return true;
}

bool absences_store(struct txn *txn, const struct absence_review *review, struct error *err)
{
	return forget_old(txn, OVER, err) &&
	       table_delete(txn, TABLE_SAMPLES, TEXT_KEY(OPEN), err) &&
	       store_all(txn, OPEN, &review->open, err) && store_all(txn, OVER, &review->over, err);
}
