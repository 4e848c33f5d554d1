/* The options of qsub and qalter, as tables that fill in one struct. */
#ifndef TICKQ_DIALECT_PBS_OPTIONS_H
#define TICKQ_DIALECT_PBS_OPTIONS_H

#include "libcore/base/options.h"
#include "libcore/dialect/pbs/resource_list.h"
#include "libcore/dialect/script.h"

/* Options and resources that only one dialect has. */
enum { MARK_PBS = 1 << 0, MARK_TORQUE = 1 << 1 };

struct pbs_settings {
	struct arena *arena;
	const char *where; /* of the directive being read; empty on the command line */
	int64_t now;
	const char *folder, *user;
	struct text_list environment;
	const char *script;	  /* if set, it stands for the file that the operand names */
	struct script_copy *copy; /* if set, that file is read through it */
	enum dialect usual;	  /* for a job that has no marks */
	unsigned marks;

	struct submission submission;
	struct written_resources resources;
	const char *output_where, *error_where;
	const char *prefix; /* NULL if not given */
	bool export_all, block, silent, dry_run, json, executes, is_tolerant;
};

/* Shared by both commands; then those of each alone. */
extern const struct option pbs_job_options[], pbs_qsub_options[], pbs_qalter_options[];

/* Takes in this process's folder, environment and time. */
MUST_CHECK bool pbs_settings_init(struct arena *arena, struct pbs_settings *settings,
				  struct error *err);

/* Forgets all options, but for their marks. */
void pbs_settings_clear(struct pbs_settings *settings);

/* Adds a notice to the submission. True, for an option that is accepted with one. */
bool pbs_notice(struct pbs_settings *settings, const char *format, ...) PRINTF_LIKE(2, 3);

#endif
