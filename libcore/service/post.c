/* The requests that write to the ledger, and the one that reads it. */
#include "libcore/base/namemap.h"
#include "libcore/base/text.h"
#include "libcore/base/units.h"
#include "libcore/model/explain.h"
#include "libcore/service/access.h"
#include "spool/change.h"
#include "spool/ledger.h"

static bool post(struct txn *txn, struct call *call, struct posting entry, struct error *err)
{
	entry.by = call->caller;
	entry.why = call->request.entry.why;
	if (!call_check_time(call, err) || !ledger_post(txn, &entry, err))
		return false;
	list_add(call->arena, &call->reply.entries, entry);
	return true;
}

static bool grant(struct txn *txn, struct call *call, struct error *err)
{
	const struct posting *wanted = &call->request.entry;
	const struct holder *project = holder_find(&txn->policy->projects, wanted->project);
	struct books books;

	if (!project)
		return fail(err, ERROR_VALUE,
			    "there is no project \"%.80s\" in the configuration; qshare lists them",
			    wanted->project);
	if (!wanted->amount)
		return fail(err, ERROR_VALUE, "name more than 0 points");
	if (project->is_unlimited)
		return fail(err, ERROR_VALUE,
			    "project %s has points = unlimited in tickq.conf; change that first",
			    project->name);
	if (!books_load(txn, project->name, &books, err))
		return false;
	struct funds funds = funds_of(&books, project->name, "");
	/* A slip of the name must not cost a project its jobs. */
	if (!funds.is_limited && wanted->amount > 0 && wanted->amount <= funds_used(&funds))
		return fail(
			err, ERROR_VALUE,
			"project %s has no limit, and has used %s; this grant would set one, and "
			"leave it no points; grant more, or set its points in tickq.conf",
			project->name, points_phrase(txn->arena, funds_used(&funds)));
	if (funds.limit + wanted->amount < 0)
		return fail(err, ERROR_VALUE,
			    "project %s was given only %s points in this period, so no more can be "
			    "taken back",
			    wanted->project, points_format(txn->arena, funds.limit));
	return post(txn, call,
		    (struct posting){ .kind = ENTRY_GRANT,
				      .project = wanted->project,
				      .amount = wanted->amount },
		    err);
}

/* What each task of a job has paid from each project, less refunds. The ledger outlasts history. */
struct payments {
	struct arena *arena;
	struct job_reference job;
	struct namemap by_payer;
	struct LIST_OF(struct posting *) all;
	int64_t total;
};

static bool add_payment(const struct posting *entry, void *context, bool *stop, struct error *err)
{
	struct payments *payments = context;
	struct arena *arena = payments->arena;
	const struct job_reference *job = &payments->job;

	*stop = false;
	if (entry->job.number != job->number ||
	    (job->first != NO_INDEX &&
	     (entry->job.index < job->first || entry->job.index > job->last)))
		return true;
	const char *payer = arena_printf(arena, "%" PRId64 " %s", entry->job.index, entry->project);
	struct posting *paid = namemap_get(&payments->by_payer, payer);
	if (!paid) {
		if (!(paid = arena_alloc(arena, 1, sizeof *paid)))
			return out_of_memory(err);
		*paid = (struct posting){ .kind = ENTRY_REFUND,
					  .project = arena_printf(arena, "%s", entry->project),
					  .user = arena_printf(arena, "%s", entry->user),
					  .job = entry->job };
		namemap_put(arena, &payments->by_payer, payer, paid);
		list_add(arena, &payments->all, paid);
	}
	int64_t amount = entry->kind == ENTRY_REFUND ? -entry->amount : entry->amount;
	paid->amount += amount;
	payments->total += amount;
	return true;
}

static bool note_refund(struct txn *txn, struct job_id id, int64_t amount, struct error *err)
{
	struct job job;
	bool found;

	if (!job_find(txn, id, &job, &found, err))
		return false;
	if (!found)
		return true;
	job.bill.refunded += amount;
	return job_store(txn, &job, err);
}

static bool refund(struct txn *txn, struct call *call, struct error *err)
{
	const char *name = call->request.names.n == 1 ? call->request.names.at[0] : "";
	struct payments payments = { txn->arena };

	if (!job_reference_parse(txn->arena, name, &payments.job) ||
	    !job_reference_is_for(&payments.job, call->reply.server))
		return fail(err, ERROR_VALUE, "\"%.80s\" is not the id of a job here", name);
	if (!ledger_walk(txn, 0, add_payment, &payments, err))
		return false;
	int64_t wanted = call->request.entry.amount ? call->request.entry.amount : payments.total,
		left = wanted;
	if (!payments.total)
		return fail(err, ERROR_VALUE,
			    payments.all.n ?
				    "job %.80s has been refunded in full" :
				    "job %.80s has not been charged; a run is charged when it ends",
			    name);
	if (wanted < 0 || wanted > payments.total)
		return fail(err, ERROR_VALUE,
			    "job %.80s has %s points left to refund; to give more, make a grant",
			    name, points_format(txn->arena, payments.total));
	list_each (each, &payments.all) {
		struct posting entry = **each;

		entry.amount = MIN(entry.amount, left);
		left -= entry.amount;
		if (entry.amount && (!post(txn, call, entry, err) ||
				     (entry.job.index != NO_INDEX &&
				      !note_refund(txn, entry.job, entry.amount, err))))
			return false;
	}
	return note_refund(txn, (struct job_id){ payments.job.number, NO_INDEX }, wanted, err);
}

static bool open_period(struct txn *txn, struct call *call, struct error *err)
{
	const char *name = call->request.entry.period;
	struct posting present;
	struct books books;

	if (!label_check("period", name, err) || !ledger_period(txn, &present, err))
		return false;
	if (text_is(present.period, name))
		return fail(err, ERROR_VALUE,
			    "period %s is open already, since %s; give a new one another name",
			    name, format_time(txn->arena, DATE_LAYOUT, present.date));
	if (!jobs_charge_so_far(txn, "up to the end of the period", err) ||
	    !balances_load(txn, NULL, &books.balances, err) ||
	    !post(txn, call, (struct posting){ .kind = ENTRY_PERIOD, .period = name }, err) ||
	    !ledger_allocate(txn, err))
		return false;
	books = (struct books){ txn->policy, books.balances, .now_ms = txn->now_ms };
	list_each (project, &txn->policy->projects) {
		struct funds closed = funds_of(&books, project->name, "");

		if (call->request.carry_over && closed.is_limited && !closed.is_out &&
		    !post(txn, call,
			  (struct posting){ .kind = ENTRY_CARRY,
					    .project = project->name,
					    .amount = funds_left(&closed) },
			  err))
			return false;
	}
	return true;
}

/* Of the projects that were touched; after a new period, of all that have a limit. */
static bool add_funds(struct txn *txn, struct call *call, struct error *err)
{
	struct books books;

	if (!books_load(txn, NULL, &books, err))
		return false;
	list_each (project, &txn->policy->projects) {
		struct funds funds = funds_of(&books, project->name, "");
		bool is_touched = false;

		list_each (entry, &call->reply.entries)
			is_touched |= entry->kind == ENTRY_PERIOD ||
				      text_is(entry->project, project->name);
		if (is_touched && funds.is_limited)
			list_add(call->arena, &call->reply.funds, funds);
	}
	return true;
}

bool handle_post(struct txn *txn, struct call *call, struct error *err)
{
	static handler_fn *const handlers[ENTRY_KIND_COUNT] = {
		[ENTRY_GRANT] = grant, [ENTRY_REFUND] = refund, [ENTRY_PERIOD] = open_period
	};
	const struct posting *wanted = &call->request.entry;

	if (!access_require_manager(call, "grant or refund points, or open a period", err))
		return false;
	if (!handlers[wanted->kind] || wanted->amount > POINTS_LIMIT ||
	    wanted->amount < -POINTS_LIMIT)
		return fail(err, ERROR_VALUE, "the ledger takes no such entry");
	if (!wanted->why[strspn(wanted->why, BLANKS)] || strlen(wanted->why) > TEXT_LIMIT)
		return fail(err, ERROR_USAGE,
			    "the ledger keeps a reason with each change; give one with --why, in "
			    "at most %d bytes",
			    TEXT_LIMIT);
	call->changed = true;
	return ledger_allocate(txn, err) && handlers[wanted->kind](txn, call, err) &&
	       add_funds(txn, call, err);
}

static bool add_entry(const struct posting *entry, void *context, bool *stop, struct error *err)
{
	struct call *call = context;
	const struct text_list *named = &call->request.projects;
	struct buf encoded = { .arena = call->arena };
	struct posting lasting;

	if (entry->kind != ENTRY_PERIOD &&
	    ((named->n && !text_listed(named, entry->project)) ||
	     !(call->is_manager || text_listed(&call->projects, entry->project) ||
	       text_is(entry->user, call->caller))))
		return true;
	codec_encode(&encoded, &posting_schema, entry);
	if (!arena_check(call->arena, err) ||
	    !codec_decode(call->arena, &posting_schema, buf_bytes(&encoded), &lasting, err))
		return false;
	list_add(call->arena, &call->reply.entries, lasting);
	*stop = call->reply.entries.n >= LEDGER_PAGE;
	return true;
}

bool handle_ledger(struct txn *txn, struct call *call, struct error *err)
{
	struct posting from = call->request.entry;
	struct balance_list balances;

	list_each (project, &call->request.projects) {
		if (!label_check("project", *project, err) ||
		    !balances_load(txn, *project, &balances, err))
			return false;
		if (!balances.n && !holder_find(&txn->policy->projects, *project))
			return fail(err, ERROR_VALUE,
				    "there is no project \"%s\"; qshare lists them", *project);
	}
	return (from.serial > 0 || ledger_period(txn, &from, err)) &&
	       ledger_walk(txn, from.serial, add_entry, call, err);
}
