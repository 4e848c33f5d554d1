/*
 * Showing text that a user chose. Whatever bytes it holds, what comes out is valid UTF-8 on one
 * line, with nothing that a terminal would obey.
 */
#ifndef TICKQ_BASE_DISPLAY_H
#define TICKQ_BASE_DISPLAY_H

#include "libcore/base/buf.h"

#define NOT_A_CHARACTER (-1)

/* Reads one character and advances; a byte that is not valid UTF-8 gives NOT_A_CHARACTER. */
int32_t utf8_next(const char **text);
void utf8_add(struct buf *out, int32_t character);

/* False for controls, line breaks and marks that reorder text. */
bool character_is_inert(int32_t character);

/* The columns that a terminal gives to what is inert. */
int character_width(int32_t character);
int display_width(const char *text);

/* Writes what is not inert as \n, \t, \r or \xNN. */
void display_escaped(struct buf *out, const char *text);

/* One field of a CSV file. Text that a spreadsheet would take for a formula gets a ' before it. */
void display_csv(struct buf *out, const char *text);

enum cell_style {
	CELL_LEFT,   /* cut to the width */
	CELL_MARKED, /* likewise, and a value that fills the width ends in '*' */
	CELL_RIGHT,  /* never cut */
	CELL_WHOLE,  /* left-aligned, never cut */
};

/* One padded cell of a table. It stays one word: a blank becomes '_', a control '?'. */
void display_cell(struct buf *out, const char *text, int width, enum cell_style style);

#endif
