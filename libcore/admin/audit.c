#include "libcore/admin/audit.h"

#include "libcore/base/namemap.h"
#include "spool/ledger.h"

struct replay {
	struct arena *arena;
	struct ledger_audit *audit;
	struct namemap by_holder;
	struct LIST_OF(struct balance *) balances;
	struct buf key;
};

/* NULL without memory. */
static struct balance *replayed(struct replay *replay, const char *project, const char *user)
{
	struct arena *arena = replay->arena;

	buf_truncate(&replay->key, 0);
	buf_printf(&replay->key, "%s\n%s", project, user);
	struct balance *balance = namemap_get(&replay->by_holder, buf_text(&replay->key));
	if (balance || !(balance = arena_alloc(arena, 1, sizeof *balance)))
		return balance;
	*balance = (struct balance){ arena_printf(arena, "%s", project),
				     arena_printf(arena, "%s", user) };
	namemap_put(arena, &replay->by_holder, arena_printf(arena, "%s", buf_text(&replay->key)),
		    balance);
	list_add(arena, &replay->balances, balance);
	return balance;
}

static void note_gap(struct replay *replay, int64_t last_missing)
{
	if (last_missing != replay->audit->entries)
		list_add(replay->arena, &replay->audit->faults,
			 arena_printf(replay->arena,
				      "the ledger lacks entries %" PRId64 " to %" PRId64,
				      replay->audit->entries + 1, last_missing));
}

static bool replay_entry(const struct posting *entry, void *context, bool *stop, struct error *err)
{
	struct replay *replay = context;

	*stop = false;
	note_gap(replay, entry->serial - 1);
	replay->audit->entries = entry->serial;
	if (entry->kind == ENTRY_PERIOD) {
		list_each (balance, &replay->balances)
			balance_apply(replay->arena, *balance, entry);
		return true;
	}
	struct balance *whole = replayed(replay, entry->project, ""),
		       *part = replayed(replay, entry->project, entry->user);
	if (!whole || !part)
		return out_of_memory(err);
	balance_apply(replay->arena, whole, entry);
	if (part != whole)
		balance_apply(replay->arena, part, entry);
	return true;
}

static const char *figures(struct arena *arena, const struct balance *balance)
{
	return arena_printf(
		arena, "%s allocated, %s granted, %s for jobs and %s on the front end",
		points_format(arena, balance->allocated), points_format(arena, balance->granted),
		points_format(arena, balance->jobs), points_format(arena, balance->front_end));
}

bool ledger_audit(struct txn *txn, struct ledger_audit *audit, struct error *err)
{
	static const struct balance untouched;
	struct arena *arena = txn->arena;
	struct replay replay = { arena, audit, .key.arena = arena };
	struct balance_list stored;
	int64_t length;

	*audit = (struct ledger_audit){ 0 };
	if (!ledger_walk(txn, 0, replay_entry, &replay, err) || !ledger_length(txn, &length, err) ||
	    !balances_load(txn, NULL, &stored, err))
		return false;
	note_gap(&replay, length);
	list_each (balance, &stored)
		if (!replayed(&replay, balance->project, balance->user))
			return out_of_memory(err);
	list_each (each, &replay.balances) {
		const struct balance *due = *each,
				     *found = balance_find(&stored, due->project, due->user),
				     *kept = found ? found : &untouched;

		if (!balances_agree(due, kept))
			list_add(arena, &audit->faults,
				 arena_printf(arena,
					      "the balance of %s%sproject %s has %s, but the "
					      "ledger gives %s",
					      due->user, *due->user ? " in " : "", due->project,
					      figures(arena, kept), figures(arena, due)));
	}
	return true;
}
