/* Starting other programs, and what this process knows of itself. No shell is involved. */
#ifndef TICKQ_BASE_PROCESS_H
#define TICKQ_BASE_PROCESS_H

#include "libcore/base/arena.h"

#include <sys/types.h>

#define NO_FD (-1)

struct spawn {
	struct text_list command;
	int standard_fds[3];	      /* NO_FD for /dev/null */
	struct text_list environment; /* empty for this process's own */
	bool is_plumbing; /* SIGUSR1 and SIGUSR2, sent to a whole job, are not meant for it */
};

/*
 * Starts a program, found through PATH, in a session of its own, with default signals, / as its
 * folder, and no descriptors but the three given.
 */
MUST_CHECK bool process_spawn(struct arena *arena, const struct spawn *child, pid_t *pid,
			      struct error *err);

/*
 * Kills a child and its process group, and waits a moment only: on a dead mount it may never die.
 */
void process_end(pid_t child);

/* Closes every descriptor above 2. */
MUST_CHECK bool process_close_others(struct error *err);

/* The first program of that name in the folders of a PATH, or NULL. */
const char *program_find(struct arena *arena, const char *folders, const char *name);

/* Replaces this process, searching the PATH of `environment`. Returns only on failure. */
void process_exec(struct arena *arena, const struct text_list *command,
		  const struct text_list *environment, struct error *err);

/*
 * First thing in main: makes sure that descriptors 0 to 2 are open, so that no file of ours can
 * take their place, and that a file size limit gives an error rather than a signal.
 */
MUST_CHECK bool process_prepare(struct error *err);

/*
 * Raises the soft limits on memory, file size and CPU time: a caller's should not bind every job.
 */
void process_lift_limits(void);

/*
 * Raises the soft limit on descriptors if this one is near it. Not sooner: children inherit the
 * limit, and old programs fail under a high one.
 */
void process_keep_descriptors_free(int newest);

/* For a process that only carries a job's data: qsig -s USR1 or USR2 is not meant for it. */
MUST_CHECK bool process_ignore_user_signals(void);

/* Every signal gets its default action and is unblocked. */
void process_reset_signals(void);

/* A list over an array that ends in NULL, such as argv or environ. */
struct text_list process_words(struct arena *arena, char *const *words);

/*
 * This user's ids, name, home and shell, looked up once, as that may take a trip to a server. NULL
 * if there is no account; if that is for want of memory, the arena is marked.
 */
const struct passwd *process_account(struct arena *arena);

/* This user's name, or the user id in digits if it has none, as in many containers. */
const char *process_user(struct arena *arena);
const char *process_host(struct arena *arena);

/* The working folder, by the name that the user reached it by if $PWD is true. */
MUST_CHECK bool process_folder(struct arena *arena, const char **path, struct error *err);

/* Random hexadecimal digits; at most 64. */
MUST_CHECK bool random_hex(struct arena *arena, size_t digits, const char **text,
			   struct error *err);

/* A name with or without SIG in any case, or a number. */
MUST_CHECK bool parse_signal(const char *text, int64_t *number, struct error *err);
const char *signal_name(struct arena *arena, int64_t number);

#endif
