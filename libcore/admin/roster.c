#include "libcore/admin/roster.h"

#include "libcore/base/buf.h"
#include "libcore/base/hostrange.h"
#include "libcore/base/text.h"
#include "libcore/model/node.h"

#include <ctype.h>

#define BEGIN_MARK "# begin tickq: qadm node add rewrites these lines\n"
#define END_MARK "# end tickq\n"

static struct text_list names_on(struct arena *arena, const char *line)
{
	line += strspn(line, BLANKS);
	if (!*line || char_in(*line, "#@|\r"))
		return (struct text_list){ 0 };
	return text_split(arena, arena_text(arena, line, strcspn(line, BLANKS)), ',');
}

/* ssh looks names up in lower case. */
static const char *lowered(struct arena *arena, const char *name)
{
	struct buf out = { .arena = arena };

	for (; *name; name++)
		buf_char(&out, (char)tolower((unsigned char)*name));
	return buf_text(&out);
}

struct text_list roster_names(struct arena *arena, const char *roster, bool aliases)
{
	struct text_list lines = text_split(arena, roster, '\n'), all = { 0 };

	list_each (line, &lines) {
		struct text_list names = names_on(arena, *line);

		for (size_t i = 0; i < (aliases ? names.n : MIN(names.n, 1)); i++)
			if (host_name_is_valid(names.at[i]) && !text_listed(&all, names.at[i]))
				list_add(arena, &all, names.at[i]);
	}
	return all;
}

const char *roster_put(struct arena *arena, const char *roster, const char *name,
		       const struct text_list *aliases, const struct text_list *keys)
{
	struct text_list lines = text_split(arena, roster, '\n'), own = { 0 };
	struct buf out = { .arena = arena }, later = { .arena = arena };
	bool passed = false;

	/* It keeps its place, so that adding it again changes no file. */
	name = lowered(arena, name);
	list_each (line, &lines) {
		struct text_list names = names_on(arena, *line);

		passed |= text_listed(&names, name);
		if (**line && !text_listed(&names, name))
			buf_printf(passed ? &later : &out, "%s\n", *line);
	}
	struct text_list taken = roster_names(
		arena, arena_printf(arena, "%s%s", buf_text(&out), buf_text(&later)), true);
	list_add(arena, &own, name);
	list_each (each, aliases) {
		const char *alias = lowered(arena, *each);

		if (host_name_is_valid(alias) && !text_after(alias, LOCAL_NODE) &&
		    !text_listed(&taken, alias) && !text_listed(&own, alias))
			list_add(arena, &own, alias);
	}
	list_each (key, keys) {
		struct text_list words =
			text_split(arena, arena_text(arena, *key, strcspn(*key, "\r\n")), ' ');

		if (words.n >= 2 && text_only(words.at[0], LETTERS DIGITS "-@.") &&
		    text_only(words.at[1], LETTERS DIGITS "+/="))
			buf_printf(&out, "%s %s %s\n", text_join(arena, &own, ","), words.at[0],
				   words.at[1]);
	}
	buf_puts(&out, buf_text(&later));
	return buf_text(&out);
}

const char *roster_splice(struct arena *arena, const char *file, const char *block)
{
	const char *begin = strstr(file, BEGIN_MARK), *end = begin ? strstr(begin, END_MARK) : NULL;
	size_t before = begin ? (size_t)(begin - file) : strlen(file);
	const char *after = "";

	/* With the last mark lost, it is not known which lines are ours, so all stay. */
	if (begin)
		after = end ? end + strlen(END_MARK) : begin + strlen(BEGIN_MARK);
	return arena_printf(arena, "%.*s%s" BEGIN_MARK "%s" END_MARK "%s", (int)before, file,
			    before && file[before - 1] != '\n' ? "\n" : "", block, after);
}
