/* TORQUE's vocabulary, where it differs from that of pbs/words.h. */
#ifndef TICKQ_DIALECT_TORQUE_WORDS_H
#define TICKQ_DIALECT_TORQUE_WORDS_H

#include "libcore/dialect/view.h"

/* The release whose interface this dialect follows. */
#define TORQUE_VERSION "6.1.3"

/* Two lines. Toil takes "PBSPro" in them for the other dialect. */
const char *torque_version_lines(struct arena *arena);

/* C for any finished job, and R for an array that has begun. */
char torque_state(const struct job *job, int64_t now);

/* For a finished job. */
int64_t torque_exit_status(const struct job *job);

/* A task's name ends in -INDEX. */
const char *torque_job_name(struct arena *arena, const struct job *job);

/* 0-3,6 for the cores that the job has on that node. */
const char *torque_cores_on(struct arena *arena, const struct job *job, const char *node);
const char *torque_exec_host(struct arena *arena, const struct job *job);

/* The value of -l nodes that would ask for these chunks. */
const char *torque_nodes(struct arena *arena, const struct resources *resources);

struct text_list torque_failure_lines(struct arena *arena, const char *command,
				      const struct failure *failure);
int torque_failure_status(enum error_kind kind);

#endif
