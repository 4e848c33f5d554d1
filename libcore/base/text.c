#include "libcore/base/text.h"

#include "libcore/base/buf.h"
#include "libcore/base/namemap.h"

bool text_given(const char *text)
{
	return text && *text;
}

const char *text_or(const char *text, const char *fallback)
{
	return text_given(text) ? text : fallback;
}

bool text_is(const char *a, const char *b)
{
	return strcmp(a, b) == 0;
}

struct bytes text_bytes(const char *text)
{
	return (struct bytes){ text, strlen(text) };
}

bool bytes_equal(struct bytes a, struct bytes b)
{
	return a.size == b.size && (!a.size || memcmp(a.data, b.data, a.size) == 0);
}

bool text_only(const char *text, const char *allowed)
{
	return *text && !text[strspn(text, allowed)];
}

bool char_in(char c, const char *set)
{
	return c && strchr(set, c);
}

const char *text_after(const char *text, const char *prefix)
{
	size_t length = strlen(prefix);

	return strncmp(text, prefix, length) == 0 ? text + length : NULL;
}

const char *text_trimmed(struct arena *arena, const char *text)
{
	text += strspn(text, BLANKS "\n");
	size_t length = strlen(text);

	while (length && char_in(text[length - 1], BLANKS "\n"))
		length--;
	return text[length] ? arena_text(arena, text, length) : text;
}

const char *path_base(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

const char *path_folder(struct arena *arena, const char *path)
{
	const char *slash = strrchr(path, '/');

	if (!slash)
		return ".";
	return slash == path ? "/" : arena_text(arena, path, (size_t)(slash - path));
}

const char *path_within(struct arena *arena, const char *folder, const char *path)
{
	return *path == '/' ?
		       path :
		       arena_printf(arena, "%s/%s", text_is(folder, "/") ? "" : folder, path);
}

const char *text_quoted(struct arena *arena, const char *text)
{
	struct text_list pieces = text_split(arena, text, '\'');

	if (*text && text_only(text, LETTERS DIGITS "+,-./:=@_") && *text != '=')
		return text;
	return arena_printf(arena, "'%s'", text_join(arena, &pieces, "'\"'\"'"));
}

bool path_is_shell(const char *path)
{
	static const char *const shells[] = { "sh",   "bash", "dash", "ash",  "ksh",
					      "mksh", "zsh",  "csh",  "tcsh", "fish" };

	for (size_t i = 0; i < COUNT_OF(shells); i++)
		if (text_is(path_base(path), shells[i]))
			return true;
	return false;
}

struct text_list text_split(struct arena *arena, const char *text, char separator)
{
	struct text_list pieces = { 0 };

	for (;;) {
		const char *end = strchrnul(text, separator);

		list_add(arena, &pieces, arena_text(arena, text, (size_t)(end - text)));
		if (!*end)
			return pieces;
		text = end + 1;
	}
}

const char *text_join(struct arena *arena, const struct text_list *list, const char *separator)
{
	struct buf joined = { .arena = arena };

	for (size_t i = 0; i < list->n; i++) {
		buf_puts(&joined, i ? separator : "");
		buf_puts(&joined, list->at[i]);
	}
	return buf_text(&joined);
}

void text_add(struct arena *arena, struct text_list *list, ...)
{
	va_list words;

	va_start(words, list);
	for (const char *word; (word = va_arg(words, const char *));)
		list_add(arena, list, word);
	va_end(words);
}

void text_add_all(struct arena *arena, struct text_list *list, const struct text_list *more)
{
	list_each (word, more)
		list_add(arena, list, *word);
}

bool text_listed(const struct text_list *list, const char *text)
{
	list_each (item, list)
		if (text_is(*item, text))
			return true;
	return false;
}

bool text_all_listed(const struct text_list *list, const struct text_list *texts)
{
	list_each (text, texts)
		if (!text_listed(list, *text))
			return false;
	return true;
}

static bool same_letter(char a, char b)
{
	return a == b || (char_in(a, LETTERS) && (a ^ b) == 0x20);
}

size_t text_distance(const char *a, const char *b)
{
	enum { LONGEST = 32 };
	size_t cost[LONGEST + 1][LONGEST + 1];
	size_t rows = strlen(a), columns = strlen(b);

	if (rows > LONGEST || columns > LONGEST)
		return MAX(rows, columns);
	for (size_t i = 0; i <= rows; i++) {
		for (size_t j = 0; j <= columns; j++) {
			if (!i || !j) {
				cost[i][j] = i + j;
				continue;
			}
			size_t best = cost[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]);
			best = MIN(best, MIN(cost[i - 1][j], cost[i][j - 1]) + 1);
			if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) &&
			    same_letter(a[i - 2], b[j - 1]))
				best = MIN(best, cost[i - 2][j - 2] + 1);
			cost[i][j] = best;
		}
	}
	return cost[rows][columns];
}

const char *error_line(struct arena *arena, const struct error *err)
{
	return arena_printf(arena, "%s%s%s", err->where, *err->where ? ": " : "", err->text);
}

const char *plural(int64_t count)
{
	return count == 1 ? "" : "s";
}

static const char **find_variable(const struct text_list *variables, const char *name)
{
	size_t length = strcspn(name, "=");

	list_each (item, variables)
		if (strncmp(*item, name, length) == 0 && (*item)[length] == '=')
			return item;
	return NULL;
}

const char *variable_get(const struct text_list *variables, const char *name)
{
	const char **found = find_variable(variables, name);

	return found ? strchr(*found, '=') + 1 : NULL;
}

void variable_put(struct arena *arena, struct text_list *variables, const char *assignment)
{
	const char **found = find_variable(variables, assignment);

	if (found)
		*found = assignment;
	else
		list_add(arena, variables, assignment);
}

struct text_list variables_merged(struct arena *arena, const struct text_list *assignments)
{
	struct text_list merged = { 0 };
	struct namemap places = { 0 };

	if (!list_reserve(arena, &merged, assignments->n))
		return merged;
	list_each (assignment, assignments) {
		const char *name = arena_text(arena, *assignment, strcspn(*assignment, "="));
		const char **place = namemap_get(&places, name);

		if (!place)
			namemap_put(arena, &places, name, place = &merged.at[merged.n++]);
		*place = *assignment;
	}
	return merged;
}

void variable_set(struct arena *arena, struct text_list *variables, const char *name,
		  const char *value)
{
	variable_put(arena, variables, arena_printf(arena, "%s=%s", name, value));
}
