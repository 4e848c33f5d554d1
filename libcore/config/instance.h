/* Which instance of tickq a command belongs to, and where that lives. */
#ifndef TICKQ_CONFIG_INSTANCE_H
#define TICKQ_CONFIG_INSTANCE_H

#include "libcore/config/config.h"

/* Set in a personal job that runs on another node, to the name of the host that has the spool. */
#define HEAD_VARIABLE "TICKQ_HEAD"

enum instance_kind {
	INSTANCE_PERSONAL,
	INSTANCE_SHARED, /* and this is its head */
	INSTANCE_REMOTE, /* shared, and its head is another host: only `head` and `gate` are set */
};

struct instance {
	enum instance_kind kind;
	const char *home; /* absolute; has the configuration and the hooks */
	const char *config_path, *log_path;
	const char *spool_folder; /* private, and on local disk */
	const char *notice; /* set on the first use of a spool that could not be in the home */
	const char *head, *gate;
};

extern const struct instance shared_instance;

/*
 * Takes $TICKQ_HOME; else the machine's shared instance; else $XDG_STATE_HOME/tickq, else
 * ~/.local/state/tickq. Makes the folders of a personal one.
 */
MUST_CHECK bool instance_locate(struct arena *arena, struct instance *instance, struct error *err);

/* Where its configuration would be, or NULL if on another host. This makes nothing. */
const char *instance_config_path(struct arena *arena);

/* The file's text. A shared instance's must be there, not be empty, and be root's alone. */
MUST_CHECK bool instance_read_config(struct arena *arena, const struct instance *instance,
				     struct bytes *text, struct error *err);

/* Parses it, and applies what differs between the kinds of instance. */
MUST_CHECK bool instance_parse_config(struct arena *arena, const struct instance *instance,
				      struct bytes text, struct config *config, struct error *err);

/* The options of ssh by which a user, rather than sched, reaches a node; NULL for the head. */
struct text_list instance_user_ssh_options(struct arena *arena, const struct instance *instance,
					   const struct node *node);

#endif
