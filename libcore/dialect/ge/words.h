/* Grid Engine's vocabulary: its letters, numbers and phrases for what the model says in its way. */
#ifndef TICKQ_DIALECT_GE_WORDS_H
#define TICKQ_DIALECT_GE_WORDS_H

#include "libcore/dialect/view.h"

/* The release of Grid Engine whose interface this dialect follows. Clients parse it. */
#define GE_VERSION "8.1.9"

/* For format_time. */
#define GE_TABLE_DATE "%m/%d/%Y %H:%M:%S"
#define GE_XML_DATE "%Y-%m-%dT%H:%M:%S"
#define GE_LONG_DATE "%a %b %e %H:%M:%S %Y"

#define GE_RECORD_RULE "==============================================================\n"
#define GE_BY_SIGNAL 128
#define GE_DEPARTMENT "defaultdepartment"
#define GE_DEFAULT_ACCOUNT "sge"

const char *ge_version_line(struct arena *arena);

/* Of this machine, as in $ARC: lx-amd64. */
const char *ge_architecture(struct arena *arena);

/* qw, hqw, Eqw, r, dr and so on, or z. For an array, that of its tasks that have yet to start. */
const char *ge_state(struct arena *arena, const struct job *job);

/* 41, or 42.3 for a task. */
const char *ge_job_id(struct arena *arena, struct job_id id);

/* 3-9:1; 4,5; or 1,4-8:2. */
const char *ge_tasks(struct arena *arena, const struct indices *tasks);

/* workq@n1 */
const char *ge_queue_instance(struct arena *arena, const char *queue, const char *node);

/* In the largest of K, M, G and T that it fills: 23.5G with one decimal, or 0.0. */
const char *ge_size(struct arena *arena, int64_t bytes, int decimals);

/* What qacct gives as exit_status: the script's, or 128 and the signal. */
int64_t ge_exit_status(const struct ending *ending);

/* The lines that a command prints for a failure, and its exit status. */
struct text_list ge_failure_lines(struct arena *arena, const char *command,
				  const struct failure *failure);
int ge_failure_status(enum error_kind kind);

/* Why a job is refused: the failure's place and text, in Grid Engine's words where it has some. */
const char *ge_rejection(struct arena *arena, const struct failure *failure);

#endif
