/* jobinfo JOB: each job of the reply to REQUEST_ADVICE, in paragraphs or as JSON. */
#ifndef TICKQ_DIALECT_SITE_STORY_H
#define TICKQ_DIALECT_SITE_STORY_H

#include "libcore/dialect/site/grid.h"
#include "libcore/model/request.h"

void site_tell_stories(const struct reply *reply, const struct terminal *terminal, struct buf *out);
void site_stories_json(const struct reply *reply, struct buf *out);

#endif
