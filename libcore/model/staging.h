/* The files that a node copies before a job's script and after it. */
#ifndef TICKQ_MODEL_STAGING_H
#define TICKQ_MODEL_STAGING_H

#include "libcore/base/codec.h"

/* Relative paths start in the sandbox, or else in the home folder of their host. */
struct transfer {
	const char *here, *host, *there;
};
struct transfer_list LIST_OF(struct transfer);

struct staging {
	struct transfer_list in, out;
	const char *sandbox;		/* a folder to make in the home folder, or empty */
	struct text_list discards;	/* files to remove if all has gone well */
	struct text_list sharing_hosts; /* taken to have this node's network file systems */
	struct text_list ssh_options;
	int64_t patience_s; /* for each direction */
	bool resumes;	    /* it goes on from the files of an earlier run */
	bool may_resume;    /* if its walltime ends, a later run will */
};

extern const struct schema staging_schema;

#endif
