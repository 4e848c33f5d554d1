#include "libcore/gaussian/findings.h"

#include "libcore/base/text.h"
#include "libcore/base/units.h"

const char *const level_names[LEVEL_COUNT] = { "fixed", "warning", "error" };

static bool comes_before(const struct remark *a, const struct remark *b)
{
	if (a->level != b->level)
		return a->level < b->level;
	return text_is(a->place.file, b->place.file) && a->place.line < b->place.line;
}

void findings_add(struct findings *findings, enum level level, struct place place,
		  const char *format, ...)
{
	va_list arguments;

	if (findings->counts[level]++ >= FINDING_LIMIT)
		return;
	va_start(arguments, format);
	const struct remark added = { level,
				      { text_or(place.file, findings->input), place.line },
				      arena_vprintf(findings->arena, format, arguments) };
	va_end(arguments);
	if (!list_reserve(findings->arena, &findings->list, 1))
		return;
	size_t at = findings->list.n++;
	for (; at && comes_before(&added, &findings->list.at[at - 1]); at--)
		findings->list.at[at] = findings->list.at[at - 1];
	findings->list.at[at] = added;
}

void findings_add_failure(struct findings *findings, const struct error *failure)
{
	const char *colon = strrchr(failure->where, ':'), *digits = colon ? colon + 1 : "";
	struct place place = WHOLE_INPUT;
	int64_t line;

	if (colon && scan_digits(&digits, &line))
		place = (struct place){ arena_text(findings->arena, failure->where,
						   (size_t)(colon - failure->where)),
					(int)line };
	findings_add(findings, LEVEL_ERROR, place, "%s", failure->text);
}

struct text_list findings_lines(const struct findings *findings)
{
	struct arena *arena = findings->arena;
	struct text_list lines = { 0 };

	list_each (finding, &findings->list) {
		const struct place *place = &finding->place;

		list_add(arena, &lines,
			 arena_printf(arena, "%s%s: %s: %s", place->file,
				      place->line ? arena_printf(arena, ":%d", place->line) : "",
				      level_names[finding->level], finding->text));
	}
	for (enum level level = 0; level < LEVEL_COUNT; level++)
		if (findings->counts[level] > FINDING_LIMIT)
			list_add(arena, &lines,
				 arena_printf(arena, "%s: %s: and %" PRId64 " more",
					      findings->input, level_names[level],
					      findings->counts[level] - FINDING_LIMIT));
	return lines;
}
