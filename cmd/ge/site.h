/* The queues, the nodes and their instances, for Grid Engine's commands that look at them. */
#ifndef TICKQ_CMD_GE_SITE_H
#define TICKQ_CMD_GE_SITE_H

#include "cmd/cli.h"
#include "libcore/dialect/ge/instances.h"

/*
 * `patterns` are the QUEUE[@NODE] that the user gave. A site that defines no queues gets any that
 * they name; and in them "default" becomes the name of the default queue.
 */
MUST_CHECK bool ge_site_fetch(struct cli *cli, struct text_list *patterns, struct ge_site *site,
			      struct error *err);

#endif
