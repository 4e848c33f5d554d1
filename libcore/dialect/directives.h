/*
 * The directives at the head of a script, split into words. Quotes and backslashes work as in a
 * shell, but nothing is expanded; a word that starts with # begins a comment; a backslash at the
 * end continues the line. The head ends at the first command.
 */
#ifndef TICKQ_DIALECT_DIRECTIVES_H
#define TICKQ_DIALECT_DIRECTIVES_H

#include "libcore/base/buf.h"

#define DIRECTIVE_LIMIT 10000

struct directive {
	int line;
	struct text_list words;
};

struct directives {
	struct LIST_OF(struct directive) list;
	int first_late_line; /* of a directive below the head, or 0 */
};

/* `file` is for messages. A failure is ERROR_DIRECTIVE. */
MUST_CHECK bool directives_scan(struct arena *arena, const char *file, const char *script,
				const char *prefix, struct directives *directives,
				struct error *err);

/*
 * The same, wherever they stand; `first_late_line` is then of one that was left out as it starts
 * with no option. With an empty prefix, every line but a comment counts. As in Grid Engine, a #
 * starts a comment even inside a word.
 */
MUST_CHECK bool directives_scan_all(struct arena *arena, const char *file, const char *script,
				    const char *prefix, struct directives *directives,
				    struct error *err);

/* How many lines, anywhere, are the prefix followed by an option. */
size_t directives_count(const char *script, const char *prefix);

/* The prefix of another batch system, such as #SBATCH, if the script has such lines; or NULL. */
const char *directives_foreign(const char *script);

#endif
