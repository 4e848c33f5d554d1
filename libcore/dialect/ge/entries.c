#include "libcore/dialect/ge/entries.h"

#include "libcore/base/account.h"
#include "libcore/base/namemap.h"
#include "libcore/base/text.h"
#include "libcore/dialect/ge/words.h"

#include <fnmatch.h>

struct sorting {
	struct arena *arena;
	const struct ge_entry_filter *filter;
	struct namemap places; /* the names of the filter's instances, and of their queues */
	int64_t now;
	struct ge_entries entries;
	size_t family; /* where the present job's pending entries begin */
};

int ge_parse_states(const char *letters)
{
	static const char kinds[] = "prsz", holds[] = "uosdja";
	const int any_hold = GE_SHOW_USER_HOLD * ((1 << strlen(holds)) - 1);
	int states = 0;

	for (const char *at = letters; *at; at++) {
		if (*at == 'h' && char_in(at[1], holds))
			states |= GE_SHOW_USER_HOLD << (strchr(holds, *++at) - holds);
		else if (*at == 'h')
			states |= any_hold;
		else if (*at == 'a')
			states |= GE_SHOW_LIVE;
		else if (char_in(*at, kinds))
			states |= 1 << (strchr(kinds, *at) - kinds);
		else
			return 0;
	}
	return states;
}

static int waiting_states(const struct job *job, int64_t now)
{
	const struct dependency *awaited = job_awaited(job);
	int dependent =
		awaited && awaited->kind == AFTER_TASK ? GE_SHOW_TASK_HOLD : GE_SHOW_JOB_HOLD;

	return GE_SHOW_PENDING |
	       (job->holds & HOLD_USER && !job->in_error ? GE_SHOW_USER_HOLD : 0) |
	       (job->holds & HOLD_OTHER ? GE_SHOW_OPERATOR_HOLD : 0) |
	       (job->holds & HOLD_SYSTEM ? GE_SHOW_SYSTEM_HOLD : 0) | (awaited ? dependent : 0) |
	       (job->not_before > now ? GE_SHOW_TIME_HOLD : 0);
}

static bool is_wanted(const struct sorting *sorting, const struct job *job)
{
	const struct ge_entry_filter *filter = sorting->filter;
	bool is_owned = !filter->users.n;

	list_each (user, &filter->users)
		is_owned = is_owned || fnmatch(*user, job->owner, 0) == 0;
	if (!is_owned || !filter->instances)
		return is_owned;
	list_each (slot, &job->slots)
		if (namemap_get(&sorting->places,
				ge_queue_instance(sorting->arena, job->queue, slot->node)))
			return true;
	return !job->slots.n && namemap_get(&sorting->places, job->queue);
}

static void add_pending(struct sorting *sorting, struct ge_entry entry, int states)
{
	struct ge_entry_list *pending = &sorting->entries.pending;

	if (!(sorting->filter->states & states))
		return;
	if (*entry.state == 'h')
		entry.priority = 0;
	for (size_t i = sorting->family; job_is_task(entry.job) && i < pending->n; i++) {
		struct ge_entry *alike = &pending->at[i];

		if (job_is_task(alike->job) && text_is(alike->state, entry.state)) {
			indices_append(sorting->arena, &alike->tasks, entry.job->id.index);
			return;
		}
	}
	list_add(sorting->arena, pending, entry);
}

/* Those with holds of their own get lines of their own. */
static void add_untouched(struct sorting *sorting, struct ge_entry entry)
{
	enum { IS_HELD = 1, IS_BLOCKED = 2, KINDS = 4 };
	const struct array *array = &entry.job->array;
	int states = waiting_states(entry.job, sorting->now);
	struct indices kinds[KINDS] = { 0 };
	const char *state = entry.state;

	if (!array->held.n && !array->blocked.n)
		kinds[0] = array->untouched;
	for (int64_t index = kinds[0].n ? NO_INDEX : indices_after(&array->untouched, NO_INDEX);
	     index != NO_INDEX; index = indices_after(&array->untouched, index))
		indices_append(sorting->arena,
			       &kinds[IS_HELD * indices_contain(&array->held, index) +
				      IS_BLOCKED * indices_contain(&array->blocked, index)],
			       index);
	for (int kind = 0; kind < KINDS; kind++) {
		entry.tasks = kinds[kind];
		entry.state = kind ? "hqw" : state;
		if (entry.tasks.n)
			add_pending(sorting, entry,
				    states | (kind & IS_HELD ? GE_SHOW_USER_HOLD : 0) |
					    (kind & IS_BLOCKED ? GE_SHOW_TASK_HOLD : 0));
	}
}

static void add_job(struct sorting *sorting, const struct job *job, const struct job_detail *detail)
{
	struct arena *arena = sorting->arena;
	int wanted = sorting->filter->states;
	struct ge_entry entry = { job, detail, ge_state(arena, job),
				  .priority = (double)(job->priority - PRIORITY_LEAST) /
					      (PRIORITY_MOST + 1 - PRIORITY_LEAST) };

	if (job_is_task(job))
		indices_append(arena, &entry.tasks, job->id.index);
	if (job->state == JOB_FINISHED) {
		entry.tasks = job->array.all;
		entry.priority = 0;
		if (wanted & GE_SHOW_FINISHED && !job_is_task(job) &&
		    job->ended >= sorting->now - GE_ZOMBIE_AGE_S)
			list_add(arena, &sorting->entries.finished, entry);
	} else if (job_is_array(job)) {
		add_untouched(sorting, entry);
	} else if (!job_is_placed(job)) {
		add_pending(sorting, entry, waiting_states(job, sorting->now));
	} else if (wanted & (job->state == JOB_SUSPENDED ? GE_SHOW_SUSPENDED : GE_SHOW_RUNNING)) {
		list_add(arena, &sorting->entries.placed, entry);
	}
}

static int by_priority(const void *left, const void *right)
{
	const struct ge_entry *a = left, *b = right;

	if (a->priority != b->priority)
		return COMPARE(b->priority, a->priority);
	if (a->job->id.number != b->job->id.number || !a->tasks.n || !b->tasks.n)
		return job_id_compare(a->job->id, b->job->id);
	return COMPARE(a->tasks.at->first, b->tasks.at->first);
}

static int by_end(const void *left, const void *right)
{
	const struct job *a = ((const struct ge_entry *)left)->job;
	const struct job *b = ((const struct ge_entry *)right)->job;

	return a->ended != b->ended ? COMPARE(a->ended, b->ended) : job_id_compare(a->id, b->id);
}

struct ge_entries ge_entries(struct arena *arena, const struct reply *listing,
			     const struct ge_entry_filter *filter)
{
	struct sorting sorting = { arena, filter, .now = listing->now };
	struct ge_entry_list *finished = &sorting.entries.finished;
	const struct job_detail *detail = NULL;
	size_t details = 0;

	for (size_t i = 0; filter->instances && i < filter->instances->n; i++) {
		struct ge_instance *instance = &filter->instances->at[i];

		namemap_put(arena, &sorting.places, instance->name, instance);
		if (!namemap_get(&sorting.places, instance->queue->name))
			namemap_put(arena, &sorting.places, instance->queue->name, instance);
	}
	list_each (job, &listing->jobs) {
		if (job == listing->jobs.at || job->id.number != job[-1].id.number) {
			sorting.family = sorting.entries.pending.n;
			if (details < listing->details.n)
				detail = &listing->details.at[details++];
		}
		if (is_wanted(&sorting, job))
			add_job(&sorting, job, detail);
	}
	list_sort(&sorting.entries.pending, by_priority);
	list_sort(finished, by_end);
	if (finished->n > GE_ZOMBIE_LIMIT) {
		finished->at += finished->n - GE_ZOMBIE_LIMIT;
		finished->room = finished->n = GE_ZOMBIE_LIMIT;
	}
	return sorting.entries;
}

void ge_choose_users(struct arena *arena, const struct text_list *given, struct request *request,
		     struct ge_entry_filter *filter)
{
	bool has_patterns = false;

	list_each (user, given) {
		list_add(arena, &filter->users,
			 text_is(*user, "$user") ? text_or(getenv("USER"), "") : *user);
		if (**user == '@')
			group_add_members(arena, *user + 1, &filter->users);
		has_patterns = has_patterns || strpbrk(*user, "*?[");
	}
	request->own = !given->n;
	if (!has_patterns)
		request->users = filter->users;
}
