/*
 * Reading Grid Engine's options, from a command line, a file or a script's directives. Unlike
 * PBS's, they end at the first operand, and letters cannot be run together.
 */
#ifndef TICKQ_DIALECT_GE_ARGUMENTS_H
#define TICKQ_DIALECT_GE_ARGUMENTS_H

#include "libcore/dialect/ge/options.h"
#include "libcore/dialect/script.h"

/* The options of each command, ending with NULL. qsub also takes those that only PBS has. */
extern const struct option *const ge_qsub_tables[], *const ge_qalter_tables[],
							    *const ge_qrsh_tables[];

struct ge_argument {
	const struct option *option;
	const char *value; /* NULL for a flag; several words are joined by blanks */
};

struct ge_arguments {
	struct LIST_OF(struct ge_argument) list;
	struct operands operands;
};

/* On failure, `arguments` has what came before the fault. */
MUST_CHECK bool ge_arguments_split(struct arena *arena, const struct option *const *tables,
				   const struct text_list *words, struct ge_arguments *arguments,
				   struct error *err);

MUST_CHECK bool ge_arguments_apply(struct ge_settings *settings,
				   const struct ge_arguments *arguments, struct error *err);

/* Applies the lines of `text` that start with the prefix; with an empty one, all but comments. */
MUST_CHECK bool ge_apply_directives(struct ge_settings *settings, const char *file,
				    const char *text, const char *prefix, struct error *err);

/* The function of -@. */
MUST_CHECK bool ge_apply_option_file(void *settings, const char *path, struct error *err);

/* PBS's option of that name, or NULL. */
const struct option *ge_pbs_option(const char *name);

/*
 * Whether a command line of qsub, or the script that it names, is Grid Engine's. The script is
 * left in `copy` if it had to be read. `is_usual` settles what nothing else does.
 */
bool ge_tell_qsub(struct arena *arena, const struct text_list *words, bool is_usual,
		  struct script_copy *copy);
bool ge_tell_qalter(struct arena *arena, const struct text_list *words, bool is_usual);

#endif
