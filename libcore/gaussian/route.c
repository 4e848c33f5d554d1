#include "libcore/gaussian/route.h"

#include "libcore/base/text.h"

#include <strings.h>

#define SEPARATORS BLANKS ",/"

/* Where the item ends: at a separator outside brackets and quotes, with no = beside it. */
static const char *item_end(const char *at, const char *separators, bool *is_unbalanced)
{
	int depth = 0;

	while (*at) {
		const char *next = at + strspn(at, BLANKS),
			   *quote = *at == '"' ? strchr(at + 1, '"') : NULL;

		if (!depth && *next != '=' && *next != '(' && char_in(*at, separators))
			break;
		if (*at == ')' && !depth)
			*is_unbalanced = true;
		else
			depth += (*at == '(') - (*at == ')');
		if (*at == '=')
			at += 1 + strspn(at + 1, BLANKS);
		else
			at = quote ? quote + 1 : MAX(next, at + 1);
	}
	*is_unbalanced |= depth > 0;
	return at;
}

static struct text_list options_of(struct arena *arena, const char *text)
{
	struct text_list options = { 0 };
	bool ignored = false;

	text += strspn(text, BLANKS "=");
	size_t length = strlen(text);
	if (*text == '(')
		text = arena_text(arena, text + 1,
				  length - 1 - (length > 1 && text[length - 1] == ')'));
	while (*(text += strspn(text, BLANKS ","))) {
		const char *end = item_end(text, BLANKS ",", &ignored);

		list_add(arena, &options, arena_text(arena, text, (size_t)(end - text)));
		text = end;
	}
	return options;
}

struct route route_parse(struct arena *arena, const char *text)
{
	struct route route = { 0 };

	for (size_t gap; text[gap = strspn(text, SEPARATORS)] && !arena->exhausted;) {
		const char *start = text + gap,
			   *end = item_end(start, SEPARATORS, &route.is_unbalanced);
		const char *written = arena_text(arena, start, (size_t)(end - start));
		const char *slash = memchr(text, '/', gap);
		size_t length = strcspn(written, BLANKS "=(");

		list_add(arena, &route.keywords,
			 (struct keyword){ arena_text(arena, written, length), written,
					   !slash	   ? "" :
					   slash[1] == '/' ? "//" :
							     "/",
					   options_of(arena, written + length) });
		text = end;
	}
	return route;
}

static bool start_matches(const char *word, size_t length, const char *pattern)
{
	while (*pattern) {
		size_t least = strcspn(pattern, "| "), all = strcspn(pattern, " ");

		if (length >= least && length <= all - (least < all) &&
		    strncasecmp(word, pattern, least) == 0 &&
		    strncasecmp(word + least, pattern + least + (least < all), length - least) == 0)
			return true;
		pattern += all + (pattern[all] != '\0');
	}
	return false;
}

bool word_matches(const char *word, const char *pattern)
{
	return start_matches(word, strcspn(word, BLANKS "=("), pattern);
}

bool keyword_has(const struct keyword *keyword, const char *option)
{
	list_each (each, &keyword->options)
		if (word_matches(*each, option))
			return true;
	return false;
}

const struct keyword *route_find(const struct route *route, const char *name, const char *option)
{
	list_each (keyword, &route->keywords)
		if ((!name || word_matches(keyword->name, name)) &&
		    (!option || keyword_has(keyword, option)))
			return keyword;
	return NULL;
}

static bool keyword_mentions(const struct keyword *keyword, const char *pattern)
{
	static const char stops[] = SEPARATORS "=():";

	for (const char *at = keyword->written; *at; at += strspn(at, stops)) {
		size_t length = strcspn(at, stops);

		if (start_matches(at, length, pattern))
			return true;
		at += length;
	}
	return false;
}

bool route_mentions(const struct route *route, const char *pattern)
{
	list_each (keyword, &route->keywords)
		if (keyword_mentions(keyword, pattern))
			return true;
	return false;
}

bool keyword_is_gen(const struct keyword *keyword)
{
	return word_matches(keyword->name, ROUTE_GEN) ||
	       (word_matches(keyword->name, "oniom irc ircmax") &&
		keyword_mentions(keyword, ROUTE_GEN));
}

static bool is_basis(const char *name)
{
	static const char *const starts[] = {
		"sto-",	  "3-21",   "4-31",   "6-21",	"6-31",	  "d95",   "cep-",
		"lanl",	  "sdd",    "cc-p",   "aug-cc", "spaug-", "daug-", "taug-",
		"jul-cc", "jun-cc", "may-cc", "apr-cc", "def2",	  "epr-i", "ugbs",
	};

	for (size_t i = 0; i < COUNT_OF(starts); i++)
		if (strncasecmp(name, starts[i], strlen(starts[i])) == 0)
			return true;
	return word_matches(
		name, ROUTE_GEN
		" " ROUTE_OLD_BASIS
		" shc sec sv svp tzv tzvp qzvp midix mtsmall dgdzvp dgdzvp2 dgtzvp cbsb7");
}

const struct keyword *route_basis(const struct route *route)
{
	bool follows_slash = false;

	list_each (keyword, &route->keywords) {
		/* The third of METHOD/BASIS/FIT is a fitting set, so the basis is none that we
		 * know. */
		if (is_basis(keyword->name))
			return follows_slash && *keyword->joint ? NULL : keyword;
		follows_slash = *keyword->joint;
	}
	return NULL;
}

const struct keyword *route_checkpoint_reader(const struct route *route)
{
	static const struct {
		const char *name, *option;
	} readers[] = {
		{ ROUTE_GEOM, OPTION_CHECK " " OPTION_ALL_CHECK " modify" },
		{ ROUTE_GUESS, "read " OPTION_CHECK },
		{ ROUTE_OLD_BASIS, NULL },
		{ NULL, "readfc rcfc readcart|esianfc" },
		{ ROUTE_OPT " " ROUTE_FREQ " irc ircmax scan", OPTION_RESTART },
		{ OPTION_RESTART, NULL },
	};
	const struct keyword *found = NULL;

	for (size_t i = 0; !found && i < COUNT_OF(readers); i++)
		found = route_find(route, readers[i].name, readers[i].option);
	return found;
}

bool route_is_restart(const struct route *route)
{
	list_each (keyword, &route->keywords)
		if (word_matches(keyword->name, OPTION_RESTART) ||
		    (keyword_has(keyword, OPTION_RESTART) && !word_matches(keyword->name, "scf")))
			return true;
	return false;
}
