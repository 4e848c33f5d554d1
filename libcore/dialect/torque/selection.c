#include "libcore/dialect/torque/selection.h"

#include "libcore/base/text.h"
#include "libcore/model/request.h"

bool torque_name_tasks(struct arena *arena, const struct text_list *arrays, const char *tasks,
		       struct text_list *names, struct error *err)
{
	struct indices indices;

	*names = tasks ? (struct text_list){ 0 } : *arrays;
	if (!tasks)
		return true;
	if (!indices_parse(arena, tasks, &indices, err))
		return fail(err, ERROR_USAGE, "illegal -t value: %s", err->text);
	if (indices.n * arrays->n > SELECTION_LIMIT)
		return fail(err, ERROR_TOO_LARGE, "-t names more than the limit of %d ranges",
			    SELECTION_LIMIT);
	list_each (array, arrays) {
		int length = (int)strspn(*array, DIGITS);
		const char *rest = *array + length,
			   *server = text_after(rest, "[]") ? rest + 2 : rest;

		if (!length || *server == '[')
			return fail(
				err, ERROR_USAGE,
				"-t goes with the id of a whole array, like 42[], not \"%.80s\"",
				*array);
		list_each (run, &indices)
			list_add(arena, names,
				 arena_printf(arena, "%.*s[%s]%s", length, *array,
					      indices_format(arena, &(struct indices){ .at = run,
										       .n = 1 }),
					      server));
	}
	return true;
}
