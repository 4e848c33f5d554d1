/* showlim's layouts: points, limits and disk quotas, as tables and sentences or as JSON. */
#ifndef TICKQ_DIALECT_SITE_SHOWLIM_H
#define TICKQ_DIALECT_SITE_SHOWLIM_H

#include "libcore/base/disk.h"
#include "libcore/base/json.h"
#include "libcore/dialect/site/grid.h"
#include "libcore/model/request.h"

struct showlim {
	bool points, members, limits, disk; /* the parts to show */
	bool every_project;		    /* else the tables have only the first */
	struct reply reply;		    /* to REQUEST_STANDING, for points or limits */
	struct disk_list disks;
};

void showlim_show(struct buf *out, const struct showlim *showlim, const struct terminal *terminal);
void showlim_show_json(struct buf *out, const struct showlim *showlim);

/* NO_LIMIT is null. */
void site_json_limit(struct json *json, const char *key, int64_t limit);

#endif
