#include "libcore/dialect/pbs/selection.h"

#include "libcore/base/text.h"
#include "libcore/dialect/pbs/words.h"

#include <strings.h>

static bool set_holds(void *context, const char *value, struct error *err)
{
	struct request *request = context;

	return pbs_parse_holds(value, &request->holds, err);
}

const struct option pbs_hold_options[] = {
	{ "-h", "HOLDS", "letters from uos: user (the default), other, system",
	  APPLIED_BY(set_holds) },
	{ 0 },
};

bool pbs_set_force(void *request, const char *value, struct error *err)
{
	((struct request *)request)->force = true;
	return text_is(value, "force") ||
	       fail(err, ERROR_USAGE, "illegal -W value: \"%.80s\" must be force", value);
}

const struct option pbs_delete_options[] = {
	{ "-W", "force", "end the job at once, without waiting for word from its node",
	  APPLIED_BY(pbs_set_force) },
	{ "-x", NULL, "delete the record of a finished or waiting job too",
	  STORED_IN(request, history) },
	{ 0 },
};

bool pbs_parse_format(const char *text, bool *json, struct error *err)
{
	*json = text != NULL;
	return !text || strcasecmp(text, "json") == 0 ||
	       fail(err, ERROR_USAGE, "illegal -F value: \"%.80s\" must be json", text);
}

struct text_list pbs_parse_users(struct arena *arena, const char *text)
{
	struct text_list users = text && !text_is(text, "*") ? text_split(arena, text, ',') :
							       (struct text_list){ 0 };

	list_each (user, &users)
		*user = arena_text(arena, *user, strcspn(*user, "@"));
	return users;
}

void pbs_sort_operands(struct arena *arena, const struct text_list *operands,
		       struct request *request)
{
	list_each (given, operands) {
		const char *operand = text_trimmed(arena, *given);
		const char *rest = operand + strspn(operand, DIGITS);

		/* An empty operand is an id that a script failed to get, not a wish to see
		 * everything. */
		if (request->kind == REQUEST_LIST &&
		    (!*rest || (rest > operand && char_in(*rest, ".[@"))))
			list_add(arena, &request->names, operand);
		else if (*operand != '@')
			list_add(arena, &request->queues,
				 arena_text(arena, operand, strcspn(operand, "@")));
	}
}
