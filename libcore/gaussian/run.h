/* What the job script has done on the node, round Gaussian itself. The job's folder is the current
 * one. */
#ifndef TICKQ_GAUSSIAN_RUN_H
#define TICKQ_GAUSSIAN_RUN_H

#include "libcore/base/buf.h"
#include "libcore/gaussian/deck.h"

/* The folder that run_begin made; a script may change GAUSS_SCRDIR. */
#define SCRATCH_VARIABLE "TICKQ_GAUSSIAN_SCRATCH"

struct gaussian_run {
	struct arena *arena;
	const char *family, *input, *copy, *log;
	const char *fresh_checkpoint; /* or NULL */
	int64_t cores, gpus, memory;
	int64_t done_before; /* parts of the input that the copy left out when it was submitted */
	bool counts_threads, saves_scratch;
};

/*
 * If the job has run before, makes the copy a restart. Adds lines of shell that set its variables,
 * and `finished` if an earlier run of the job left nothing for Gaussian to do.
 */
MUST_CHECK bool run_begin(const struct gaussian_run *run, struct buf *variables, struct error *err);

/* Keeps the job's note up to date until SIGTERM, and then says in it how to go on. */
MUST_CHECK bool run_watch(const struct gaussian_run *run, struct error *err);

/* Removes the scratch folder. Fails, with the cause, unless Gaussian has succeeded. */
MUST_CHECK bool run_end(const struct gaussian_run *run, int64_t status, struct error *err);

/* When the script has nothing left to do. */
void run_tidy(const struct gaussian_run *run);

/* Replaces the job's note, if it has one. */
void run_note(const char *text);

MUST_CHECK bool run_read_copy(const struct gaussian_run *run, struct surroundings *around,
			      struct deck *deck, struct error *err);

#endif
