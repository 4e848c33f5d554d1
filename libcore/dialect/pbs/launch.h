/* What a PBS job finds when it runs: its variables, its node file, and where its output goes. */
#ifndef TICKQ_DIALECT_PBS_LAUNCH_H
#define TICKQ_DIALECT_PBS_LAUNCH_H

#include "libcore/dialect/view.h"

dialect_launch_fn pbs_prepare_launch;

/* Whether the variable describes one job, and so must not pass from it to another under -V. */
bool pbs_is_job_variable(const char *assignment);

/* Replaces variables, ~/ and ^array_index^. */
const char *pbs_expand_path(struct arena *arena, const struct job_view *view, const char *path);

enum stream_kind { STREAM_OUTPUT, STREAM_ERROR };

/*
 * The full path, with variables and ^array_index^ replaced. A variable that the job will not have
 * stays as written. For an array as a whole, the index stays as ^array_index^.
 */
const char *pbs_stream_path(struct arena *arena, const struct job_view *view,
			    enum stream_kind kind);

#endif
