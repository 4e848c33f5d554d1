/* -W stagein, stageout, sandbox and run_count, and -R. A job keeps them among its traits. */
#ifndef TICKQ_DIALECT_PBS_STAGING_H
#define TICKQ_DIALECT_PBS_STAGING_H

#include "libcore/dialect/attributes.h"
#include "libcore/dialect/view.h"

#define TRAIT_REMOVE "Remove_Files"

/* Whether it is one of those attributes of -W; and whether one that takes a list. */
bool pbs_is_staging_attribute(const char *name);
bool pbs_is_transfer_list(const char *name);

/* Checks the value and keeps it. A list is added to. */
MUST_CHECK bool pbs_set_staging(struct arena *arena, struct submission *submission,
				const char *name, const char *value, struct error *err);

/* After the streams have been chosen. */
void pbs_prepare_staging(struct arena *arena, const struct job_view *view, struct launch *launch);

/* The folder that the job starts in, and the number of its runs. */
const char *pbs_job_folder(struct arena *arena, const struct job_view *view);
int64_t pbs_run_count(const struct job_view *view);

void pbs_add_staging(struct attributes *list, const struct job_view *view);

/* What became of its files, if there is something to say. */
const char *pbs_staging_sentence(const struct job_view *view);

#endif
