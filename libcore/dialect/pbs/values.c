#include "libcore/dialect/pbs/values.h"

#include "libcore/base/text.h"
#include "libcore/base/units.h"

static int two_digits(const char *at)
{
	return (at[0] - '0') * 10 + at[1] - '0';
}

/* False if there is no such day. */
static bool to_date(struct tm wanted, int64_t *date)
{
	struct tm found = wanted;

	found.tm_isdst = -1;
	*date = mktime(&found);
	return *date != -1 && found.tm_mday == wanted.tm_mday && found.tm_mon == wanted.tm_mon;
}

static void advance(struct tm *date, size_t digits)
{
	if (digits == 4 && ++date->tm_mday > 31)
		date->tm_mday = 1;
	if ((digits == 6 || (digits == 4 && date->tm_mday == 1)) && ++date->tm_mon > 11)
		date->tm_mon = 0;
	if (digits == 8 || (date->tm_mon == 0 && (digits == 6 || date->tm_mday == 1)))
		date->tm_year++;
}

bool pbs_parse_date(const char *text, int64_t now, int64_t *date, struct error *err)
{
	size_t digits = strspn(text, DIGITS);
	const char *end = text + digits;
	time_t today = (time_t)now;
	struct tm wanted;

	if (digits < 4 || digits > 12 || digits % 2 || !localtime_r(&today, &wanted) ||
	    (*end && !(*end == '.' && strlen(end) == 3 && text_only(end + 1, DIGITS))))
		return fail(err, ERROR_VALUE,
			    "\"%.80s\" is not of the form [[[[CC]YY]MM]DD]hhmm[.SS]", text);
	wanted.tm_sec = *end ? two_digits(end + 1) : 0;
	wanted.tm_min = two_digits(end - 2);
	wanted.tm_hour = two_digits(end - 4);
	if (digits >= 6)
		wanted.tm_mday = two_digits(end - 6);
	if (digits >= 8)
		wanted.tm_mon = two_digits(end - 8) - 1;
	if (digits >= 10)
		wanted.tm_year =
			(digits == 12 ? two_digits(text) : 20) * 100 + two_digits(end - 10) - 1900;

	/* Eight tries reach the next 29 February. */
	for (int tries = 0;
	     tries <= 8 && wanted.tm_hour < 24 && wanted.tm_min < 60 && wanted.tm_sec < 60;
	     tries++) {
		bool exists = to_date(wanted, date);

		if (exists && (digits >= 10 || *date >= now)) {
			*date = MAX(*date, 0);
			return true;
		}
		if (digits >= 10)
			break;
		advance(&wanted, digits);
	}
	return fail(err, ERROR_VALUE, "there is no such time as %s", text);
}

/* A quote protects only if it encloses the whole value; any other is part of the text. */
static const char *closing_quote(const char *value)
{
	for (const char *at = value + 1; char_in(*value, "'\"") && (at = strchr(at, *value)); at++)
		if (!at[1] || at[1] == ',')
			return at;
	return NULL;
}

static const char *scan_value(const char *at, struct buf *value)
{
	const char *end = closing_quote(at);

	if (end) {
		buf_add(value, at + 1, (size_t)(end - at - 1));
		return end + 1;
	}
	for (; *at && *at != ','; at++) {
		at += *at == '\\' && at[1] == ',';
		buf_char(value, *at);
	}
	return at;
}

bool pbs_parse_variables(struct arena *arena, const char *text, const struct text_list *environment,
			 struct text_list *variables, struct text_list *notices, struct error *err)
{
	for (const char *at = text + strspn(text, BLANKS ","); *at; at += strspn(at, BLANKS ",")) {
		size_t length = strcspn(at, "=,");
		const char *name = arena_text(arena, at, length), *inherited = NULL;
		struct buf value = { .arena = arena };

		if (!length || strpbrk(name, BLANKS "\n'\""))
			return fail(err, ERROR_VALUE,
				    "\"%.80s\" is not the name of a variable; put quotes round a "
				    "value that holds a comma",
				    name);
		if (variables->n >= WORD_LIMIT)
			return fail(err, ERROR_VALUE,
				    "there are more than the limit of %d variables", WORD_LIMIT);
		at += length;
		if (*at == '=') {
			at = scan_value(at + 1, &value);
			variable_set(arena, variables, name, buf_text(&value));
		} else if ((inherited = variable_get(environment, name))) {
			variable_set(arena, variables, name, inherited);
		} else if (notices->n < NOTICE_LIMIT) {
			list_add(arena, notices,
				 arena_printf(arena, "-v names %.80s, which is not set", name));
		}
	}
	return true;
}

bool pbs_parse_dependency(struct arena *arena, const char *text,
			  struct wanted_dependency_list *dependencies, struct error *err)
{
	struct text_list parts = text_split(arena, text, ':');
	enum dependency_kind kind = 0;

	if (!parts.n)
		return out_of_memory(err);
	while (kind < DEPENDENCY_KIND_COUNT && !text_is(parts.at[0], dependency_names[kind]))
		kind++;
	if (kind == DEPENDENCY_KIND_COUNT)
		return fail(err, ERROR_VALUE,
			    "the dependency \"%.80s\" is none of after, afterok, afternotok and "
			    "afterany",
			    parts.at[0]);
	size_t before = dependencies->n;
	for (size_t i = 1; i < parts.n; i++)
		if (*parts.at[i])
			list_add(arena, dependencies,
				 (struct wanted_dependency){ kind, parts.at[i] });
	return dependencies->n > before ||
	       fail(err, ERROR_VALUE, "the dependency %s names no job; write it like afterok:41",
		    parts.at[0]);
}

bool pbs_parse_array(struct arena *arena, const char *text, struct submission *submission,
		     struct error *err)
{
	size_t length = strcspn(text, "%");

	if (!indices_parse(arena, arena_text(arena, text, length), &submission->tasks, err))
		return false;
	if (!text[length])
		return true;
	submission->given |= GIVEN_TASK_LIMIT;
	return parse_integer("the limit on running tasks", text + length + 1, 1, INDEX_LIMIT,
			     &submission->task_limit, err);
}
