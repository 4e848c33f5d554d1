#include "libcore/base/options.h"

#include "libcore/base/text.h"
#include "libcore/base/textfile.h"

struct scan {
	const struct option *const *tables;
	const struct text_list *words;
	size_t next;
	void *settings;
	struct error *err;
};

const struct option *options_find(const struct option *const *tables, const char *name,
				  size_t length)
{
	for (const struct option *const *table = tables; *table; table++)
		for (const struct option *option = *table; option->name; option++)
			if (strncmp(option->name, name, length) == 0 && !option->name[length])
				return option;
	return NULL;
}

/* `value` is what was glued to the option, or NULL. */
static bool take(struct scan *scan, const struct option *option, const char *value)
{
	const char *following = scan->next < scan->words->n ? scan->words->at[scan->next] : NULL;

	if (!option->value && value)
		return fail(scan->err, ERROR_USAGE, "option %s takes no value", option->name);
	if (option->value && !value) {
		if (*option->value == '[' && !(following && char_in(*following, DIGITS))) {
			value = "";
		} else if (following) {
			value = following;
			scan->next++;
		} else {
			return fail(scan->err, ERROR_USAGE, "option %s needs a value: %s",
				    option->name, option->value);
		}
	}
	return options_apply(option, scan->settings, value, scan->err);
}

bool options_apply(const struct option *option, void *settings, const char *value,
		   struct error *err)
{
	if (option->apply)
		return option->apply(settings, value, err);
	void *member = (char *)settings + option->offset;
	if (option->value)
		*(const char **)member = value;
	else
		*(bool *)member = true;
	return true;
}

static bool take_cluster(struct scan *scan, const char *word)
{
	for (const char *at = word + 1; *at; at++) {
		const struct option *option =
			options_find(scan->tables, (const char[]){ '-', *at }, 2);

		if (!option && (at == word + 1 || *at & 0x80))
			return fail(scan->err, ERROR_USAGE, "unknown option %.80s", word);
		if (!option)
			return fail(scan->err, ERROR_USAGE, "unknown option -%c in %.80s", *at,
				    word);
		if (option->value)
			return take(scan, option, at[1] ? at + 1 + (at[1] == '=') : NULL);
		if (!take(scan, option, NULL))
			return false;
	}
	return true;
}

static bool take_word(struct scan *scan, const char *word)
{
	size_t length = strcspn(word, "=");
	const struct option *option = options_find(scan->tables, word, length);

	if (option)
		return take(scan, option, word[length] ? word + length + 1 : NULL);
	return take_cluster(scan, word);
}

const char *options_plain_dash(struct arena *arena, const char *word)
{
	char plain = 0;
	size_t size = textfile_lookalike(word, &plain);

	return plain == '-' && char_in(word[size], LETTERS) ?
		       arena_printf(arena, "-%s", word + size) :
		       word;
}

bool options_parse(struct arena *arena, const struct option *const *tables,
		   const struct text_list *words, void *settings, struct operands *operands,
		   struct error *err)
{
	struct scan scan = { tables, words, 0, settings, err };

	*operands = (struct operands){ 0 };
	while (scan.next < words->n) {
		const char *word = words->at[scan.next++];

		if (!operands->has_dashes)
			word = options_plain_dash(arena, word);

		if (operands->has_dashes || word[0] != '-' || !word[1]) {
			list_add(arena, &operands->words, word);
			operands->before_dashes += !operands->has_dashes;
		} else if (text_is(word, "--")) {
			operands->has_dashes = true;
		} else if (text_is(word, "--help") || text_is(word, "--version")) {
			operands->question = word;
			break;
		} else if (!take_word(&scan, word)) {
			return false;
		}
	}
	return arena_check(arena, err);
}

void options_help(struct buf *out, const struct option *const *tables)
{
	for (; *tables; tables++) {
		for (const struct option *option = *tables; option->name; option++) {
			if (!option->help)
				continue;
			buf_printf(out, "  %-20s %s\n",
				   arena_printf(out->arena, "%s %s", option->name,
						text_or(option->value, "")),
				   option->help);
		}
	}
	buf_printf(out, "  %-20s show this help, or the version\n", "--help, --version");
}
