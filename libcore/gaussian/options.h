/* g16sub's command line. */
#ifndef TICKQ_GAUSSIAN_OPTIONS_H
#define TICKQ_GAUSSIAN_OPTIONS_H

#include "libcore/base/options.h"

#define NOT_GIVEN (-1)

struct gaussian_options {
	struct arena *arena;
	const char *family;					 /* g16 or g09 */
	int64_t cores, memory, walltime, renewals;		 /* each 0 if not given */
	int64_t gpus;						 /* or NOT_GIVEN */
	const char *jobtype, *queue, *project, *name, *revision; /* each NULL if not given */
	struct text_list after;
	bool no_edit, saves_scratch, mails, writes_only, checks_only, dry_run, json, is_terse;
	bool force, hold, formats_checkpoint, restart, keeps_rwf, beside, ignored;
};

extern const struct option gaussian_option_table[];

/*
 * Gives each option the dashes that the table has, and makes a path of a file that starts with one.
 */
void gaussian_plain_arguments(struct arena *arena, struct text_list *arguments);

#endif
