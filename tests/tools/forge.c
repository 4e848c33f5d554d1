/*
 * Writes what no command would, with the right checksums.
 *
 *     forge SPOOL-FOLDER format          makes it a spool of the next format
 *     forge SPOOL-FOLDER balance A B     has the balance of project A say that it is B's
 *     forge SPOOL-FOLDER token           gives job 1 a token, as a submission over ssh does
 *     forge SPOOL-FOLDER uncatalog TABLE removes the catalog's rows from meta, or from catalog
 *     forge SPOOL-FOLDER history N       copies job 1, which has finished, until there are N jobs
 *     forge SPOOL-FOLDER empty           changes nothing, and names the tables that have no row
 */
#include "libcore/base/text.h"
#include "libcore/base/units.h"
#include "spool/jobs.h"
#include "spool/ledger.h"
#include "spool/papers.h"
#include "spool/table.h"

static bool move_balance(struct txn *txn, const char *from, const char *to, struct error *err)
{
	struct bytes key = { from, strlen(from) + 1 };
	struct balance balance;
	bool found;

	if (!table_get(txn, TABLE_BALANCES, key, &balance_schema, &balance, &found, err))
		return false;
	balance.project = to;
	return (found || fail(err, ERROR_VALUE, "%s has no balance", from)) &&
	       table_put(txn, TABLE_BALANCES, key, &balance_schema, &balance, err);
}

static bool give_token(struct txn *txn, struct error *err)
{
	struct job job;
	bool found;

	return job_find(txn, (struct job_id){ 1, NO_INDEX }, &job, &found, err) &&
	       (found || fail(err, ERROR_VALUE, "there is no job 1")) &&
	       token_store(txn, &job, "0123456789abcdef", err);
}

static bool copy_history(struct txn *txn, const char *count, struct error *err)
{
	struct arena scratch = { 0 }, *lasting = txn->arena;
	struct job_detail detail;
	int64_t last, wanted;
	struct job job;
	bool found;

	if (!parse_integer("the count", count, 1, INT32_MAX, &wanted, err) ||
	    !jobs_last_number(txn, &last, err) || !detail_load(txn, 1, &detail, err) ||
	    !job_find(txn, (struct job_id){ 1, NO_INDEX }, &job, &found, err))
		return false;
	bool ok = true;
	txn->arena = &scratch;
	for (job.id.number = last + 1; ok && job.id.number <= wanted; job.id.number++) {
		ok = job_store(txn, &job, err) && detail_store(txn, job.id.number, &detail, err);
		arena_reuse(&scratch);
	}
	txn->arena = lasting;
	arena_free(&scratch);
	return ok && jobs_set_last_number(txn, wanted, err);
}

static bool name_empty_tables(struct txn *txn, struct error *err)
{
	for (enum table table = 0; table < TABLE_COUNT; table++) {
		struct bytes row;
		bool found;

		if (!table_first(txn, table, NULL, &row, &found, err))
			return false;
		if (!found && puts(table_names[table]) < 0)
			return fail_errno(err, "cannot print");
	}
	return true;
}

static bool forge(struct txn *txn, void *context, struct error *err)
{
	char **words = context;

	if (text_is(words[0], "empty"))
		return name_empty_tables(txn, err);
	if (text_is(words[0], "token"))
		return give_token(txn, err);
	if (text_is(words[0], "uncatalog") && words[1])
		return text_is(words[1], "meta") ?
			       table_delete(txn, TABLE_META, TEXT_KEY("headcount"), err) :
			       table_delete(txn, TABLE_CATALOG, ALL_KEYS, err);
	if (text_is(words[0], "history") && words[1])
		return copy_history(txn, words[1], err);
	if (text_is(words[0], "balance") && words[1] && words[2])
		return move_balance(txn, words[1], words[2], err);
	txn->identity.format++;
	txn->changed = true;
	return text_is(words[0], "format") || fail(err, ERROR_USAGE, "no such forgery");
}

int main(int argc, char **argv)
{
	struct arena arena = { 0 };
	struct spool *spool = NULL;
	struct error err = { .text = "name a spool's folder, and what to forge" };
	bool ok = argc > 2 &&
		  spool_open(&arena, &(struct spool_options){ argv[1] }, &spool, &err) &&
		  spool_write(spool, &arena, forge, argv + 2, &err);

	if (!ok)
		BEST_EFFORT(fprintf(stderr, "forge: %s\n", err.text));
	spool_close(spool);
	arena_free(&arena);
	return !ok;
}
