#include "libcore/gaussian/deck.h"

#include "libcore/base/buf.h"
#include "libcore/base/text.h"

#include <strings.h>

#define INPUT_STEP_LIMIT 10000
#define ROUTE_LIMIT ((size_t)MIB) /* of all steps together */

bool step_has_route(const struct step *step)
{
	return step->route_lines.first < step->route_lines.end;
}

struct link0 *step_link0(const struct step *step, enum link0_kind kind)
{
	struct link0 *found = NULL;

	list_each (link0, &step->link0)
		if (link0->kind == kind && *link0->value)
			found = link0;
	return found;
}

const char *step_file(struct arena *arena, const struct step *step, enum link0_kind kind)
{
	const struct link0 *link0 = step_link0(step, kind);

	return link0 ? link0_file(arena, link0) : NULL;
}

bool step_reads_own_checkpoint(const struct step *step)
{
	return route_checkpoint_reader(&step->route) && !step_link0(step, LINK0_OLD_CHECKPOINT) &&
	       !step_link0(step, LINK0_OLD_DATA);
}

const struct line *span_first_text(struct span span)
{
	span_each (line, span)
		if (line->kind == LINE_TEXT || line->kind == LINE_UNREAD)
			return line;
	return NULL;
}

struct span span_take_section(struct span *span)
{
	struct span section = { span->first, span->first };

	while (section.end < span->end && section.end->kind != LINE_BLANK)
		section.end++;
	span->first = section.end + (section.end < span->end);
	return section;
}

static enum geometry geometry_of(const struct route *route)
{
	static const char plain[] =
		OPTION_CHECK " " OPTION_MODIFY " " OPTION_CONNECTIVITY
			     " crowd nocrowd printinput|orient dist|ance nodist|ance "
			     "angle noangle dihed|ral nodihed|ral gic nogic addgic notest huge";

	if (route_find(route, ROUTE_GEOM, OPTION_ALL_CHECK))
		return GEOMETRY_ALL_CHECK;
	if (route_is_restart(route) || route_find(route, "nonstd extraoverlays rearch|ive", NULL))
		return GEOMETRY_UNKNOWN;
	list_each (keyword, &route->keywords)
		for (size_t i = 0;
		     word_matches(keyword->name, ROUTE_GEOM) && i < keyword->options.n; i++)
			if (!word_matches(keyword->options.at[i], plain))
				return GEOMETRY_UNKNOWN;
	return route_find(route, ROUTE_GEOM, OPTION_CHECK) ? GEOMETRY_CHECK : GEOMETRY_GIVEN;
}

static struct molecule take_molecule(struct arena *arena, struct span *rest)
{
	struct molecule molecule = { span_take_section(rest) };
	struct span section = span_take_section(rest);

	/* Open Babel writes a title that is one blank, and then the usual blank line. */
	if (molecule.title.first == molecule.title.end && section.first == section.end &&
	    rest->first < rest->end && rest->first->kind == LINE_TEXT &&
	    molecule_numbers(arena, rest->first->code).n >= 2) {
		molecule.has_blank_title = true;
		section = span_take_section(rest);
	}
	span_each (line, section) {
		molecule.is_incomplete |= line->kind == LINE_UNREAD;
		if (line->kind != LINE_TEXT)
			continue;
		if (!molecule.charge_line) {
			molecule.charge_line = line;
			molecule.charges = molecule_numbers(arena, line->code);
		} else if (strncasecmp(line->code, "variables", strlen("variables")) == 0 ||
			   strncasecmp(line->code, "constants", strlen("constants")) == 0) {
			break;
		} else {
			list_add(arena, &molecule.atoms, atom_parse(line));
		}
	}
	return molecule;
}

/* Other sections may lie between the molecules of QST2 and QST3, so each is known by its looks. */
static void find_more_molecules(struct arena *arena, struct step *step)
{
	size_t wanted = route_find(&step->route, ROUTE_OPT, "qst3") ? 3 :
			route_find(&step->route, ROUTE_OPT, "qst2") ? 2 :
								      1;

	for (struct span rest = step->rest;
	     step->molecules.n < wanted && rest.first < rest.end && !arena->exhausted;
	     span_take_section(&rest)) {
		struct span after = rest;
		struct molecule molecule = take_molecule(arena, &after);

		if (molecule.charges.n >= 2 && molecule.charges.at[1] > 0 && molecule.atoms.n &&
		    molecule.atoms.at->element != UNKNOWN_ELEMENT &&
		    (molecule.atoms.at->is_cartesian ||
		     char_in(*molecule.atoms.at->line->code, LETTERS)))
			list_add(arena, &step->molecules, molecule);
	}
}

/* `room` is what the routes of this step and the later ones may have. */
static bool take_route(struct arena *arena, struct step *step, size_t *room)
{
	struct buf text = { .arena = arena };

	step->route_lines = span_take_section(&step->rest);
	span_each (line, step->route_lines) {
		if (line->kind == LINE_TEXT && *line->code == '%')
			list_add(arena, &step->link0, link0_parse(arena, line));
		else if (line->kind == LINE_TEXT)
			buf_join(&text, " ", line->code + strspn(line->code, "#"));
	}
	if (text.size > *room)
		return false;
	*room -= text.size;
	step->route_text = buf_text(&text);
	step->route = route_parse(arena, step->route_text);
	return true;
}

static bool add_step(struct arena *arena, struct span all, size_t *route_room, struct deck *deck,
		     struct error *err)
{
	struct step step = { all, .rest = all };

	if (deck->steps.n == INPUT_STEP_LIMIT)
		return fail(err, ERROR_SCRIPT, "it has more than the limit of %d steps; split it",
			    INPUT_STEP_LIMIT);
	span_each (line, all)
		step.has_unread |= line->kind == LINE_UNREAD;
	for (; step.rest.first < all.end && *step.rest.first->code != '#'; step.rest.first++) {
		const struct line *line = step.rest.first;

		if (*line->code == '%')
			list_add(arena, &step.link0, link0_parse(arena, line));
		else if (line->kind == LINE_TEXT && !step.stray)
			step.stray = line;
	}
	if (!take_route(arena, &step, route_room)) {
		error_set(err, ERROR_SCRIPT,
			  "with this route, the input's routes pass the limit of 1mb; end each "
			  "with a blank line");
		error_locate(err, step.route_lines.first->place.file,
			     step.route_lines.first->place.line);
		return false;
	}
	step.geometry = step_has_route(&step) ? geometry_of(&step.route) : GEOMETRY_UNKNOWN;
	span_each (line, step.route_lines)
		if (line->kind == LINE_UNREAD)
			step.geometry = GEOMETRY_UNKNOWN;
	if (step.geometry == GEOMETRY_GIVEN || step.geometry == GEOMETRY_CHECK) {
		list_add(arena, &step.molecules, take_molecule(arena, &step.rest));
		find_more_molecules(arena, &step);
	}
	list_add(arena, &deck->steps, step);
	return true;
}

bool deck_parse(struct arena *arena, const struct source *source, struct deck *deck,
		struct error *err)
{
	static const char separator[] = "--link1--";
	const struct line *first = source->lines.at;
	size_t route_room = ROUTE_LIMIT;

	*deck = (struct deck){ *source };
	list_each (line, &source->lines) {
		if (strncasecmp(line->code, separator, strlen(separator)) == 0) {
			if (!add_step(arena, (struct span){ first, line }, &route_room, deck, err))
				return false;
			first = line + 1;
		}
	}
	return (!first ||
		add_step(arena, (struct span){ first, source->lines.at + source->lines.n },
			 &route_room, deck, err)) &&
	       arena_check(arena, err);
}
