#include "libcore/dialect/site/paragraphs.h"

#include "libcore/base/text.h"

#define NODES_NAMED 8

void story_say(const struct story *story, struct text_list *lines, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	const char *line = arena_vprintf(story->arena, format, args);
	va_end(args);
	list_add(story->arena, lines, line);
}

void story_state(const struct story *story, struct text_list *lines, const char *clause)
{
	if (*clause)
		story_say(story, lines, "%c%s.",
			  *clause >= 'a' && *clause <= 'z' ? *clause - 'a' + 'A' : *clause,
			  clause + 1);
}

const char *story_nodes(const struct story *story, struct text_list nodes)
{
	size_t count = nodes.n;

	nodes.n = MIN(count, NODES_NAMED);
	const char *named = text_join(story->arena, &nodes, ", ");
	return count > nodes.n ?
		       arena_printf(story->arena, "%s and %zu more", named, count - nodes.n) :
		       named;
}
