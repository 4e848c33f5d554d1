#include "libcore/dialect/ge/selection.h"

#include "libcore/base/text.h"
#include "libcore/base/units.h"

#include <fnmatch.h>
#include <strings.h>

/* As in Grid Engine, the ends may come in either order. */
static bool scan_range(const char *text, struct run *run)
{
	int64_t from = 0, to, step = 1;
	bool ok = scan_digits(&text, &from);

	to = from;
	if (ok && *text == '-') {
		text++;
		ok = scan_digits(&text, &to);
		if (ok && *text == ':') {
			text++;
			ok = scan_digits(&text, &step);
		}
	}
	if (!ok || *text || !step || step > INDEX_LIMIT || MAX(from, to) > INDEX_LIMIT)
		return false;
	*run = (struct run){ MIN(from, to), MAX(from, to), step };
	run->last -= (run->last - run->first) % step;
	return true;
}

static bool is_name(const char *text)
{
	return *text && !char_in(*text, DIGITS);
}

static bool parse_id(struct arena *arena, const char *text, struct ge_item *item)
{
	const char *rest = text;
	struct job_reference reference;
	struct run run;

	if (!scan_digits(&rest, &item->number) || !item->number)
		return false;
	item->text = arena_text(arena, text, (size_t)(rest - text));
	if (*rest == '.' && scan_range(rest + 1, &run)) {
		list_add(arena, &item->tasks, run);
		return true;
	}
	if (!job_reference_parse(arena, text, &reference))
		return false;
	item->server = reference.server;
	if (*item->server)
		item->text = text;
	if (reference.first != NO_INDEX)
		list_add(arena, &item->tasks, (struct run){ reference.first, reference.last, 1 });
	return !*item->server || !text_only(item->server, DIGITS "-:");
}

static bool invalid(const char *text, struct error *err)
{
	return fail(err, ERROR_VALUE,
		    "ERROR! \"%.80s\" is an invalid job-task identifier; write it like 41, 42.3 or "
		    "42.1-9:2",
		    text);
}

bool ge_selection_add(struct arena *arena, struct ge_selection *selection, const char *word,
		      struct error *err)
{
	struct text_list pieces = text_split(arena, word, ',');
	size_t before = selection->items.n;

	list_each (piece, &pieces) {
		*piece = text_trimmed(arena, *piece);
		struct ge_item item = { *piece, is_name(*piece), .server = "" };

		if (!**piece)
			continue;
		if (text_is(*piece, "all"))
			item.text = "*";
		if (!item.is_name && !parse_id(arena, *piece, &item))
			return invalid(*piece, err);
		list_add(arena, &selection->items, item);
	}
	return arena_check(arena, err) && (selection->items.n > before || invalid(word, err));
}

bool ge_selection_narrow(struct arena *arena, struct ge_selection *selection, const char *range,
			 struct error *err)
{
	struct run run;

	if (!selection->items.n || selection->items.at[selection->items.n - 1].tasks.n)
		return fail(
			err, ERROR_VALUE,
			"found lonely '-t %.80s' option (The -t option needs a leading job name).",
			range);
	if (!scan_range(range, &run))
		return invalid(range, err);
	list_add(arena, &selection->items.at[selection->items.n - 1].tasks, run);
	return true;
}

struct request ge_selection_request(struct arena *arena, const struct ge_selection *selection)
{
	struct request request = { .kind = REQUEST_LIST,
				   .own = selection->caller && !selection->users.n };
	bool needs_all = false;

	list_each (item, &selection->items) {
		request.tasks |= item->tasks.n > 0;
		request.own &= item->is_name;
		needs_all |= item->is_name;
	}
	list_each (item, &selection->items)
		if (!needs_all)
			list_add(arena, &request.names, format_integer(arena, item->number));
	return request;
}

static bool has_owner(const struct ge_selection *selection, const struct ge_item *item,
		      const struct job *job)
{
	list_each (user, &selection->users)
		if (fnmatch(*user, job->owner, 0) == 0)
			return true;
	return !selection->users.n &&
	       (!item->is_name || !selection->caller || text_is(job->owner, selection->caller));
}

static int by_number(const void *a, const void *b)
{
	return COMPARE(((const struct ge_match *)a)->job->id.number,
		       ((const struct ge_match *)b)->job->id.number);
}

/* One for each unfinished job, by number, with no item yet. */
static struct ge_match_list families(struct arena *arena, const struct job_list *jobs)
{
	struct ge_match_list all = { 0 };

	if (!list_reserve(arena, &all, jobs->n) || !all.at)
		return all;
	list_each (job, jobs) {
		struct ge_match *last = all.n ? &all.at[all.n - 1] : NULL;

		if (!job_is_task(job) && job->state != JOB_FINISHED)
			all.at[all.n++] = (struct ge_match){ NULL, job, { .at = job + 1 } };
		else if (last && last->job->id.number == job->id.number)
			last->records.n++;
	}
	list_sort(&all, by_number);
	return all;
}

/* Those that are worth a look for the item. */
static struct ge_match_list candidates(const struct ge_match_list *all, const struct ge_item *item,
				       const char *server)
{
	if (item->is_name || !all->n)
		return *all;
	if (*item->server && strcasecmp(item->server, server) != 0)
		return (struct ge_match_list){ 0 };
	struct job wanted = { .id.number = item->number };
	struct ge_match *found = bsearch(&(struct ge_match){ .job = &wanted }, all->at, all->n,
					 sizeof *all->at, by_number);
	return (struct ge_match_list){ .at = found, .n = found != NULL };
}

struct ge_match_list ge_selection_match(struct arena *arena, const struct ge_selection *selection,
					const struct reply *listing)
{
	struct ge_match_list all = families(arena, &listing->jobs), matches = { 0 };

	list_each (item, &selection->items) {
		struct ge_match_list some = candidates(&all, item, listing->server);
		size_t before = matches.n;

		list_each (one, &some)
			if (has_owner(selection, item, one->job) &&
			    (!item->is_name || text_is(item->text, one->job->name) ||
			     fnmatch(item->text, one->job->name, 0) == 0))
				list_add(arena, &matches,
					 (struct ge_match){ item, one->job, one->records });
		if (matches.n == before)
			list_add(arena, &matches, (struct ge_match){ .item = item });
	}
	return matches;
}

static int by_index(const void *index, const void *task)
{
	return COMPARE(*(const int64_t *)index, ((const struct job *)task)->id.index);
}

const struct job *ge_match_record(const struct ge_match *match, int64_t index)
{
	if (!job_is_array(match->job) || index == NO_INDEX)
		return match->job;
	return match->records.n ? bsearch(&index, match->records.at, match->records.n,
					  sizeof *match->records.at, by_index) :
				  NULL;
}

struct int_list ge_match_tasks(struct arena *arena, const struct ge_match *match)
{
	const struct indices *named = &match->item->tasks;
	const struct array *array = &match->job->array;
	struct int_list tasks = { 0 };

	if (!job_is_array(match->job) && indices_contain(named, 1))
		list_add(arena, &tasks, 1);
	if (!named->n)
		return tasks;
	for (int64_t index = indices_after(&array->all, named->at->first - 1);
	     index != NO_INDEX && index <= named->at->last && tasks.n <= SELECTION_LIMIT;
	     index = indices_after(&array->all, index)) {
		const struct job *record = ge_match_record(match, index);

		if (indices_contain(named, index) &&
		    (record ? record->state != JOB_FINISHED :
			      indices_contain(&array->untouched, index)))
			list_add(arena, &tasks, index);
	}
	return tasks;
}

const char *ge_match_name(struct arena *arena, const struct ge_match *match, int64_t index)
{
	const struct job *job = match->job;

	return job_id_format(
		arena, (struct job_id){ job->id.number, job_is_array(job) ? index : NO_INDEX },
		job_is_array(job), "");
}

bool ge_word_is_telling(const char *word)
{
	word += strspn(word, BLANKS "\n");
	const char *rest = word + strspn(word, DIGITS);
	struct run run;

	return (is_name(word) && !char_in(*word, "-.[@")) ||
	       (rest > word && (strchr(rest, ',') || (*rest == '.' && scan_range(rest + 1, &run))));
}

bool ge_selection_ids(const struct asker *asker, const struct ge_selection *selection,
		      struct text_list *ids, struct error *err)
{
	struct arena *arena = asker->arena;
	bool has_names = false;
	struct reply all;

	list_each (item, &selection->items) {
		has_names |= item->is_name;
		if (!item->is_name)
			list_add(arena, ids,
				 job_id_format(arena, (struct job_id){ item->number, NO_INDEX },
					       false, item->server));
	}
	if (!has_names)
		return true;
	if (!asker->ask(asker, &(struct request){ REQUEST_LIST }, &all, err))
		return false;
	struct ge_match_list matches = ge_selection_match(arena, selection, &all);
	list_each (match, &matches)
		if (match->job && match->item->is_name)
			list_add(arena, ids, format_integer(arena, match->job->id.number));
	return true;
}
