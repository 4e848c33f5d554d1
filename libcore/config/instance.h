/* Where this user's instance of tickq lives. */
#ifndef TICKQ_CONFIG_INSTANCE_H
#define TICKQ_CONFIG_INSTANCE_H

#include "libcore/base/arena.h"

/* Set in a job that runs on another node, to the name of the host that has the spool. */
#define HEAD_VARIABLE "TICKQ_HEAD"

struct instance {
	const char *home; /* absolute */
	const char *config_path;
	const char *spool_folder; /* private, and on local disk */
	const char *notice; /* set on the first use of a spool that could not be in the home */
};

/* Takes $TICKQ_HOME, else $XDG_STATE_HOME/tickq, else ~/.local/state/tickq; makes the folders. */
MUST_CHECK bool instance_locate(struct arena *arena, struct instance *instance, struct error *err);

#endif
