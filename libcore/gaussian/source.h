/*
 * An input as a list of lines, in which each @FILE line is followed by that file's. The limits are
 * on the input and those files together.
 */
#ifndef TICKQ_GAUSSIAN_SOURCE_H
#define TICKQ_GAUSSIAN_SOURCE_H

#include "libcore/gaussian/surroundings.h"

#define INPUT_LIMIT ((size_t)(64 * MIB))
#define LINE_LIMIT 2000000
#define INCLUDE_DEPTH 10
#define INCLUDE_LIMIT 10000

enum line_kind {
	LINE_TEXT,
	LINE_BLANK,
	LINE_COMMENT,
	LINE_INCLUDE,
	LINE_UNREAD, /* an @FILE that could not be read, and so may stand for anything */
};

struct line {
	const char *text; /* as written, without its end */
	const char *code; /* with no comment, no blanks round it, and plain blanks and dashes */
	struct place place;
	enum line_kind kind;
	uint8_t depth;	     /* 0 in the input itself */
	bool is_typographic; /* its code differs from its text in a blank, a dash or a quote */
	bool must_inline;    /* an @FILE that Gaussian could not find, or read, as it is */
};

struct source {
	struct LIST_OF(struct line) lines;
};

/* Fails for what is no input at all. The lesser faults become findings. */
MUST_CHECK bool source_read(const struct surroundings *around, const char *path,
			    struct source *source, struct findings *findings, struct error *err);

/* The same for text that is at hand. */
MUST_CHECK bool source_scan(const struct surroundings *around, const char *name, const char *text,
			    struct source *source, struct findings *findings, struct error *err);

/* Left to the caller, as in a title an @ may be no more than text. */
void source_report_unread(const struct surroundings *around, const struct line *line,
			  struct findings *findings);

#endif
