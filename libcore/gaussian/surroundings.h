/* Where a job will run, and how to look from there for a file that its input names. */
#ifndef TICKQ_GAUSSIAN_SURROUNDINGS_H
#define TICKQ_GAUSSIAN_SURROUNDINGS_H

#include "libcore/gaussian/findings.h"

struct surroundings {
	struct arena *arena;
	const char *folder;	  /* absolute: the job's */
	const char *input_folder; /* absolute: the one that holds the input */
	struct text_list environment;
	bool waits; /* for another job, which may make what is missing */
};

bool file_exists(const char *path);

/* With its $VARIABLES replaced as far as they are known. */
const char *surroundings_expand(const struct surroundings *around, const char *name);

/* Absolute, for a name that is relative to the job's folder. */
const char *surroundings_path(const struct surroundings *around, const char *name);

/* The path of a file that is not in the job's folder but is beside the input; or NULL. */
const char *surroundings_stray(const struct surroundings *around, const char *name);

/* Reports something missing: as an error, unless it may be there when and where the job runs. */
void surroundings_lack(const struct surroundings *around, struct findings *findings,
		       struct place place, const char *name, const char *complaint);

#endif
