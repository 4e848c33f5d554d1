#include "libcore/base/units.h"

#include "libcore/base/text.h"

#include <strings.h>

static const char *const size_units[] = { "b", "kb", "mb", "gb", "tb", "pb" };

int64_t add_capped(int64_t a, int64_t b)
{
	int64_t sum;

	return __builtin_add_overflow(a, b, &sum) ? INT64_MAX : sum;
}

int64_t multiply_capped(int64_t a, int64_t b)
{
	int64_t product;

	return __builtin_mul_overflow(a, b, &product) ? INT64_MAX : product;
}

static int64_t scan_capped(const char **text)
{
	int64_t value = 0;

	for (; **text >= '0' && **text <= '9'; ++*text)
		value = add_capped(multiply_capped(value, 10), **text - '0');
	return value;
}

bool scan_digits(const char **text, int64_t *value)
{
	const char *start = *text;

	*value = scan_capped(text);
	return *text != start && *value != INT64_MAX;
}

/* Reads an optional ".DIGITS". */
static double scan_fraction(const char **text)
{
	double digits = 0, scale = 1;

	if (**text != '.' || !char_in((*text)[1], DIGITS))
		return 0;
	for (++*text; char_in(**text, DIGITS); ++*text) {
		if (scale < 1e15) {
			digits = digits * 10 + (**text - '0');
			scale *= 10;
		}
	}
	return digits / scale;
}

static int64_t scaled(int64_t whole, double fraction, int64_t unit)
{
	return add_capped(multiply_capped(whole, unit), (int64_t)(fraction * (double)unit + 0.5));
}

bool parse_integer(const char *what, const char *text, int64_t least, int64_t most, int64_t *value,
		   struct error *err)
{
	const char *digits = text + char_in(*text, "+-");

	if (!text_only(digits, DIGITS))
		return fail(err, ERROR_VALUE, "%s \"%.80s\" is not a whole number", what, text);
	int64_t number = scan_capped(&digits) * (*text == '-' ? -1 : 1);
	if (number < least || number > most)
		return fail(err, ERROR_VALUE,
			    "%s %.80s is out of range; it must be from %" PRId64 " to %" PRId64,
			    what, text, least, most);
	*value = number;
	return true;
}

bool parse_size(const char *what, const char *text, int64_t *bytes, struct error *err)
{
	const char *at = text;
	int64_t whole = scan_capped(&at), unit = 1;
	double fraction = scan_fraction(&at);
	bool has_number = at != text;

	at += strspn(at, BLANKS);
	for (size_t i = 1; i < COUNT_OF(size_units) && unit == 1; i++) {
		if (strncasecmp(at, size_units[i], 1) == 0) {
			unit = INT64_C(1) << 10 * i;
			at += 1 + char_in(at[1], "iI");
		}
	}
	if (char_in(*at, "wW"))
		unit *= 8;
	at += char_in(*at, "bBwW");
	if (!has_number || *at || (fraction > 0 && unit == 1))
		return fail(err, ERROR_VALUE,
			    "%s \"%.80s\" is not a size; write it like 512mb or 1.5gb", what, text);
	*bytes = scaled(whole, fraction, unit);
	if (*bytes > SIZE_LIMIT)
		return fail(err, ERROR_VALUE, "%s %.80s is too large; the limit is 64pb", what,
			    text);
	return true;
}

static bool scan_with_unit(const char *text, int64_t *seconds)
{
	static const char letters[] = "smhd";
	static const int64_t units[] = { 1, 60, 3600, 86400 };
	int64_t whole = scan_capped(&text);
	double fraction = scan_fraction(&text);

	if (!char_in(*text, letters) || text[1])
		return false;
	*seconds = scaled(whole, fraction, units[strchr(letters, *text) - letters]);
	return true;
}

static bool scan_with_colons(const char *text, int64_t *seconds)
{
	static const int64_t units[] = { 1, 60, 3600, 86400 };
	int64_t fields[COUNT_OF(units)];
	size_t count = 0;

	for (fields[count++] = scan_capped(&text); *text == ':' && count < COUNT_OF(units);) {
		text++;
		fields[count++] = scan_capped(&text);
	}
	*seconds = scaled(0, scan_fraction(&text), 1);
	for (size_t i = 0; i < count; i++)
		*seconds = add_capped(*seconds, multiply_capped(fields[i], units[count - 1 - i]));
	return !*text;
}

bool parse_duration(const char *what, const char *text, int64_t *seconds, struct error *err)
{
	if (!strpbrk(text, DIGITS) ||
	    !(scan_with_unit(text, seconds) || scan_with_colons(text, seconds)))
		return fail(err, ERROR_VALUE,
			    "%s \"%.80s\" is not a duration; write it like 01:30:00 (HH:MM:SS)",
			    what, text);
	if (*seconds > DURATION_LIMIT)
		return fail(err, ERROR_VALUE, "%s %.80s is too long; the limit is 100 years", what,
			    text);
	return true;
}

bool parse_real(const char *what, const char *text, double *value, struct error *err)
{
	char *end;

	*value = strtod(text, &end);
	return (text_only(text, DIGITS "+-.eE") && !*end && *value >= -1e12 && *value <= 1e12) ||
	       fail(err, ERROR_VALUE, "%s \"%.80s\" must be a number, like 2.5, of at most 1e12",
		    what, text);
}

bool parse_yes_no(const char *what, const char *text, bool *value, struct error *err)
{
	static const char *const words[] = { "n", "y", "no", "yes", "false", "true", "off", "on" };

	for (size_t i = 0; i < COUNT_OF(words); i++) {
		if (strcasecmp(text, words[i]) == 0) {
			*value = i % 2;
			return true;
		}
	}
	return fail(err, ERROR_VALUE, "%s \"%.80s\" is neither yes nor no", what, text);
}

const char *format_integer(struct arena *arena, int64_t value)
{
	char digits[sizeof "-9223372036854775808"], *end = digits + sizeof digits, *at = end;
	uint64_t rest = value < 0 ? -(uint64_t)value : (uint64_t)value;

	/* Not by printf, as a listing asks this for every job. */
	do
		*--at = (char)('0' + rest % 10);
	while (rest /= 10);
	if (value < 0)
		*--at = '-';
	return arena_text(arena, at, (size_t)(end - at));
}

const char *format_size(struct arena *arena, int64_t bytes)
{
	size_t unit = 0;

	for (; bytes && bytes % 1024 == 0 && unit + 1 < COUNT_OF(size_units); unit++)
		bytes /= 1024;
	return arena_printf(arena, "%" PRId64 "%s", bytes, size_units[unit]);
}

const char *format_size_roughly(struct arena *arena, int64_t bytes)
{
	double amount = (double)bytes;
	size_t unit = 0;

	for (; amount >= 1024 && unit + 1 < COUNT_OF(size_units); unit++)
		amount /= 1024;
	return arena_printf(arena, "%.*g%s", amount < 1000 ? 3 : 4, amount, size_units[unit]);
}

const char *format_kilobytes(struct arena *arena, int64_t bytes)
{
	return arena_printf(arena, "%" PRId64 "kb", bytes / KIB + (bytes % KIB != 0));
}

const char *format_duration(struct arena *arena, int64_t seconds)
{
	return arena_printf(arena, "%02" PRId64 ":%02d:%02d", seconds / 3600,
			    (int)(seconds / 60 % 60), (int)(seconds % 60));
}

const char *format_time(struct arena *arena, const char *layout, int64_t when)
{
	time_t moment = (time_t)when;
	struct tm local;
	char text[64];

	if (!localtime_r(&moment, &local))
		return format_integer(arena, when);
	return arena_text(arena, text, strftime(text, sizeof text, layout, &local));
}
