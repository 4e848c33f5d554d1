#include "libcore/base/textfile.h"

#include "libcore/base/display.h"
#include "libcore/base/text.h"

#define DOS_END_OF_FILE '\x1a'

static int32_t utf16_unit(const char *at, bool big_endian)
{
	return (unsigned char)at[!big_endian] << 8 | (unsigned char)at[big_endian];
}

static struct bytes from_utf16(struct arena *arena, struct bytes file, bool big_endian)
{
	struct buf text = { .arena = arena };

	for (size_t i = 0; i + 1 < file.size; i += 2) {
		int32_t character = utf16_unit(file.data + i, big_endian);

		if ((character & 0xfc00) == 0xd800 && i + 3 < file.size) {
			i += 2;
			character = 0x10000 + ((character & 0x3ff) << 10) +
				    (utf16_unit(file.data + i, big_endian) & 0x3ff);
		}
		utf8_add(&text, character);
	}
	return buf_bytes(&text);
}

static struct bytes with_unix_line_ends(struct arena *arena, struct bytes file)
{
	struct buf text = { .arena = arena };
	bool has_line_feeds = memchr(file.data, '\n', file.size);

	for (const char *at = file.data; *at;) {
		size_t plain = strcspn(at, "\r"), returns = strspn(at + plain, "\r");

		buf_add(&text, at, plain);
		at += plain + returns;
		if (!has_line_feeds)
			buf_fill(&text, '\n', returns);
		else if (*at && *at != '\n')
			buf_fill(&text, '\r', returns); /* inside a line it was meant */
	}
	return buf_bytes(&text);
}

struct bytes textfile_normalise(struct arena *arena, struct bytes file)
{
	struct bytes text = file;

	if (text_after(file.data, "\xff\xfe") || text_after(file.data, "\xfe\xff"))
		text = from_utf16(arena, file, file.data[0] == '\xfe');
	if (memchr(text.data, '\0', text.size))
		return file;
	while (text_after(text.data, BYTE_ORDER_MARK)) {
		text.data += strlen(BYTE_ORDER_MARK);
		text.size -= strlen(BYTE_ORDER_MARK);
	}
	if (text.size && text.data[text.size - 1] == DOS_END_OF_FILE) {
		text.data = arena_text(arena, text.data, text.size - 1);
		text.size = strlen(text.data);
	}
	return strchr(text.data, '\r') ? with_unix_line_ends(arena, text) : text;
}

size_t textfile_lookalike(const char *text, char *plain)
{
	static const struct {
		const char *fancy;
		char plain;
	} lookalikes[] = {
		{ u8"\u2010", '-' },  { u8"\u2011", '-' },  { u8"\u2012", '-' },
		{ u8"\u2013", '-' },  { u8"\u2014", '-' },  { u8"\u2212", '-' },
		{ "\x96", '-' },      { "\x97", '-' },	    { u8"\u00a0", ' ' },
		{ u8"\u2002", ' ' },  { u8"\u2003", ' ' },  { u8"\u2009", ' ' },
		{ u8"\u202f", ' ' },  { u8"\u3000", ' ' },  { "\xa0", ' ' },
		{ u8"\u2018", '\'' }, { u8"\u2019", '\'' }, { "\x91", '\'' },
		{ "\x92", '\'' },     { u8"\u201c", '"' },  { u8"\u201d", '"' },
		{ "\x93", '"' },      { "\x94", '"' },
	};

	for (size_t i = 0; *text & 0x80 && i < COUNT_OF(lookalikes); i++) {
		if (text_after(text, lookalikes[i].fancy)) {
			*plain = lookalikes[i].plain;
			return strlen(lookalikes[i].fancy);
		}
	}
	return 0;
}

size_t textfile_character_size(const char *text)
{
	const char *next = text;

	utf8_next(&next);
	return (size_t)(next - text);
}
