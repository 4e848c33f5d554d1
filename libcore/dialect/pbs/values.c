#include "libcore/dialect/pbs/values.h"

#include "libcore/base/process.h"
#include "libcore/base/text.h"
#include "libcore/base/units.h"
#include "libcore/model/notices.h"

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
			list_add(arena, variables,
				 arena_printf(arena, "%s=%s", name, buf_text(&value)));
		} else if ((inherited = variable_get(environment, name))) {
			list_add(arena, variables, arena_printf(arena, "%s=%s", name, inherited));
		} else {
			notice_add(arena, notices, "-v names %.80s, which is not set", name);
		}
	}
	return true;
}

/* TORQUE's names for arrays end in "array", and count tasks: all of them, unless the id says. */
static bool parse_kind(struct arena *arena, const char *name, struct wanted_dependency *dependency)
{
	size_t length = strlen(name);

	if (length > strlen("array") && text_is(name + length - strlen("array"), "array")) {
		name = arena_text(arena, name, length - strlen("array"));
		dependency->count = TASK_LIMIT;
	}
	name = text_is(name, "afterstart")  ? "after" :
	       text_is(name, "beforestart") ? "before" :
					      name;
	for (dependency->kind = 0; dependency->kind < DEPENDENCY_KIND_COUNT; dependency->kind++)
		if (text_is(name, dependency_names[dependency->kind]))
			return true;
	return false;
}

/* 42[][5].head is five tasks of 42[].head. */
static void take_count(struct arena *arena, struct wanted_dependency *dependency)
{
	const char *brackets = strstr(dependency->job, "[]["), *at = brackets ? brackets + 3 : "";
	int64_t count;

	if (!dependency->count || !scan_digits(&at, &count) || *at != ']' || !count)
		return;
	dependency->count = count;
	dependency->job = arena_printf(arena, "%.*s%s", (int)(brackets + 2 - dependency->job),
				       dependency->job, at + 1);
}

bool pbs_parse_dependency(struct arena *arena, const char *text,
			  struct wanted_dependency_list *dependencies, struct error *err)
{
	struct text_list parts = text_split(arena, text, ':');
	struct wanted_dependency kind = { 0 };

	if (!parts.n)
		return out_of_memory(err);
	if (!parse_kind(arena, parts.at[0], &kind))
		return fail(err, ERROR_VALUE,
			    "the dependency \"%.80s\" is none of after, afterok, afternotok and "
			    "afterany, their twins with before or array, aftertask, on and runone",
			    parts.at[0]);
	if (kind.kind == ON_COUNT) {
		if (!parse_integer("the count of depend=on", parts.n == 2 ? parts.at[1] : "", 1,
				   DEPENDENCY_LIMIT, &kind.count, err))
			return false;
		list_add(arena, dependencies, kind);
		return true;
	}
	size_t before = dependencies->n;
	for (size_t i = 1; i < parts.n; i++) {
		struct wanted_dependency dependency = kind;

		dependency.job = parts.at[i];
		take_count(arena, &dependency);
		if (*dependency.job)
			list_add(arena, dependencies, dependency);
	}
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

const char *pbs_without_host(struct arena *arena, const char *path)
{
	size_t length = strspn(path, LETTERS DIGITS "._-$");

	if (!length || path[length] != ':')
		return path;
	const char *host = arena_text(arena, path, length),
		   *rest = text_after(process_host(arena), host);
	bool is_this_host = text_is(host, "localhost") || (rest && (!*rest || *rest == '.'));
	return is_this_host || path[length + 1] == '/' ? path + length + 1 : path;
}
