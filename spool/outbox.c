#include "spool/outbox.h"

#include "spool/jobs.h"
#include "spool/papers.h"
#include "spool/table.h"

#include <endian.h>

/* Commit numbers only grow, and no transaction posts so many letters. */
#define LETTERS_IN_A_COMMIT (INT64_C(1) << 24)

#define LETTER_KEY(number) \
	((struct bytes){ (const char *)&(uint64_t){ htobe64((uint64_t)(number)) }, \
			 sizeof(uint64_t) })

static int64_t next_number(struct txn *txn)
{
	return txn_commit_number(txn) * LETTERS_IN_A_COMMIT + txn->letters++;
}

static bool post(struct txn *txn, struct letter letter, struct error *err)
{
	struct job_detail detail;

	if (!detail_load(txn, letter.job.id.number, &detail, err))
		return false;
	letter.recipients = detail.mail_users;
	return table_put(txn, TABLE_OUTBOX, LETTER_KEY(letter.number), &letter_schema, &letter,
			 err);
}

bool outbox_post(struct txn *txn, const struct job *job, enum event_kind event, struct error *err)
{
	return post(txn, (struct letter){ next_number(txn), *job, event }, err);
}

bool outbox_warn(struct txn *txn, const struct job *job, const char *warning, struct error *err)
{
	struct letter letter = { next_number(txn), *job, .warning = warning };

	letter.job.modified = txn->now; /* by which the letter's age is judged */
	return post(txn, letter, err);
}

bool outbox_first(struct txn *txn, struct letter *letter, bool *found, struct error *err)
{
	return table_first(txn, TABLE_OUTBOX, &letter_schema, letter, found, err);
}

bool outbox_remove(struct txn *txn, int64_t number, struct error *err)
{
	return table_delete(txn, TABLE_OUTBOX, LETTER_KEY(number), err);
}

bool outbox_defer(struct txn *txn, int64_t *number, struct error *err)
{
	struct letter letter;
	bool found;

	if (!table_get(txn, TABLE_OUTBOX, LETTER_KEY(*number), &letter_schema, &letter, &found,
		       err) ||
	    !outbox_remove(txn, *number, err))
		return false;
	*number = letter.number = next_number(txn);
	return !found || table_put(txn, TABLE_OUTBOX, LETTER_KEY(letter.number), &letter_schema,
				   &letter, err);
}
