/*
 * Command-line options, declared in tables.
 *
 * A word is first matched whole (--json, --linger=5, -cwd), and only then as a cluster of
 * letters, whose last may have its value glued on (-an1, -Nfoo, -N=foo). Options and operands
 * may come in any order; "--" ends the options.
 */
#ifndef TICKQ_BASE_OPTIONS_H
#define TICKQ_BASE_OPTIONS_H

#include "libcore/base/buf.h"

/* A table ends with an entry that has no name. */
struct option {
	const char *name; /* with its dashes */
	const char
		*value; /* its name in the help; NULL for a flag; "[NAME]" for an optional number */
	const char *help; /* NULL hides the option */

	/* Without `apply`, the member at `offset` is set: a bool for a flag, else a string. */
	bool (*apply)(void *settings, const char *value, struct error *err);
	size_t offset;
};

#define STORED_IN(type, member) NULL, offsetof(struct type, member)
#define APPLIED_BY(function) function, 0

struct operands {
	struct text_list words;
	size_t before_dashes; /* how many came before "--" */
	bool has_dashes;
	const char *question; /* --help or --version, at which the parsing stopped; or NULL */
};

/* `tables` ends with NULL. A malformed or unknown option is ERROR_USAGE. */
MUST_CHECK bool options_parse(struct arena *arena, const struct option *const *tables,
			      const struct text_list *words, void *settings,
			      struct operands *operands, struct error *err);

/* The steps of that, for a dialect that splits its words otherwise. NULL if there is none. */
const struct option *options_find(const struct option *const *tables, const char *name,
				  size_t length);
MUST_CHECK bool options_apply(const struct option *option, void *settings, const char *value,
			      struct error *err);

/* A command pasted from a document may have an en-dash for the hyphen. */
const char *options_plain_dash(struct arena *arena, const char *word);

void options_help(struct buf *out, const struct option *const *tables);

#endif
