/*
 * An input taken apart into steps and their sections. Nothing is judged here but its size: what
 * is absent is NULL or empty. Everything points into the source.
 */
#ifndef TICKQ_GAUSSIAN_DECK_H
#define TICKQ_GAUSSIAN_DECK_H

#include "libcore/gaussian/link0.h"
#include "libcore/gaussian/molecule.h"
#include "libcore/gaussian/route.h"

/* From `first`, up to but not including `end`. */
struct span {
	const struct line *first, *end;
};

/* NOLINTBEGIN(bugprone-macro-parentheses): a declared name cannot take them */
#define span_each(line, span) \
	for (const struct line *line = (span).first; line < (span).end; line++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* What the route says of the sections that follow it. */
enum geometry {
	GEOMETRY_GIVEN,	    /* title, charge and atoms */
	GEOMETRY_CHECK,	    /* title and charge */
	GEOMETRY_ALL_CHECK, /* none of them */
	GEOMETRY_UNKNOWN,
};

struct molecule {
	struct span title;
	const struct line *charge_line;
	struct int_list charges; /* each with its multiplicity; the first is the whole system's */
	struct atom_list atoms;
	bool has_blank_title; /* a line for it, with nothing on it */
	bool is_incomplete;   /* an @ file in it could not be read */
};

struct step {
	struct span all; /* without the --Link1-- on either side */
	struct link0_list link0;

	const struct line *stray; /* the first line before the route that is not Link 0 */
	struct span route_lines;  /* empty if it has no route */
	const char *route_text;
	struct route route;
	enum geometry geometry;
	struct LIST_OF(struct molecule) molecules; /* two for QST2, three for QST3 */
	struct span rest;
	bool has_unread;
};

struct deck {
	struct source source;
	struct LIST_OF(struct step) steps;
};

MUST_CHECK bool deck_parse(struct arena *arena, const struct source *source, struct deck *deck,
			   struct error *err);

bool step_has_route(const struct step *step);

/* The last of that kind, as it is the one that counts; or NULL. */
struct link0 *step_link0(const struct step *step, enum link0_kind kind);

const char *step_file(struct arena *arena, const struct step *step, enum link0_kind kind);

/* Whether the file that its %Chk names must exist already. */
bool step_reads_own_checkpoint(const struct step *step);

/* The first line that is text, or an @ file that could not be read; or NULL. */
const struct line *span_first_text(struct span span);

/* Takes from the front the lines up to a blank one, and drops that. */
struct span span_take_section(struct span *span);

#endif
