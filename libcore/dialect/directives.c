#include "libcore/dialect/directives.h"

#include "libcore/base/text.h"
#include "libcore/base/textfile.h"

struct splitter {
	struct arena *arena;
	const char *at, *prefix;
	int line;
	bool hash_ends_word; /* a comment needs no blank before it */
	bool typographic; /* an option on this line starts with a dash for a hyphen: mend them all
			   */
};

/* The character at the cursor, a lookalike given as what it stands for. */
static char plain_at(const char *at, size_t *size)
{
	char plain = *at;

	*size = textfile_lookalike(at, &plain);
	if (!*size)
		*size = textfile_character_size(at);
	return plain;
}

static const char *skip_blanks(const char *at)
{
	size_t size;

	while (char_in(plain_at(at, &size), BLANKS))
		at += size;
	return at;
}

/* What follows the prefix, if the line is a directive; #PBS_O_WORKDIR starts a mere comment. */
static const char *after_prefix(const char *line, const char *prefix)
{
	const char *rest = text_after(skip_blanks(line), prefix);
	size_t size;

	return rest && (!*rest || char_in(plain_at(rest, &size), BLANKS "-\n")) ? rest : NULL;
}

static const char *next_line(const char *line)
{
	line = strchrnul(line, '\n');
	return line + (*line != '\0');
}

static bool is_option_line(const char *line, const char *prefix)
{
	const char *rest = after_prefix(line, prefix);
	size_t size;

	if (!rest || plain_at(rest = skip_blanks(rest), &size) != '-')
		return false;
	/* A row of dashes is a ruler. */
	return rest[size] != '-' || rest[size + 1] != '-';
}

size_t directives_count(const char *script, const char *prefix)
{
	size_t count = 0;

	for (const char *line = script; *line; line = next_line(line))
		count += is_option_line(line, prefix);
	return count;
}

static bool continue_line(struct splitter *splitter)
{
	const char *end = *splitter->at == '\\' ? skip_blanks(splitter->at + 1) : NULL;

	if (!end || (*end && *end != '\n'))
		return false;
	splitter->at = next_line(end);
	splitter->line++;
	const char *rest = after_prefix(splitter->at, splitter->prefix);
	splitter->at = rest ? rest : splitter->at;
	return true;
}

static bool add_quoted(struct splitter *splitter, char quote, bool fancy, struct buf *word)
{
	size_t size;

	for (; *splitter->at && *splitter->at != '\n'; splitter->at += size) {
		if (plain_at(splitter->at, &size) == quote && (fancy || *splitter->at == quote)) {
			splitter->at += size;
			return true;
		}
		if (quote == '"' && *splitter->at == '\\' && char_in(splitter->at[1], "\"\\"))
			splitter->at++;
		buf_add(word, splitter->at, size);
	}
	return false;
}

static bool dash_is_hyphen(const struct splitter *splitter, const struct buf *word, size_t size)
{
	return splitter->typographic ||
	       (text_only(buf_text(word), DIGITS ",-") && char_in(splitter->at[size], DIGITS));
}

/* False if a quote is left open. */
static bool split_word(struct splitter *splitter, struct buf *word)
{
	size_t size;

	for (char c; (c = plain_at(splitter->at, &size)) && !char_in(c, BLANKS "\n");) {
		bool fancy = c != *splitter->at;

		if (c == '#' && splitter->hash_ends_word)
			break;
		splitter->typographic |= fancy && c == '-' && !word->size;
		if (continue_line(splitter))
			continue;
		/* A curly quote inside a word is an apostrophe. */
		if (char_in(c, "'\"") &&
		    (!fancy || !word->size || word->data[word->size - 1] == '=')) {
			splitter->at += size;
			if (!add_quoted(splitter, c, fancy, word))
				return false;
			continue;
		}
		if (c == '\\' && splitter->at[1] != ',') /* that one is for -v to see */
			size = textfile_character_size(++splitter->at);
		if (c == '-' && dash_is_hyphen(splitter, word, size))
			buf_char(word, '-');
		else
			buf_add(word, splitter->at, size);
		splitter->at += size;
	}
	return true;
}

static bool split_line(struct splitter *splitter, struct text_list *words)
{
	splitter->typographic = false;
	for (;;) {
		struct buf word = { .arena = splitter->arena };

		splitter->at = skip_blanks(splitter->at);
		if (continue_line(splitter))
			continue;
		if (!*splitter->at || char_in(*splitter->at, "#\n"))
			return true;
		/* A list goes on after a comma and a blank, unless an option follows. */
		size_t size, length = words->n ? strlen(words->at[words->n - 1]) : 0;
		if (length && words->at[words->n - 1][length - 1] == ',' &&
		    plain_at(splitter->at, &size) != '-' && length < 4096)
			buf_puts(&word, words->at[--words->n]);
		if (!split_word(splitter, &word))
			return false;
		list_add(splitter->arena, words, buf_text(&word));
	}
}

static bool refuse(const char *file, int line, const char *text, struct error *err)
{
	error_set(err, ERROR_DIRECTIVE, "%s", text);
	error_locate(err, file, line);
	return false;
}

static bool add_directive(struct splitter *splitter, const char *file,
			  struct directives *directives, struct error *err)
{
	struct directive directive = { .line = splitter->line };

	if (directives->list.n == DIRECTIVE_LIMIT)
		return refuse(file, directive.line,
			      "the script has more than the limit of 10000 directives", err);
	if (!split_line(splitter, &directive.words))
		return refuse(file, directive.line, "a quote is never closed", err);
	list_add(splitter->arena, &directives->list, directive);
	return true;
}

bool directives_scan(struct arena *arena, const char *file, const char *script, const char *prefix,
		     struct directives *directives, struct error *err)
{
	struct splitter splitter = { .arena = arena, .at = script, .prefix = prefix, .line = 1 };

	*directives = (struct directives){ 0 };
	for (; *splitter.at; splitter.at = next_line(splitter.at), splitter.line++) {
		const char *rest = after_prefix(splitter.at, prefix),
			   *first = skip_blanks(splitter.at);

		if (!rest && *first && !char_in(*first, "#\n") && *splitter.at != ':')
			break;
		if (!rest)
			continue;
		splitter.at = rest;
		if (!add_directive(&splitter, file, directives, err))
			return false;
	}
	for (; *splitter.at && !directives->first_late_line;
	     splitter.at = next_line(splitter.at), splitter.line++)
		if (is_option_line(splitter.at, prefix))
			directives->first_late_line = splitter.line;
	return arena_check(arena, err);
}

bool directives_scan_all(struct arena *arena, const char *file, const char *script,
			 const char *prefix, struct directives *directives, struct error *err)
{
	struct splitter splitter = {
		.arena = arena, .at = script, .prefix = prefix, .line = 1, .hash_ends_word = true
	};

	*directives = (struct directives){ 0 };
	for (; *splitter.at; splitter.at = next_line(splitter.at), splitter.line++) {
		const char *rest = *prefix ? after_prefix(splitter.at, prefix) : splitter.at;

		if (!rest || !*skip_blanks(rest) || char_in(*skip_blanks(rest), "#\n"))
			continue;
		if (*prefix && !is_option_line(splitter.at, prefix)) {
			if (!directives->first_late_line)
				directives->first_late_line = splitter.line;
			continue;
		}
		splitter.at = rest;
		if (!add_directive(&splitter, file, directives, err))
			return false;
	}
	return arena_check(arena, err);
}

const char *directives_foreign(const char *script)
{
	static const char *const prefixes[] = { "#SBATCH", "#BSUB", "#MSUB", "#PJM", "#OAR" };

	for (size_t i = 0; i < COUNT_OF(prefixes); i++)
		if (directives_count(script, prefixes[i]))
			return prefixes[i];
	return NULL;
}
