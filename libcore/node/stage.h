/* The shepherd's side of staging: it has a porter do the work, and ends it if need be. */
#ifndef TICKQ_NODE_STAGE_H
#define TICKQ_NODE_STAGE_H

#include "libcore/node/watch.h"

/* False, with the ending in `state`, if the job is to go no further. */
MUST_CHECK bool stage_in(struct shepherd *shepherd);

/*
 * When the job's last process is gone; adds to the ending, and is then true. `tell` gets a line for
 * the error file.
 */
MUST_CHECK bool stage_out(struct shepherd *shepherd, bool keeps_output, struct buf *tell);

#endif
