#include "spool/ledger.h"

#include "libcore/base/text.h"
#include "libcore/model/cost.h"
#include "spool/jobs.h"
#include "spool/journal.h"
#include "spool/table.h"

struct ledger_head {
	int64_t last_serial;
	struct posting period;
};

SCHEMA(ledger_head, VALUE(1, ledger_head, last_serial), RECORD(2, ledger_head, period, posting));

struct serial_key {
	char bytes[8];
};

static struct bytes serial_key(struct serial_key *key, int64_t serial)
{
	put_big_endian(key->bytes, sizeof key->bytes, serial);
	return (struct bytes){ key->bytes, sizeof key->bytes };
}

static struct bytes balance_key(struct txn *txn, const char *project, const char *user)
{
	struct buf key = { .arena = txn->arena };

	buf_add(&key, project, strlen(project) + 1);
	buf_puts(&key, user);
	return buf_bytes(&key);
}

static bool head_load(struct txn *txn, struct ledger_head *head, struct error *err)
{
	bool found;

	codec_clear(&ledger_head_schema, head);
	return table_get(txn, TABLE_META, TEXT_KEY("ledger"), &ledger_head_schema, head, &found,
			 err);
}

static bool balance_load(struct txn *txn, const char *project, const char *user,
			 struct balance *balance, struct error *err)
{
	struct bytes key = balance_key(txn, project, user);
	bool found;

	*balance = (struct balance){ project, user };
	return arena_check(txn->arena, err) &&
	       table_get(txn, TABLE_BALANCES, key, &balance_schema, balance, &found, err);
}

static bool balance_store(struct txn *txn, const struct balance *balance, struct error *err)
{
	return table_put(txn, TABLE_BALANCES, balance_key(txn, balance->project, balance->user),
			 &balance_schema, balance, err);
}

static bool apply_to(struct txn *txn, const char *user, const struct posting *entry,
		     struct error *err)
{
	struct balance balance;

	if (!balance_load(txn, entry->project, user, &balance, err))
		return false;
	balance_apply(txn->arena, &balance, entry);
	return balance_store(txn, &balance, err);
}

static bool apply(struct txn *txn, const struct posting *entry, struct error *err)
{
	struct balance_list all;

	if (entry->kind != ENTRY_PERIOD)
		return apply_to(txn, "", entry, err) &&
		       (!*entry->user || apply_to(txn, entry->user, entry, err));
	if (!balances_load(txn, NULL, &all, err))
		return false;
	list_each (balance, &all) {
		balance_apply(txn->arena, balance, entry);
		if (!balance_store(txn, balance, err))
			return false;
	}
	return true;
}

static void note(struct txn *txn, const struct posting *entry)
{
	if (entry->kind == ENTRY_PERIOD)
		journal_note(txn, "period %s was opened by %s: %s", entry->period, entry->by,
			     entry->why);
	else if (entry->kind != ENTRY_JOB)
		journal_note(txn, "project %s: %s of %s points, by %s: %s", entry->project,
			     entry_kind_names[entry->kind],
			     points_format(txn->arena, entry->amount), entry->by, entry->why);
}

bool ledger_post(struct txn *txn, struct posting *entry, struct error *err)
{
	const char **texts[] = { &entry->project, &entry->user, &entry->by, &entry->why,
				 &entry->period };
	struct ledger_head head;

	for (size_t i = 0; i < COUNT_OF(texts); i++)
		*texts[i] = text_or(*texts[i], "");
	if (!head_load(txn, &head, err))
		return false;
	entry->serial = ++head.last_serial;
	entry->date = txn->now;
	if (entry->kind == ENTRY_PERIOD)
		head.period = *entry;
	note(txn, entry);
	return table_put(txn, TABLE_LEDGER, serial_key(&(struct serial_key){ 0 }, entry->serial),
			 &posting_schema, entry, err) &&
	       table_put(txn, TABLE_META, TEXT_KEY("ledger"), &ledger_head_schema, &head, err) &&
	       apply(txn, entry, err);
}

static int64_t unentered(const struct holder *project, const struct balance_list *balances)
{
	const struct balance *balance = balance_find(balances, project->name, "");

	return project->points - (balance ? balance->allocated : 0);
}

bool ledger_lags(const struct books *books)
{
	list_each (project, &books->policy->projects)
		if (unentered(project, &books->balances))
			return true;
	return false;
}

bool ledger_allocate(struct txn *txn, struct error *err)
{
	struct balance_list balances;

	if (!balances_load(txn, NULL, &balances, err))
		return false;
	list_each (project, &txn->policy->projects) {
		struct posting entry = { .kind = ENTRY_ALLOCATION,
					 .project = project->name,
					 .amount = unentered(project, &balances),
					 .by = "tickq.conf" };

		if (!entry.amount)
			continue;
		entry.why = arena_printf(
			txn->arena, "the project's points are %s%s",
			project->has_points ? "set to " : "no longer set",
			project->has_points ? points_format(txn->arena, project->points) : "");
		if (!ledger_post(txn, &entry, err))
			return false;
	}
	return true;
}

bool ledger_charge_run(struct txn *txn, struct job *job, const char *why, int64_t *amount,
		       struct error *err)
{
	*amount = job->bill.is_waived ? 0 : cost_reported(job);
	job->bill.prepaid += *amount;
	job->bill.charged += *amount;
	return !*amount || ledger_post(txn,
				       &(struct posting){ .kind = ENTRY_JOB,
							  .project = job->project,
							  .user = job->owner,
							  .amount = *amount,
							  .job = job->id,
							  .began = job->started,
							  .why = why },
				       err);
}

bool ledger_period(struct txn *txn, struct posting *period, struct error *err)
{
	struct ledger_head head;
	bool ok = head_load(txn, &head, err);

	*period = head.period;
	return ok;
}

bool ledger_length(struct txn *txn, int64_t *length, struct error *err)
{
	struct ledger_head head;
	bool ok = head_load(txn, &head, err);

	*length = head.last_serial;
	return ok;
}

struct import {
	int64_t records;
};

SCHEMA(import, VALUE(1, import, records));

bool import_load(struct txn *txn, struct bytes first, int64_t *records, struct error *err)
{
	struct import import = { 0 };
	bool found, ok = table_get(txn, TABLE_IMPORTS, first, &import_schema, &import, &found, err);

	*records = import.records;
	return ok;
}

bool import_store(struct txn *txn, struct bytes first, int64_t records, struct error *err)
{
	return table_put(txn, TABLE_IMPORTS, first, &import_schema, &(struct import){ records },
			 err);
}

struct ledger_walk {
	entry_visitor *visit;
	void *context;
};

static bool visit_entry(struct txn *txn, void *entry, void *context, bool *stop, struct error *err)
{
	const struct ledger_walk *walk = context;

	(void)txn;
	return walk->visit(entry, walk->context, stop, err);
}

bool ledger_walk(struct txn *txn, int64_t serial, entry_visitor *visit, void *context,
		 struct error *err)
{
	return table_walk(txn, TABLE_LEDGER, serial_key(&(struct serial_key){ 0 }, serial),
			  &posting_schema, visit_entry, &(struct ledger_walk){ visit, context },
			  err);
}

bool balances_load(struct txn *txn, const char *project, struct balance_list *balances,
		   struct error *err)
{
	struct bytes prefix = project ? balance_key(txn, project, "") : ALL_KEYS;

	*balances = (struct balance_list){ 0 };
	return arena_check(txn->arena, err) &&
	       table_scan(txn, TABLE_BALANCES, prefix, &balance_schema, balances, err);
}

bool balance_mark_warned(struct txn *txn, const char *project, bool is_warned, struct error *err)
{
	struct balance balance;

	if (!balance_load(txn, project, "", &balance, err))
		return false;
	balance.is_warned = is_warned;
	return balance_store(txn, &balance, err);
}

bool books_load(struct txn *txn, const char *project, struct books *books, struct error *err)
{
	*books = (struct books){ txn->policy, .now_ms = txn->now_ms };
	return balances_load(txn, project, &books->balances, err) &&
	       jobs_placed(txn, &books->jobs, err);
}
