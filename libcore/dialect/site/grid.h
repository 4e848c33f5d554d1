/*
 * Tables and sentences for a terminal. Any text may be put in: it is shown through display.h.
 *
 *	struct grid grid = { .arena = arena, .form = GRID_RULED };
 *	grid_column(&grid, "Name", GRID_CUT, 0);   for each column
 *	grid_cell(&grid, name);                    row after row
 *	grid_print(out, &grid, &terminal);
 *
 * A column is as wide as its content. A table that is too wide loses its padding, and then the
 * widest cells that may be cut; if that is not enough, it stays too wide.
 */
#ifndef TICKQ_DIALECT_SITE_GRID_H
#define TICKQ_DIALECT_SITE_GRID_H

#include "libcore/base/buf.h"

struct terminal {
	int width; /* 0: nothing is cut or wrapped */
	bool colour;
};

enum colour { COLOUR_NONE, COLOUR_GREEN, COLOUR_YELLOW, COLOUR_RED };

enum grid_form {
	GRID_PLAIN,   /* two blanks between columns */
	GRID_RULED,   /* one blank; dashes above and below the headings, and at the end */
	GRID_DIVIDED, /* a | b */
	GRID_BOXED,   /* | a | b |, with +---+ rules */
};

/* Without these a cell is left-aligned, whole, and one word: a blank in it becomes '_'. */
enum {
	GRID_RIGHT = 1,
	GRID_CUT = 2,	    /* may lose its end, which '*' marks */
	GRID_CUT_FRONT = 4, /* may lose its start instead, as suits a path */
	GRID_PHRASE = 8,    /* keeps its blanks */
	GRID_QUOTED = 16,   /* a phrase in double quotes, which a cut spares */
};

struct grid_column {
	const char *heading;
	int style, padded_width;
};

struct grid_cell {
	const char *text;
	enum colour colour;
};

struct grid_caption {
	const char *text;
	size_t before_cell;
};

struct grid {
	struct arena *arena;
	enum grid_form form;
	struct grid_columns LIST_OF(struct grid_column) columns;
	struct grid_cells LIST_OF(struct grid_cell) cells;
	struct grid_captions LIST_OF(struct grid_caption) captions;
};

/* The column is at least `padded_width` wide, where there is room. */
void grid_column(struct grid *grid, const char *heading, int style, int padded_width);

/* The next cell. The text is copied; an empty one is shown as "-", or "" if it is quoted. */
void grid_cell(struct grid *grid, const char *text);
void grid_coloured(struct grid *grid, const char *text, enum colour colour);

/* A line of its own above the next row. */
void grid_caption(struct grid *grid, const char *text);

void grid_print(struct buf *out, const struct grid *grid, const struct terminal *terminal);

/*
 * A paragraph and a newline, broken at blanks to fit; no word is split. Blanks at its start
 * indent the first line, and `hanging` blanks the others.
 */
void terminal_wrap(struct buf *out, const struct terminal *terminal, const char *text, int hanging);

#endif
