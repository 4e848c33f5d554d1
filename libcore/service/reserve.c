/* The requests about advance reservations. */
#include "libcore/base/account.h"
#include "libcore/base/text.h"
#include "libcore/base/units.h"
#include "libcore/model/explain.h"
#include "libcore/policy/assign.h"
#include "libcore/policy/calendar.h"
#include "libcore/policy/misfit.h"
#include "libcore/service/access.h"
#include "libcore/service/amend.h"
#include "spool/favours.h"
#include "spool/jobs.h"
#include "spool/journal.h"

#define RESERVATION_LIMIT 1000
#define PEOPLE_LIMIT 1000

static bool check_request(const struct call *call, const struct reservation *wanted, int64_t now,
			  struct error *err)
{
	if (!(call->config.reservers.n && access_admits(call, &call->config.reservers)) &&
	    !access_require_manager(
		    call, "make a reservation, or one whom reservers lists in tickq.conf", err))
		return false;
	if (wanted->end <= MAX(wanted->start, now) || wanted->end > LATEST_DATE ||
	    wanted->end - now > DURATION_LIMIT)
		return fail(err, ERROR_VALUE,
			    "a reservation must end after it starts, in the future, and within a "
			    "hundred years");
	if (wanted->users.n > PEOPLE_LIMIT)
		return fail(err, ERROR_VALUE, "a reservation can list %d users and groups",
			    PEOPLE_LIMIT);
	list_each (entry, &wanted->users) {
		struct account account;

		if (!label_check("user or group", *entry, err))
			return false;
		if (**entry != '@' && !text_is(*entry, call->caller) &&
		    !account_by_name(call->arena, *entry, &account, err))
			return fail(err, ERROR_VALUE, "%s", err->text);
	}
	return !*wanted->name || label_check("reservation", wanted->name, err);
}

/* Running jobs and other closures stand in its way; waiting jobs do not. */
static bool find_room(struct txn *txn, const struct call *call, struct world *world,
		      const struct resources *resources, struct reservation *made,
		      struct error *err)
{
	static const struct party anyone = { .credentials.queue = "" };
	struct arena *arena = txn->arena;
	struct calendar calendar;
	struct survey survey;
	int64_t held;

	list_each (node, &world->nodes)
		if (node->capacity.cores >= CORE_LIMIT)
			node->capacity = (struct amount){ 0 }; /* its size is not yet known */
	if (!place_check(arena, &world->nodes, &anyone.credentials, resources, &held, err) ||
	    !survey_take(&survey, arena, world, &call->config.policy, txn->now, err))
		return false;
	if (!calendar_open(&calendar, arena, &survey.snapshot, txn->now))
		return out_of_memory(err);
	const struct waiting wish = { &anyone, resources, resources_total(resources),
				      made->end - made->start };
	int64_t start = calendar_earliest(&calendar, &wish, made->start);
	if (start == NO_END)
		return fail(err, ERROR_TOO_LARGE,
			    "it needs nodes that are down or offline; see pbsnodes -l");
	if (start >= UNDATED)
		return fail(err, ERROR_TOO_LARGE,
			    "the nodes are held by jobs that have no walltime; give those one with "
			    "qalter, or wait for them");
	if (start != made->start)
		return fail(err, ERROR_TOO_LARGE,
			    "running jobs, reservations or maintenance are in the way; it could "
			    "start at %s",
			    format_time(arena, DATE_LAYOUT, start));
	struct holding_list room = place_holdings(&calendar.placer);
	made->lodgings = assign_lodgings(arena, &world->nodes, &room);
	return true;
}

/* With no memory named, it gets the part that goes with its cores on any node, for its jobs to ask
 * for. */
static void add_memory(const struct site_node_list *nodes, struct resources *resources)
{
	int64_t per_core = INT64_MAX;

	list_each (node, nodes)
		per_core = MIN(per_core, node->capacity.memory / MAX(node->capacity.cores, 1));
	list_each (chunk, &resources->chunks)
		if (!chunk->each.memory)
			chunk->each.memory =
				multiply_capped(per_core - per_core % MIB, chunk->each.cores);
}

bool handle_reserve(struct txn *txn, struct call *call, struct error *err)
{
	struct reservation made = call->request.reservation;
	struct job_detail detail;
	struct world world;
	struct job draft;

	codec_clear(&job_schema, &draft);
	codec_clear(&job_detail_schema, &detail);
	if (!made.start)
		made.end = add_capped(txn->now, MAX(made.end, 0));
	if (!check_request(call, &made, txn->now, err) ||
	    !amend_shape(txn->arena, call, &draft, &detail, err) ||
	    !call_world(txn, call, &world, err))
		return false;
	if (draft.resources.counted.n)
		return fail(err, ERROR_VALUE,
			    "a reservation cannot hold counted resources; its jobs ask for those");
	if (world.reservations.n >= RESERVATION_LIMIT)
		return fail(err, ERROR_VALUE,
			    "there are %d reservations, which is the limit; delete some",
			    RESERVATION_LIMIT);
	add_memory(&world.nodes, &draft.resources);
	made.start = MAX(made.start, txn->now);
	made.owner = call->caller;
	if (!made.users.n)
		list_add(txn->arena, &made.users, call->caller);
	if (!find_room(txn, call, &world, &draft.resources, &made, err) ||
	    !jobs_last_number(txn, &made.number, err) ||
	    !jobs_set_last_number(txn, ++made.number, err))
		return false;
	journal_note(txn, "reservation R%" PRId64 " made by %s for %s, from %s to %s", made.number,
		     made.owner, text_join(txn->arena, &made.users, ", "),
		     format_time(txn->arena, DATE_LAYOUT, made.start),
		     format_time(txn->arena, DATE_LAYOUT, made.end));
	list_add(call->arena, &call->reply.reservations, made);
	text_add_all(call->arena, &call->reply.warnings, &detail.notices);
	call->changed = true;
	return reservation_store(txn, &made, err);
}

/* NULL, with a failure in the reply, if there is none of that name. */
static const struct reservation *named(struct call *call, const struct reservation_list *all,
				       const char *name)
{
	const struct reservation *reservation = reservation_find(
		all, text_only(name, DIGITS) ? arena_printf(call->arena, "R%s", name) : name);

	if (!reservation)
		call_add_unknown(call, ERROR_UNKNOWN_RESERVATION, name);
	return reservation;
}

bool handle_reservations(struct txn *txn, struct call *call, struct error *err)
{
	struct reservation_list all;

	if (!reservations_load(txn, &all, err))
		return false;
	list_each (reservation, &all)
		if (!call->request.names.n && reservation->end > txn->now)
			list_add(call->arena, &call->reply.reservations, *reservation);
	list_each (name, &call->request.names) {
		const struct reservation *reservation = named(call, &all, *name);

		if (reservation)
			list_add(call->arena, &call->reply.reservations, *reservation);
	}
	return true;
}

bool handle_unreserve(struct txn *txn, struct call *call, struct error *err)
{
	struct reservation_list all;

	list_each (name, &call->request.names) {
		if (!call_check_time(call, err) || !reservations_load(txn, &all, err))
			return false;
		const struct reservation *reservation = named(call, &all, *name);
		if (!reservation)
			continue;
		if (!call->is_manager && !text_is(reservation->owner, call->caller)) {
			error_set(err, ERROR_DENIED, "it was made by %s", reservation->owner);
			call_add_failure(call, *name, err);
			continue;
		}
		if (!reservation_close(txn, reservation,
				       arena_printf(txn->arena, "was deleted by %s", call->caller),
				       err))
			return false;
		call->changed = true;
	}
	return true;
}
