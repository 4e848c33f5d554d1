#include "libcore/dialect/ge/account_search.h"

#include "libcore/base/text.h"

/* 41, 41.head or 42[3]; or 42.3, as Grid Engine writes a task. */
static bool is_id(struct arena *arena, const char *text, const char **id)
{
	text = text_trimmed(arena, text);
	const char *rest = text + strspn(text, DIGITS);
	struct job_reference reference;

	*id = text;
	if (rest > text && *rest == '.' && rest[1] && text_only(rest + 1, DIGITS))
		*id = arena_printf(arena, "%.*s[%s]", (int)(rest - text), text, rest + 1);
	return job_reference_parse(arena, *id, &reference);
}

static bool fetch(const struct asker *asker, const struct request *request,
		  const struct ge_account_query *query, struct history *history, struct error *err)
{
	struct reply reply;

	if (!asker->ask(asker, request, &reply, err))
		return false;
	*history = reply.history;
	return ge_account_select(history, query, err);
}

/* Details cost a look-up each, so a name is first sought without them. */
bool ge_account_search(const struct asker *asker, const char *job, struct ge_account_query *query,
		       struct history *history, struct error *err)
{
	struct arena *arena = asker->arena;
	const char *owner = query->keys[GE_BY_OWNER], *id;
	struct request request = { REQUEST_HISTORY, .since = query->begin,
				   .until = query->by_end && query->end ? query->end + 1 : 0,
				   .details = job || ge_account_needs_details(query) };

	if (text_given(owner) && !strpbrk(owner, "*?["))
		list_add(arena, &request.users, owner);
	if (!job || !*job)
		return fetch(asker, &request, query, history, err);
	if (is_id(arena, job, &id)) {
		list_add(arena, &request.names, id);
		if (!fetch(asker, &request, query, history, err))
			return false;
		/* 1.sh could be either. */
		if (history->jobs.n || id != job || !strchr(id, '.'))
			return true;
		request.names.n = 0;
	}
	query->name = job;
	request.details = ge_account_needs_details(query);
	if (!fetch(asker, &request, query, history, err))
		return false;
	if (request.details || !history->jobs.n)
		return true;
	for (size_t i = 0; history->jobs.n <= SELECTION_LIMIT && i < history->jobs.n; i++)
		list_add(arena, &request.names,
			 job_id_format(arena, history->jobs.at[i].id, false, ""));
	request.details = true;
	return fetch(asker, &request, query, history, err);
}
