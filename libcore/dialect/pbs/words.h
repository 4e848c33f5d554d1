/* PBS's vocabulary: its letters, numbers and phrases for what the model says in its own way. */
#ifndef TICKQ_DIALECT_PBS_WORDS_H
#define TICKQ_DIALECT_PBS_WORDS_H

#include "libcore/dialect/view.h"

/* The release of OpenPBS whose interface this dialect follows. Clients parse it. */
#define PBS_VERSION "23.06.06"
#define PBS_DATE_LAYOUT "%a %b %e %H:%M:%S %Y"
#define PBS_DEFAULT_PROJECT "_pbs_project_default"

const char *pbs_version_line(struct arena *arena);

char pbs_state(const struct job *job, int64_t now);
int pbs_substate(const struct job *job, int64_t now);

/* For a finished job. */
int64_t pbs_exit_status(const struct job *job);

/* What qsub -W block=true exits with. */
int pbs_block_status(const struct job *job);

/* One sentence on why it waits, where it runs or how it ended; then its notices. */
const char *pbs_comment(struct arena *arena, const struct job_view *view,
			const struct reply *reply);

/* nodect: the chunks of a job that waits; once it is placed, its nodes, as clients expect. */
int64_t pbs_node_count(struct arena *arena, const struct job *job);
const char *pbs_exec_host(struct arena *arena, const struct job *job);
const char *pbs_exec_vnode(struct arena *arena, const struct job *job);
const char *pbs_select(struct arena *arena, const struct resources *resources);
const char *pbs_place(struct arena *arena, const struct resources *resources);

/* Hold letters: u, o and s, or n for none. */
MUST_CHECK bool pbs_parse_holds(const char *text, int64_t *holds, struct error *err);
const char *pbs_format_holds(struct arena *arena, int64_t holds);

/* The lines that a command prints for a failure, and its exit status. */
struct text_list pbs_failure_lines(struct arena *arena, const char *command,
				   const struct failure *failure);
int pbs_failure_status(enum error_kind kind);

#endif
