/*
 * From a command line to a submission. This runs as the user, before the service: it reads the
 * script and looks at the output folders.
 */
#ifndef TICKQ_DIALECT_PBS_SUBMIT_H
#define TICKQ_DIALECT_PBS_SUBMIT_H

#include "libcore/dialect/pbs/options.h"

/*
 * `settings` come in as the command line alone left them, and go out with the directives under it.
 * `more` is NULL, or the options that the command has beyond qsub's; they are given `settings` too.
 * Even after a failure, the detail has the dialect that the options so far have settled.
 */
MUST_CHECK bool pbs_prepare_submission(struct pbs_settings *settings, const struct option *more,
				       const struct text_list *arguments,
				       const struct operands *operands, struct error *err);

MUST_CHECK bool pbs_prepare_alteration(struct pbs_settings *settings,
				       const struct text_list *arguments,
				       const struct operands *operands, struct error *err);

/* The steps that Grid Engine's qsub shares. */
MUST_CHECK bool pbs_apply_directives(struct pbs_settings *settings, const char *file,
				     const char *prefix, struct error *err);
void pbs_add_variables(struct pbs_settings *settings);

#endif
