#include "libcore/config/prescan.h"

#include "libcore/base/text.h"
#include "libcore/base/textfile.h"

#include <strings.h>

#define KEYS_KEPT 64 /* more than any scope knows */

struct key {
	const char *name;
	int line;
};
struct key_list LIST_OF(struct key);

struct scanner {
	const char *path, *at;
	int line;
	struct buf out;
	struct prescan *result;
	struct error *err;

	int section_line, list_line; /* of the open braces, or 0 */
	const char *words[2];	     /* the last two, newest last */
	int word_lines[2];
	bool after_equals, word_was_value;
	struct key last_key;
	struct key stray; /* a word on the line of the last value, until it proves a name */
	int loose_words;  /* since the last value or brace */
	struct key_list top_keys, section_keys;
};

static bool complain(const struct scanner *scanner, int line, const char *text)
{
	error_set(scanner->err, ERROR_CONFIG, "%s", text);
	error_locate(scanner->err, scanner->path, line);
	return false;
}

/* The character at the cursor, a lookalike given as what it stands for. */
static char peek(const struct scanner *scanner, size_t *size)
{
	char plain = *scanner->at;

	*size = textfile_lookalike(scanner->at, &plain);
	if (!*size)
		*size = textfile_character_size(scanner->at);
	return plain;
}

static bool skip_block_comment(struct scanner *scanner)
{
	const char *end = strstr(scanner->at + 2, "*/");

	if (!end)
		return complain(scanner, scanner->line, "this comment is never closed; add */");
	for (; scanner->at < end + 2; scanner->at++) {
		scanner->line += *scanner->at == '\n';
		buf_char(&scanner->out, *scanner->at == '\n' ? '\n' : ' ');
	}
	return true;
}

static bool copy_quoted(struct scanner *scanner, char quote, size_t size)
{
	bool fancy = size > 1 || *scanner->at != quote;

	buf_char(&scanner->out, quote);
	for (scanner->at += size; *scanner->at && *scanner->at != '\n'; scanner->at += size) {
		if (peek(scanner, &size) == quote && (fancy || *scanner->at == quote)) {
			buf_char(&scanner->out, quote);
			scanner->at += size;
			return true;
		}
		if (*scanner->at == '\\' && scanner->at[1] && scanner->at[1] != '\n')
			size = 2;
		else if (quote == '"' && text_after(scanner->at, "${"))
			break;
		buf_add(&scanner->out, scanner->at, size);
	}
	return complain(
		scanner, scanner->line,
		*scanner->at == '$' ?
			"variables would differ from one command to the next; write the value out" :
			"a quote is never closed");
}

static void copy_bare(struct scanner *scanner)
{
	size_t size;

	for (char c; (c = peek(scanner, &size)) && !char_in(c, BLANKS "\n\r\"'#{}=,;");
	     scanner->at += size) {
		if (c & 0x80)
			buf_add(&scanner->out, scanner->at, size);
		else
			buf_char(&scanner->out, c);
	}
}

/* As in 8 GB or 24 h. No key is spelt like one. */
static size_t unit_length(const char *at)
{
	size_t length = strspn(at, LETTERS "_");

	if (length == 1 && char_in(*at, "shd"))
		return length;
	return char_in(*at, "kmgtpKMGTP") && length == 1 + strspn(at + 1, "iIbB") ? length : 0;
}

/* Closes up a value like 50,000 or 8 GB, which libconfuse would take for two words. */
static bool copy_number(struct scanner *scanner)
{
	const char *first = scanner->at + (*scanner->at == '-');
	size_t digits = strspn(first, DIGITS);
	const char *end = first + digits;

	if (!digits || !scanner->after_equals)
		return false;
	while (digits <= 3 && *first != '0' && *end == ',' && strspn(end + 1, DIGITS) == 3)
		end += 4;
	end += strspn(end, DIGITS ".");
	const char *unit = end + strspn(end, BLANKS);
	end = unit_length(unit) ? unit + unit_length(unit) : end;
	if (*end && !char_in(*end, BLANKS "\n\r#},;") && !text_after(end, "//") &&
	    !text_after(end, "/*"))
		return false;
	for (; scanner->at < end; scanner->at++)
		if (!char_in(*scanner->at, BLANKS ","))
			buf_char(&scanner->out, *scanner->at);
	return true;
}

static bool copy_word(struct scanner *scanner, char first, size_t size)
{
	size_t start = scanner->out.size;

	if (char_in(first, "\"'")) {
		if (!copy_quoted(scanner, first, size))
			return false;
	} else if (!copy_number(scanner)) {
		copy_bare(scanner);
	}
	if (*scanner->at == '{' && scanner->at[-1] == '$')
		return complain(
			scanner, scanner->line,
			"variables would differ from one command to the next; write the value out");
	scanner->words[0] = scanner->words[1];
	scanner->word_lines[0] = scanner->word_lines[1];
	scanner->words[1] = arena_text(scanner->out.arena, buf_text(&scanner->out) + start,
				       scanner->out.size - start);
	scanner->word_lines[1] = scanner->line;
	if (scanner->word_was_value && !scanner->after_equals && !scanner->loose_words &&
	    scanner->line == scanner->word_lines[0] && !scanner->list_line)
		scanner->stray = (struct key){ scanner->words[1], scanner->line };
	scanner->loose_words += !scanner->after_equals && !scanner->list_line;
	scanner->word_was_value = scanner->after_equals;
	scanner->after_equals = false;
	return true;
}

static bool complain_of_no_value(const struct scanner *scanner)
{
	return complain(
		scanner, scanner->last_key.line,
		arena_printf(scanner->out.arena, "%.80s has no value", scanner->last_key.name));
}

/* What comes now takes so many words before it as its name. */
static bool settle_words(struct scanner *scanner, int taken)
{
	struct key stray = scanner->stray;
	bool is_left_over = stray.name && scanner->loose_words > taken;

	scanner->stray.name = NULL;
	scanner->loose_words = 0;
	return !is_left_over || complain(scanner, stray.line,
					 arena_printf(scanner->out.arena,
						      "%.80s follows the value of %.80s; put "
						      "quotes round a value with blanks, "
						      "braces round a list, and = after a key",
						      stray.name, scanner->last_key.name));
}

static bool follow_equals(struct scanner *scanner)
{
	struct key_list *keys = scanner->section_line ? &scanner->section_keys : &scanner->top_keys;
	struct key key = { scanner->words[1], scanner->word_lines[1] };

	if (scanner->word_was_value && key.line > scanner->last_key.line)
		return complain_of_no_value(scanner);
	if (!settle_words(scanner, text_is(key.name, "+") ? 2 : 1))
		return false;
	/* += adds to a list, as often as it likes. */
	list_each (earlier, keys)
		if (!scanner->word_was_value && !strchr(key.name, '+') &&
		    strcasecmp(earlier->name, key.name) == 0)
			return complain(scanner, key.line,
					arena_printf(scanner->out.arena,
						     "%.80s is already set on line %d; keep one",
						     key.name, earlier->line));
	if (keys->n < KEYS_KEPT)
		list_add(scanner->out.arena, keys, key);
	scanner->last_key = key;
	scanner->after_equals = true;
	return true;
}

static bool follow_brace(struct scanner *scanner, char brace)
{
	int *innermost = scanner->list_line ? &scanner->list_line : &scanner->section_line;

	if (brace == '}' && scanner->after_equals)
		return complain_of_no_value(scanner);
	if (brace == '}' && !*innermost)
		return complain(scanner, scanner->line, "this } closes nothing");
	if (!settle_words(scanner, brace == '{' ? 2 : 0))
		return false;
	scanner->word_was_value = false;
	if (brace == '}') {
		*innermost = 0;
	} else if (scanner->after_equals && !scanner->list_line) {
		scanner->list_line = scanner->line;
	} else if (*innermost) {
		return complain(scanner, *innermost, "this { is never closed; add }");
	} else {
		scanner->section_line = scanner->line;
		scanner->section_keys.n = 0;
		list_add(scanner->out.arena, &scanner->result->sections,
			 (struct section_start){ scanner->words[0], scanner->word_lines[0] });
	}
	scanner->after_equals = false;
	return true;
}

static bool scan_token(struct scanner *scanner)
{
	size_t size;
	char c = peek(scanner, &size);

	if (c == '#' || text_after(scanner->at, "//")) {
		scanner->at = strchrnul(scanner->at, '\n');
		return true;
	}
	if (text_after(scanner->at, "/*"))
		return skip_block_comment(scanner);
	if (!char_in(c, BLANKS "\n\r{}=,;"))
		return copy_word(scanner, c, size);
	if (char_in(c, "{}") && !follow_brace(scanner, c))
		return false;
	if (c == '=' && !scanner->list_line && !scanner->after_equals && !follow_equals(scanner))
		return false;
	scanner->line += c == '\n';
	scanner->at += size;
	/* People put these between settings, where they mean nothing. */
	if (c == ';' || c == '\r' || (c == ',' && !scanner->list_line))
		c = ' ';
	buf_char(&scanner->out, c);
	return true;
}

bool prescan_config(struct arena *arena, const char *path, struct bytes file,
		    struct prescan *result, struct error *err)
{
	struct bytes text = textfile_normalise(arena, file);
	struct scanner scanner = {
		.path = path,
		.at = text.data,
		.line = 1,
		.out = { .arena = arena },
		.result = result,
		.err = err,
		.words = { "", "" },
	};

	*result = (struct prescan){ 0 };
	if (strlen(text.data) != text.size)
		return complain(&scanner, 1, "this is not a text file; save it as plain text");
	while (*scanner.at)
		if (!scan_token(&scanner))
			return false;
	if (scanner.after_equals)
		return complain_of_no_value(&scanner);
	if (scanner.list_line || scanner.section_line)
		return complain(&scanner, MAX(scanner.list_line, scanner.section_line),
				"this { is never closed; add }");
	result->text = buf_text(&scanner.out);
	return settle_words(&scanner, 0) && arena_check(arena, err);
}
