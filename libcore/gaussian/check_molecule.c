/* The checks of a step's molecules. */
#include "libcore/base/text.h"
#include "libcore/base/units.h"
#include "libcore/gaussian/check.h"

#include <strings.h>

#define CROWDED_ANGSTROMS 0.5
#define BOHR_ANGSTROMS 0.529177

enum {
	KRYPTON = 36,
	XENON = 54,
	CAESIUM = 55,
	LANTHANUM = 57,
	LUTETIUM = 71,
	RADON = 86,
	ACTINIUM = 89
};

/* The heaviest element of each family of basis sets, which is known by the start of its name. */
static const struct {
	const char *start;
	int heaviest;
} bases[] = {
	{ "6-31", KRYPTON }, { "cc-pv", KRYPTON }, { "aug-cc-pv", KRYPTON },
	{ "sto-3g", XENON }, { "3-21", CAESIUM },  { "def2", RADON },
};

static bool looks_like_charges(struct arena *arena, const struct line *line)
{
	return line && molecule_numbers(arena, line->code).n >= 2 &&
	       text_only(line->code, DIGITS BLANKS "+-,/");
}

static void report_no_charge(const struct step *step, const struct molecule *molecule,
			     struct findings *findings)
{
	const struct line *title = span_first_text(molecule->title),
			  *charge = molecule->charge_line;
	const struct line *last = title ? molecule->title.end - 1 : step->route_lines.end - 1;

	span_each (line, ((struct span){ step->route_lines.first, molecule->title.end })) {
		if (!looks_like_charges(findings->arena, line))
			continue;
		findings_add(
			findings, LEVEL_ERROR, line->place,
			"Gaussian would read this charge and multiplicity as part of the %s; "
			"before it must come the route, a blank line, a title and a blank line",
			line < molecule->title.first ? "route" : "title");
		return;
	}
	if (!charge && span_first_text(step->rest))
		findings_add(findings, LEVEL_ERROR, span_first_text(step->rest)->place,
			     "there are too many blank lines before this; one follows the route, "
			     "and one the title");
	else if (!charge)
		findings_add(findings, LEVEL_ERROR, last->place,
			     "%s; or use Geom=AllCheck to take the molecule from a checkpoint",
			     title ? "the title is followed by no molecule: add a blank line, the "
				     "charge and multiplicity, and the atoms" :
				     "the route is followed by no title and no molecule: add them");
	else
		findings_add(
			findings, LEVEL_ERROR, charge->place,
			"the charge and multiplicity, like 0 1, belong here, and not \"%.40s\"; %s",
			charge->code,
			title ? "add them, or remove a blank line too many above" :
				"two blank lines after the route make an empty title, so remove "
				"one");
}

/* The header of an ECP is its name, its highest angular momentum and the electrons it replaces. */
static bool has_odd_core(struct arena *arena, const struct step *step)
{
	if (!route_mentions(&step->route, "genecp pseudo"))
		return false;
	span_each (line, step->rest) {
		const struct int_list numbers =
			molecule_numbers(arena, line->code + strcspn(line->code, BLANKS ","));

		if (line->kind == LINE_UNREAD ||
		    (strcspn(line->code, BLANKS ",") > strspn(line->code, DIGITS) &&
		     numbers.n == 2 && numbers.at[1] % 2))
			return true;
	}
	return false;
}

/* Whether Gaussian may count other electrons than those of the atoms. */
static bool count_is_doubtful(struct arena *arena, const struct step *step,
			      const struct molecule *molecule)
{
	list_each (atom, &molecule->atoms)
		if (atom->is_vector || atom->element >= ACTINIUM ||
		    (atom->element >= LANTHANUM && atom->element <= LUTETIUM))
			return true;
	return route_find(&step->route, "oniom pbc massage external amber uff dreiding ghf",
			  NULL) ||
	       has_odd_core(arena, step);
}

static const char *spin_name(struct arena *arena, int64_t multiplicity)
{
	static const char *const names[] = { "singlet", "doublet", "triplet",
					     "quartet", "quintet", "sextet" };

	return multiplicity <= (int64_t)COUNT_OF(names) ?
		       arena_printf(arena, "be a %s", names[multiplicity - 1]) :
		       arena_printf(arena, "have multiplicity %" PRId64, multiplicity);
}

static void check_electrons(const struct step *step, const struct molecule *molecule,
			    struct findings *findings)
{
	int64_t electrons = -molecule->charges.at[0], multiplicity = molecule->charges.at[1];
	const struct place place = molecule->charge_line->place;

	list_each (atom, &molecule->atoms) {
		if (atom->element == UNKNOWN_ELEMENT) {
			findings_add(findings, LEVEL_WARNING, atom->line->place,
				     "\"%.40s\" was not understood as an atom, so the electrons "
				     "were not counted",
				     atom->line->code);
			return;
		}
		electrons += atom->element;
	}
	if (multiplicity < 1)
		findings_add(
			findings, LEVEL_WARNING, place,
			"the charge comes first, and then the multiplicity, which is 1 or more");
	else if (electrons >= 0 && (electrons + multiplicity) % 2 == 0)
		findings_add(findings,
			     count_is_doubtful(findings->arena, step, molecule) ? LEVEL_WARNING :
										  LEVEL_ERROR,
			     place,
			     "%" PRId64 " electron%s cannot %s; try multiplicity %" PRId64
			     ", or check the charge",
			     electrons, plural(electrons), spin_name(findings->arena, multiplicity),
			     multiplicity > 1 ? multiplicity - 1 : 2);
	else if (multiplicity > electrons + 1)
		findings_add(findings, LEVEL_WARNING, place,
			     "multiplicity %" PRId64 " needs more than %" PRId64
			     " electrons; check it and the charge",
			     multiplicity, electrons);
}

static void check_fragments(const struct step *step, const struct molecule *molecule,
			    struct findings *findings)
{
	const struct int_list *charges = &molecule->charges;
	int64_t sum = 0;

	if (charges->n < 6 || route_find(&step->route, "oniom", NULL))
		return;
	for (size_t i = 2; i < charges->n; i += 2)
		sum += charges->at[i];
	if (sum != charges->at[0])
		findings_add(findings, LEVEL_WARNING, molecule->charge_line->place,
			     "the fragments' charges add up to %" PRId64
			     ", but the whole has %" PRId64 "; check them",
			     sum, charges->at[0]);
}

static void check_distances(const struct step *step, const struct molecule *molecule,
			    struct findings *findings)
{
	double unit = route_find(&step->route, "unit|s", "au bohr|s") ? BOHR_ANGSTROMS : 1,
	       distance;
	const struct atom *pair[2];

	if (!route_find(&step->route, ROUTE_GEOM, "nocrowd") &&
	    atoms_find_crowded(findings->arena, &molecule->atoms, CROWDED_ANGSTROMS / unit, pair,
			       &distance))
		findings_add(findings, LEVEL_WARNING, pair[1]->line->place,
			     "this atom is too close to the one on line %d: %.2f angstroms; move "
			     "one, or add Geom=NoCrowd",
			     pair[0]->line->place.line, distance * unit);
}

static void check_basis(const struct step *step, const struct molecule *molecule,
			struct findings *findings)
{
	const struct atom *heaviest = molecule->atoms.at;

	list_each (atom, &molecule->atoms)
		heaviest = atom->element > heaviest->element ? atom : heaviest;
	if (!heaviest || route_find(&step->route, "extrabas|is", NULL))
		return;
	list_each (keyword, &step->route.keywords)
		for (size_t i = 0; i < COUNT_OF(bases); i++)
			if (strncasecmp(keyword->name, bases[i].start, strlen(bases[i].start)) ==
				    0 &&
			    heaviest->element > bases[i].heaviest)
				findings_add(findings, LEVEL_WARNING, heaviest->line->place,
					     "the basis %.40s ends at %s, and has no %s; choose "
					     "one that has, or use GenECP",
					     keyword->written, element_symbol(bases[i].heaviest),
					     element_symbol(heaviest->element));
}

/* What follows a blank line is silently left out of the molecule. */
static void check_gap(const struct step *step, const struct molecule *molecule,
		      struct findings *findings)
{
	const struct line *next = span_first_text(step->rest);

	if (step->molecules.n > 1 || !next ||
	    !molecule->atoms.at[molecule->atoms.n - 1].is_cartesian)
		return;
	const struct atom atom = atom_parse(next);
	if (atom.is_cartesian && atom.element > NO_ELEMENT && char_in(*next->code, LETTERS))
		findings_add(findings, LEVEL_WARNING, next->place,
			     "this looks like an atom, but the molecule ends at the blank line "
			     "above; remove that line if it belongs");
}

/* Gaussian would take the count that heads an XYZ file for an atomic number. */
static bool starts_with_count(const struct step *step, const struct molecule *molecule)
{
	const struct line *next = span_first_text(step->rest);
	const char *at = molecule->atoms.at->line->code;
	int64_t count, cartesian = 0;

	if (!scan_digits(&at, &count) || at[strspn(at, BLANKS)])
		return false;
	list_each (atom, &molecule->atoms)
		cartesian += atom->is_cartesian;
	/* Its second line, a comment, is often blank. */
	return molecule->atoms.n == 1 ?
		       next && char_in(*next->code, LETTERS) && atom_parse(next).is_cartesian :
		       count && count == cartesian;
}

static void check_atoms(const struct step *step, const struct molecule *molecule,
			struct findings *findings)
{
	const struct atom *first = molecule->atoms.at;

	if (step->geometry == GEOMETRY_CHECK) {
		/* The later molecules of QST2 and QST3 may be given. */
		if (first && molecule == step->molecules.at)
			findings_add(findings,
				     first->element == UNKNOWN_ELEMENT ? LEVEL_WARNING :
									 LEVEL_ERROR,
				     first->line->place,
				     "with Geom=Check the atoms come from the checkpoint, and a "
				     "blank line belongs here; remove the atoms, or Geom=Check");
	} else if (!first) {
		findings_add(findings, LEVEL_ERROR, molecule->charge_line->place,
			     "no atoms follow the charge and multiplicity; add them with no blank "
			     "line between, or use Geom=Check");
	} else if (starts_with_count(step, molecule)) {
		findings_add(
			findings, LEVEL_ERROR, first->line->place,
			"\"%.40s\" looks like the count of atoms from an XYZ file; remove it, and "
			"any comment or blank line after it",
			first->line->code);
	} else {
		check_electrons(step, molecule, findings);
		check_gap(step, molecule, findings);
		check_distances(step, molecule, findings);
		check_basis(step, molecule, findings);
	}
}

void check_molecules(const struct step *step, struct findings *findings)
{
	list_each (molecule, &step->molecules) {
		if (molecule->is_incomplete || (step->has_unread && molecule->charges.n < 2))
			continue;
		if (molecule->charges.n < 2) {
			report_no_charge(step, molecule, findings);
			return;
		}
		if (molecule->has_blank_title)
			findings_add(findings, LEVEL_WARNING, molecule->title.first->place,
				     "the title is blank, so Gaussian may look for the charge a "
				     "line too "
				     "soon; write a word here");
		check_fragments(step, molecule, findings);
		check_atoms(step, molecule, findings);
	}
	if (step->geometry == GEOMETRY_GIVEN && !step->has_unread && step->molecules.n < 3 &&
	    route_find(&step->route, ROUTE_OPT, step->molecules.n == 1 ? "qst2 qst3" : "qst3"))
		findings_add(findings, LEVEL_WARNING, step->route_lines.first->place,
			     "QST2 needs two molecules and QST3 three, each with its title, charge "
			     "and atoms; only %zu %s found",
			     step->molecules.n, step->molecules.n == 1 ? "was" : "were");
}
