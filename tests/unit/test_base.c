#include "libcore/base/display.h"
#include "libcore/base/hostrange.h"
#include "libcore/base/json.h"
#include "libcore/base/textfile.h"
#include "libcore/base/units.h"
#include "tests/unit/check.h"

#define REFUSED (-1)

struct reading {
	const char *text;
	int64_t value;
};

static void sizes(void)
{
	static const struct reading rows[] = {
		{ "0", 0 },
		{ "100", 100 },
		{ "1k", KIB },
		{ "4G", 4 * GIB },
		{ "8GB", 8 * GIB },
		{ "2GiB", 2 * GIB },
		{ "1.5gb", 1536 * MIB },
		{ ".5mb", 512 * KIB },
		{ "1kw", 8 * KIB },
		{ "3w", 24 },
		{ "64pb", SIZE_LIMIT },
		{ "65pb", REFUSED },
		{ "99999999999999999999", REFUSED },
		{ "17179869184gb", REFUSED },
		{ "", REFUSED },
		{ "gb", REFUSED },
		{ "-1gb", REFUSED },
		{ "1,5gb", REFUSED },
		{ "1.5", REFUSED },
		{ "1e3", REFUSED },
		{ "4gbb", REFUSED },
	};

	for (size_t i = 0; i < COUNT_OF(rows); i++) {
		int64_t bytes;

		CHECK_INT(parse_size("mem", rows[i].text, &bytes, err) ? bytes : REFUSED,
			  rows[i].value);
	}
	CHECK_TEXT(format_size(arena, 1536 * MIB), "1536mb");
	CHECK_TEXT(format_size_roughly(arena, 1536 * MIB), "1.5gb");
	CHECK_TEXT(format_size_roughly(arena, 1000 * MIB), "1000mb");
	CHECK_TEXT(format_kilobytes(arena, 1025), "2kb");
}

static void durations(void)
{
	static const struct reading rows[] = {
		{ "90", 90 },
		{ "1:30", 90 },
		{ "00:01:30", 90 },
		{ "00:60:00", 3600 },
		{ "1::", 3600 },
		{ "02:00:00:00", 172800 },
		{ "1:00:00.6", 3601 },
		{ "24h", 86400 },
		{ "1.5d", 129600 },
		{ "soon", REFUSED },
		{ "", REFUSED },
		{ "::", REFUSED },
		{ "-5", REFUSED },
		{ "1:2:3:4:5", REFUSED },
		{ "99999999999999999999:00", REFUSED },
		{ "2562047788015216:00:00", REFUSED },
	};

	for (size_t i = 0; i < COUNT_OF(rows); i++) {
		int64_t seconds;

		CHECK_INT(parse_duration("walltime", rows[i].text, &seconds, err) ? seconds :
										    REFUSED,
			  rows[i].value);
	}
	CHECK_TEXT(format_duration(arena, 604861), "168:01:01");
}

static const char *expanded(const char *range)
{
	struct text_list names = { 0 };

	return hostrange_expand(arena, range, &names, err) ? text_join(arena, &names, " ") :
							     "refused";
}

static void host_ranges(void)
{
	static const char *const bad[] = {
		"cn[3-1]", "cn[1-",	     "cn[]",	       "cn]", "a b", "-oX",
		"",	   "n[0-999999999]", "n[1-999][1-999]"
	};

	CHECK_TEXT(expanded("cn[08-11]"), "cn08 cn09 cn10 cn11");
	CHECK_TEXT(expanded("g[1,9-10]-ib"), "g1-ib g9-ib g10-ib");
	CHECK_TEXT(expanded("r[1-2]n[1-2]"), "r1n1 r1n2 r2n1 r2n2");
	for (size_t i = 0; i < COUNT_OF(bad); i++)
		CHECK_TEXT(expanded(bad[i]), "refused");
}

static const char *cell(const char *text, int width, enum cell_style style)
{
	struct buf out = { .arena = arena };

	display_cell(&out, text, width, style);
	return buf_text(&out);
}

static void cells(void)
{
	CHECK_TEXT(cell("a b\n\x1b\xff", 8, CELL_LEFT), "a_b???  ");
	CHECK_TEXT(cell("abcd", 4, CELL_MARKED), "abc*");
	CHECK_TEXT(cell("abcdef", 4, CELL_WHOLE), "abcdef");
	CHECK_TEXT(cell("ab", 4, CELL_RIGHT), "  ab");
	CHECK_TEXT(cell(u8"\u6c34\u6c34\u6c34", 5, CELL_LEFT), u8"\u6c34\u6c34 ");
}

static void any_bytes_are_shown_safely(void)
{
	for (int round = 0; round < 2000; round++) {
		struct buf shown = { .arena = arena };
		char text[12] = "";

		for (size_t i = 0; i + 1 < sizeof text; i++)
			text[i] = (char)(1 + random_below(255));
		display_escaped(&shown, text);
		display_cell(&shown, text, 8, CELL_MARKED);
		json_text(&(struct json){ .out = &shown }, NULL, text);
		for (const char *at = buf_text(&shown); *at;)
			CHECK(character_is_inert(utf8_next(&at)));
	}
}

#define NORMALISED(literal) \
	textfile_normalise(arena, (struct bytes){ literal, sizeof(literal) - 1 })

static void saved_text(void)
{
	CHECK_TEXT(NORMALISED("\xef\xbb\xbfx\r\ny\r\n\x1a").data, "x\ny\n");
	CHECK_TEXT(NORMALISED("x\r\ry\r").data, "x\n\ny\n");
	CHECK_TEXT(NORMALISED("x\ry\n").data, "x\ry\n");
	CHECK_TEXT(NORMALISED("\xff\xfex\0\r\0\n\0\x3d\xd8\x00\xde").data, u8"x\n\U0001f600");
	CHECK_TEXT(NORMALISED("\xfe\xff\0x").data, "x");
	CHECK_INT(NORMALISED("x\r\n\0\r\n").size, 6);
}

static void long_errors(void)
{
	struct buf path = { .arena = arena };

	for (int i = 0; i < 3000; i++)
		buf_puts(&path, u8"\u20ac");
	for (int shift = 0; shift < 3; shift++) {
		error_set(err, ERROR_VALUE, "%*sthe folder %s is missing; make it%*s", shift, "",
			  buf_text(&path), shift, "");
		CHECK(strstr(err->text, u8"the folder \u20ac") &&
		      strstr(err->text, u8"\u20ac...\u20ac"));
		CHECK(strstr(err->text, u8"\u20ac is missing; make it") != NULL);
	}
}

static void word_distances(void)
{
	CHECK_INT(text_distance("waltime", "walltime"), 1);
	CHECK_INT(text_distance("NCPSU", "ncpus"), 1);
	CHECK_INT(text_distance("jobfs", "host"), 4);
}

static void integers(void)
{
	const int64_t values[] = { 0, 7, -1, 10, -990, INT64_MAX, INT64_MIN };

	for (size_t i = 0; i < COUNT_OF(values); i++)
		CHECK_TEXT(format_integer(arena, values[i]),
			   arena_printf(arena, "%" PRId64, values[i]));
}

/* From a few bytes to more than a huge page, in memory that earlier rounds have written to. */
static void zeroed_room(void)
{
	struct arena own = { 0 };

	for (int round = 0; round < 4; round++, round == 3 ? arena_free(&own) : arena_reuse(&own)) {
		for (size_t size = 3; size < (size_t)(4 * MIB); size *= 3) {
			char *unset = arena_alloc_unset(&own, size / (size_t)(round + 1));
			char *room = arena_alloc(&own, size, 1);

			CHECK(unset && room && !*room && memcmp(room, room + 1, size - 1) == 0);
			if (!unset || !room)
				continue;
			memset(unset, 'x', size / (size_t)(round + 1));
			memset(room, 'x', size);
		}
	}
	CHECK(!own.exhausted && !arena_alloc(&own, SIZE_MAX / 2, 3) && own.exhausted);
	arena_free(&own);
}

const struct test tests[] = {
	{ "sizes", sizes },
	{ "durations", durations },
	{ "integers", integers },
	{ "an arena gives zeroed room, also when it is used again", zeroed_room },
	{ "host ranges", host_ranges },
	{ "cells of a table", cells },
	{ "any bytes are shown safely", any_bytes_are_shown_safely },
	{ "text as editors save it", saved_text },
	{ "a long error keeps its cause and its cure", long_errors },
	{ "distances between words", word_distances },
	{ 0 },
};
