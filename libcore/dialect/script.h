/* Reading a job script, and mending in our copy what Windows or a word processor did to it. */
#ifndef TICKQ_DIALECT_SCRIPT_H
#define TICKQ_DIALECT_SCRIPT_H

#include "libcore/base/buf.h"

/*
 * A script that is needed twice, though it may come from a pipe. A zeroed one has yet to be read.
 */
struct script_copy {
	bool is_read, is_good, is_binary;
	struct bytes text;
	struct text_list notices;
	struct error failure;
};

/*
 * Reads it the first time; after that, gives the same result. `path` is NULL for standard input.
 * Each repair adds a notice. A failure is ERROR_SCRIPT.
 */
MUST_CHECK bool script_copy_read(struct arena *arena, struct script_copy *copy, const char *path,
				 struct error *err);

/*
 * Mends the encoding and the line ends; and, in a shell script, a no-break space between words
 * and a dash that starts an option. Quotes, comments and here-documents are left as they are, and
 * so is a script with binary data at its end.
 */
struct bytes script_repair(struct arena *arena, struct bytes script, struct text_list *notices);

#endif
