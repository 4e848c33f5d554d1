/* The files that Link 0 names: checkpoints above all. */
#ifndef TICKQ_GAUSSIAN_FILES_H
#define TICKQ_GAUSSIAN_FILES_H

#include "libcore/gaussian/deck.h"

/*
 * Mends paths from other machines, and gives each step a checkpoint; with `keeps_rwf`, a lasting
 * read-write file too. Returns the name that it made up for a checkpoint that is only written, or
 * "".
 */
const char *files_repair(const struct surroundings *around, struct deck *deck, const char *stem,
			 bool keeps_rwf, struct findings *findings);

struct files {
	struct text_list reads, writes; /* absolute, with links followed */
	struct text_list checkpoints;	/* that are left at the end, as the input names them */
};

/* For a deck that has been repaired. Reports what is to be read, or written in, and is missing. */
struct files files_survey(const struct surroundings *around, const struct deck *deck,
			  struct findings *findings);

#endif
