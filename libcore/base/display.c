#include "libcore/base/display.h"

#include "libcore/base/text.h"

struct character_range {
	int32_t first, last;
};

static const struct character_range active[] = {
	{ NOT_A_CHARACTER, 0x1f }, { 0x7f, 0x9f },     { 0x61c, 0x61c },
	{ 0x200e, 0x200f },	   { 0x2028, 0x202e }, { 0x2066, 0x2069 },
};
static const struct character_range blank[] = {
	{ ' ', ' ' },	    { 0xa0, 0xa0 },	{ 0x1680, 0x1680 }, { 0x2000, 0x200a },
	{ 0x202f, 0x202f }, { 0x205f, 0x205f }, { 0x3000, 0x3000 },
};
static const struct character_range combining[] = {
	{ 0x300, 0x36f },   { 0x200b, 0x200d }, { 0x3099, 0x309a },
	{ 0xfe00, 0xfe0f }, { 0xfeff, 0xfeff },
};
static const struct character_range wide[] = {
	{ 0x1100, 0x115f }, { 0x2e80, 0xa4cf },	  { 0xac00, 0xd7a3 },
	{ 0xf900, 0xfaff }, { 0xfe30, 0xfe6f },	  { 0xff00, 0xff60 },
	{ 0xffe0, 0xffe6 }, { 0x1f300, 0x1faff }, { 0x20000, 0x3fffd },
};

static bool in_ranges(int32_t character, const struct character_range *ranges, size_t count)
{
	for (size_t i = 0; i < count && character >= ranges[i].first; i++)
		if (character <= ranges[i].last)
			return true;
	return false;
}

#define IS(character, ranges) in_ranges(character, ranges, COUNT_OF(ranges))

int32_t utf8_next(const char **text)
{
	static const int32_t smallest[] = { 0, 0x80, 0x800, 0x10000 };
	const unsigned char *at = (const unsigned char *)(*text)++;

	if (at[0] < 0x80)
		return at[0];
	if (at[0] < 0xc2 || at[0] > 0xf4)
		return NOT_A_CHARACTER;
	int more = 1 + (at[0] >= 0xe0) + (at[0] >= 0xf0);
	int32_t character = at[0] & (0x3f >> more);
	for (int i = 1; i <= more; i++) {
		if ((at[i] & 0xc0) != 0x80)
			return NOT_A_CHARACTER;
		character = character << 6 | (at[i] & 0x3f);
	}
	if (character < smallest[more] || character > 0x10ffff ||
	    (character >= 0xd800 && character <= 0xdfff))
		return NOT_A_CHARACTER;
	*text += more;
	return character;
}

void utf8_add(struct buf *out, int32_t character)
{
	static const int lead[] = { 0, 0xc0, 0xe0, 0xf0 };
	int more = (character >= 0x80) + (character >= 0x800) + (character >= 0x10000);

	buf_char(out, (char)(lead[more] | character >> 6 * more));
	while (more--)
		buf_char(out, (char)(0x80 | (character >> 6 * more & 0x3f)));
}

bool character_is_inert(int32_t character)
{
	return !IS(character, active);
}

int character_width(int32_t character)
{
	return IS(character, combining) ? 0 : 1 + IS(character, wide);
}

int display_width(const char *text)
{
	int width = 0;

	while (*text)
		width += character_width(utf8_next(&text));
	return width;
}

/* How many bytes at the start are printable ASCII from that one up, which nearly all text is. */
static size_t plain_length(const char *text, char lowest)
{
	size_t length = 0;

	while (text[length] >= lowest && text[length] < 0x7f)
		length++;
	return length;
}

void display_escaped(struct buf *out, const char *text)
{
	size_t plain = plain_length(text, ' ');

	buf_add(out, text, plain);
	for (text += plain; *text;) {
		const char *start = text;
		int32_t character = utf8_next(&text);

		if (character_is_inert(character))
			buf_add(out, start, (size_t)(text - start));
		else if (character == '\n')
			buf_puts(out, "\\n");
		else if (character == '\t')
			buf_puts(out, "\\t");
		else if (character == '\r')
			buf_puts(out, "\\r");
		else
			for (; start < text; start++)
				buf_printf(out, "\\x%02x", (unsigned char)*start);
	}
}

static int32_t next_in_cell(const char **text, int *columns)
{
	int32_t character = utf8_next(text);

	*columns = 1;
	if (character > ' ' && character < 0x7f)
		return character;
	if (!character_is_inert(character))
		return '?';
	if (IS(character, blank))
		return '_';
	*columns = character_width(character);
	return character;
}

void display_cell(struct buf *out, const char *text, int width, enum cell_style style)
{
	int plain = (int)MIN(plain_length(text, '!'), (size_t)INT16_MAX), needed = plain, columns;

	for (const char *at = text + plain; *at; needed += columns)
		next_in_cell(&at, &columns);
	bool marked = style == CELL_MARKED && needed >= width;
	int room = style == CELL_RIGHT || style == CELL_WHOLE ? needed : width - marked;
	if (style == CELL_RIGHT && needed < width) {
		buf_fill(out, ' ', (size_t)(width - needed));
		width = needed;
	}
	int used = MAX(MIN(plain, room), 0);
	buf_add(out, text, (size_t)used);
	for (text += used; *text;) {
		int32_t character = next_in_cell(&text, &columns);

		if (used + columns > room)
			break;
		utf8_add(out, character);
		used += columns;
	}
	if (marked) {
		buf_char(out, '*');
		used++;
	}
	if (used < width)
		buf_fill(out, ' ', (size_t)(width - used));
}

void display_csv(struct buf *out, const char *text)
{
	if (!*text || (text_only(text, LETTERS DIGITS "._-") && *text != '-')) {
		buf_puts(out, text);
		return;
	}
	struct buf inert = { .arena = out->arena };
	display_escaped(&inert, text);
	buf_puts(out, char_in(text[strspn(text, BLANKS)], "=+-@") ? "\"'" : "\"");
	for (const char *at = buf_text(&inert); *at; at++)
		buf_fill(out, *at, *at == '"' ? 2 : 1);
	buf_char(out, '"');
}
