#include "libcore/gaussian/check.h"

#include "libcore/base/text.h"

static bool is_in_title(const struct step *step, const struct line *line)
{
	list_each (molecule, &step->molecules)
		if (line >= molecule->title.first && line < molecule->title.end)
			return true;
	return false;
}

static void check_lines(const struct surroundings *around, const struct step *step,
			struct findings *findings)
{
	bool told = false;

	span_each (line, step->all) {
		if (line->kind == LINE_UNREAD && is_in_title(step, line))
			findings_add(findings, LEVEL_WARNING, line->place,
				     "Gaussian takes a title that starts with @ for a file to "
				     "include, and there is no such file");
		else if (line->kind == LINE_UNREAD)
			source_report_unread(around, line, findings);
		if (!line->is_typographic || told || *line->code == '%' || is_in_title(step, line))
			continue;
		findings_add(findings, LEVEL_WARNING, line->place,
			     "this line has a non-ASCII blank, dash or quote, as from a web page "
			     "or a word processor, which Gaussian may not read; retype it, and any "
			     "like it below");
		told = true;
	}
}

static void check_head(const struct deck *deck, const struct step *step, struct findings *findings)
{
	const struct line *first = span_first_text(step->all);

	if (step_has_route(step) && step->stray && *step->stray->code != '$')
		findings_add(findings, LEVEL_WARNING, step->stray->place,
			     "this line is before the route, and is not Link 0; start it with %% "
			     "or !, or remove it");
	if (step_has_route(step) || step->has_unread)
		return;
	if (first || deck->steps.n == 1)
		findings_add(findings, LEVEL_ERROR,
			     step->stray ? step->stray->place :
			     first	 ? first->place :
					   WHOLE_INPUT,
			     "there is no route: after the %% lines comes one that starts with #, "
			     "like: #P B3LYP/6-31G(d) Opt");
	else if (step > deck->steps.at)
		findings_add(findings, LEVEL_WARNING, step->all.first[-1].place,
			     "no step follows this --Link1--, so Gaussian may end with an error; "
			     "remove it");
}

/* A basis has a line of stars after each group of atoms, whose first line ends in 0. */
static bool may_hold_basis(struct span span)
{
	span_each (line, span) {
		size_t length = strlen(line->code);

		if (line->kind == LINE_UNREAD || text_after(line->code, "**") ||
		    text_after(line->code, "++") ||
		    (length > 2 && line->code[length - 1] == '0' &&
		     char_in(line->code[length - 2], BLANKS ",")))
			return true;
	}
	return false;
}

static bool needs_basis(const struct route *route)
{
	list_each (keyword, &route->keywords)
		if (keyword_is_gen(keyword))
			return !route_mentions(route, ROUTE_OLD_BASIS);
	return false;
}

static void check_rest(const struct step *step, struct findings *findings)
{
	const struct line *first = span_first_text(step->rest);
	struct span rest = step->rest;

	if (step->geometry != GEOMETRY_UNKNOWN && !step->has_unread && needs_basis(&step->route) &&
	    !may_hold_basis(rest)) {
		if (may_hold_basis((struct span){ step->route_lines.end, rest.first }) &&
		    step->molecules.n && step->molecules.at->atoms.n &&
		    strstr(step->molecules.at->atoms.at[step->molecules.at->atoms.n - 1].line->code,
			   "**"))
			findings_add(findings, LEVEL_ERROR, step->route_lines.first->place,
				     "the basis for Gen runs on from the atoms; put a blank line "
				     "between them");
		else
			findings_add(findings, LEVEL_ERROR, step->route_lines.first->place,
				     "the route has Gen, but no basis follows the molecule; add "
				     "one after a blank line, or name a basis such as 6-31G(d)");
	}
	if (step->geometry != GEOMETRY_UNKNOWN && !step->has_unread && !first &&
	    route_find(&step->route, "out|put", "wfn wfx"))
		findings_add(findings, LEVEL_WARNING, step->route_lines.first->place,
			     "Output=WFN and WFX read a file name from the end of the step, and "
			     "there is none; add one, or Gaussian fails when its work is done");
	if (step->geometry != GEOMETRY_ALL_CHECK || !first)
		return;
	span_take_section(&rest);
	const struct line *second = span_first_text(rest);
	if (second && !char_in(*first->code, DIGITS) &&
	    molecule_numbers(findings->arena, second->code).n >= 2)
		findings_add(findings, LEVEL_WARNING, first->place,
			     "with Geom=AllCheck the title, charge and atoms come from the "
			     "checkpoint, and these are not read; remove them, or use Geom=Check "
			     "for another charge");
}

void check_deck(const struct surroundings *around, const struct deck *deck,
		struct findings *findings)
{
	bool has_work = deck->steps.n == 1;

	list_each (step, &deck->steps) {
		has_work |= span_first_text(step->all) != NULL;
		check_head(deck, step, findings);
		check_lines(around, step, findings);
		if (!step_has_route(step))
			continue;
		check_route(step, findings);
		if (step->route.is_unbalanced)
			continue;
		check_molecules(step, findings);
		check_rest(step, findings);
	}
	if (!has_work)
		findings_add(findings, LEVEL_ERROR, WHOLE_INPUT,
			     "there is no route in any step; one starts with #");
}
