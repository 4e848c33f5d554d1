/* What a Grid Engine job finds when it runs: its variables, its host file, and its output files. */
#ifndef TICKQ_DIALECT_GE_LAUNCH_H
#define TICKQ_DIALECT_GE_LAUNCH_H

#include "libcore/dialect/pbs/launch.h"

dialect_launch_fn ge_prepare_launch;

/* Whether the variable describes the job that `environment` is of, and so must not pass by -V. */
bool ge_is_job_variable(const struct text_list *environment, const char *assignment);

/* As pbs_stream_path, which calls this for such a job. */
const char *ge_stream_path(struct arena *arena, const struct job_view *view, enum stream_kind kind);

/* Puts a slash after those of the new output paths that are folders, for that job, on this host. */
void ge_mark_folders(struct arena *arena, const struct job_view *view, struct job_detail *changes);

#endif
