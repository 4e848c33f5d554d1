#include "libcore/gaussian/copy.h"

#include "libcore/base/buf.h"
#include "libcore/base/text.h"

/* One for each line, and one for the end. */
struct edit {
	const char *before;	 /* whole lines; or NULL */
	const char *replacement; /* as in struct link0 */
};

static void insert(struct arena *arena, struct edit *edit, const char *line)
{
	edit->before = arena_printf(arena, "%s%s\n", text_or(edit->before, ""), line);
}

/* %NoSave deletes the files that are named above it: so ours comes first, and our %Chk last. */
static void edit_link0(struct arena *arena, const struct step *step, const struct line *lines,
		       struct edit *edits, struct findings *findings)
{
	const struct line *route = step->route_lines.first, *first = route, *end = route;

	list_each (link0, &step->link0) {
		if (!link0->line)
			continue;
		edits[link0->line - lines].replacement = link0->replacement;
		if (!link0->replacement && link0->line->is_typographic) {
			edits[link0->line - lines].replacement = link0->line->code;
			findings_add(findings, LEVEL_FIXED, link0->line->place,
				     "non-ASCII blanks, dashes or quotes are now plain");
		}
		first = MIN(first, link0->line);
		end = link0->line < route ? link0->line + 1 : end;
	}
	list_each (link0, &step->link0)
		if (!link0->line && link0->kind == LINK0_RWF)
			insert(arena, &edits[first - lines],
			       arena_printf(arena, "%s\n%%NoSave", link0->replacement));
	list_each (link0, &step->link0)
		if (!link0->line && link0->kind != LINK0_RWF)
			insert(arena, &edits[end - lines], link0->replacement);
}

/* A section that a keyword calls for may be empty, and then needs a blank line of its own. */
static int blanks_wanted(const struct step *step)
{
	const struct route *route = &step->route;
	int empty = (route_find(route, ROUTE_OPT " " ROUTE_GEOM, OPTION_MODIFY) != NULL) +
		    (route_find(route, ROUTE_GEOM, OPTION_CONNECTIVITY) != NULL) +
		    (route_find(route, "scrf", "read") != NULL);

	for (struct span rest = step->rest; empty && rest.first < rest.end;)
		empty -= span_first_text(span_take_section(&rest)) != NULL;
	return step->geometry == GEOMETRY_UNKNOWN ? 1 : 1 + empty;
}

static void close_step(struct arena *arena, const struct step *step, struct edit *at_end,
		       struct findings *findings)
{
	const struct line *line = step->all.end;
	int missing = blanks_wanted(step);

	while (--line > step->route_lines.first && line->kind != LINE_TEXT &&
	       line->kind != LINE_UNREAD)
		missing -= line->kind == LINE_BLANK;
	if (missing > 0)
		findings_add(findings, LEVEL_FIXED, step->all.end[-1].place,
			     "added the blank line that must close the step");
	while (missing-- > 0)
		insert(arena, at_end, "");
}

static void write_line(struct buf *out, const struct line *line, const struct edit *edit,
		       bool is_inlined)
{
	buf_puts(out, text_or(edit->before, ""));
	if ((edit->replacement && !*edit->replacement) ||
	    (is_inlined && line->kind == LINE_INCLUDE))
		return;
	buf_puts(out, edit->replacement ? edit->replacement : line->text);
	buf_char(out, '\n');
}

const char *copy_write(struct arena *arena, const struct deck *deck, struct findings *findings)
{
	const struct line *lines = deck->source.lines.at;
	const size_t count = deck->source.lines.n;
	struct edit *edits = arena_alloc(arena, count + 1, sizeof *edits);
	struct buf out = { .arena = arena };

	if (!edits)
		return "";
	list_each (step, &deck->steps) {
		if (step_has_route(step)) {
			edit_link0(arena, step, lines, edits, findings);
			close_step(arena, step, &edits[step->all.end - lines], findings);
		}
	}
	for (size_t first = 0, end; first < count; first = end) {
		bool is_edited = false;

		for (end = first + 1; end < count && lines[end].depth; end++)
			is_edited |= edits[end].before || edits[end].replacement;
		if (is_edited && !lines[first].must_inline)
			findings_add(
				findings, LEVEL_FIXED, lines[first].place,
				"the copy has this file's lines in it, as they needed changes");
		bool is_inlined = is_edited || lines[first].must_inline;
		for (size_t i = first; i < (is_inlined ? end : first + 1); i++)
			write_line(&out, &lines[i], &edits[i], is_inlined);
	}
	buf_puts(&out, text_or(edits[count].before, ""));
	return buf_text(&out);
}
