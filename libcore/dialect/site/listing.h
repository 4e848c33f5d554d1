/* jobinfo's lists of unfinished jobs, from the reply to REQUEST_LIVE. */
#ifndef TICKQ_DIALECT_SITE_LISTING_H
#define TICKQ_DIALECT_SITE_LISTING_H

#include "libcore/dialect/site/grid.h"
#include "libcore/dialect/view.h"

/* The last two need the reply to have details. */
enum listing_form { LISTING_PLAIN, LISTING_MEMORY, LISTING_FOLDERS, LISTING_JSON };

/* With no jobs there is no table. An array is listed for as long as it has tasks yet to start. */
MUST_CHECK bool site_list_jobs(const struct reply *reply, enum listing_form form,
			       const struct terminal *terminal, struct sink *sink,
			       struct error *err);

#endif
