/* What g16sub learns from the service: how the site runs Gaussian, and what size of job fits. */
#ifndef TICKQ_MODEL_GAUSSIAN_H
#define TICKQ_MODEL_GAUSSIAN_H

#include "libcore/base/units.h"
#include "libcore/model/resources.h"

struct revision {
	const char *name;
	const char *family;	    /* g16 or g09 */
	const char *root, *command; /* each may be empty */
	struct text_list setup;	    /* lines of bash */
};
struct revision_list LIST_OF(struct revision);

struct gaussian_site {
	struct revision_list revisions;		  /* the first of each family is its default */
	int64_t cores, memory_per_core, walltime; /* defaults */
	int64_t memory_percent;			  /* of a job's, for %Mem; 0 for the usual rule */
	bool allows_linda, has_job_types;
	const char *scratch_folder; /* empty for each node's own */
};

#define GAUSSIAN_DEFAULTS \
	{ \
		.cores = 8, .memory_per_core = 2048 * MIB, .walltime = 72 * HOUR_S \
	}

/* What would be accepted, with no more memory, GPUs or time than was asked. */
struct fit {
	struct amount amount; /* more cores only if no fewer would do */
	int64_t walltime;
	bool memory_is_fixed; /* it comes with the cores, and may be more than was asked */
	const char *why_smaller,
		*why_shorter; /* the refusals of the cores or GPUs, and of the time */

	/* If it has too little memory: the least change that would have enough, if there is one. */
	int64_t roomy_cores;
	const char *roomy_type;
};

extern const struct schema gaussian_site_schema, fit_schema;

#endif
