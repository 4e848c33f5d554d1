/* What g16sub prints about one input. `reply` is that of its dry run; for JSON it may be NULL. */
#ifndef TICKQ_CMD_G16SUMMARY_H
#define TICKQ_CMD_G16SUMMARY_H

#include "libcore/base/buf.h"
#include "libcore/gaussian/draft.h"

void summary_show(struct buf *out, const struct gaussian_draft *draft, const struct reply *reply);

/* `id` is NULL unless it was submitted. */
void summary_json(struct buf *out, const struct gaussian_draft *draft, bool is_accepted,
		  const struct reply *reply, const char *id);

/* The line of --check. */
void summary_verdict(struct buf *out, const struct gaussian_draft *draft, bool is_accepted);

#endif
