/* A report in each format. Whatever a name holds, it stays text. */
#ifndef TICKQ_REPORT_WRITERS_H
#define TICKQ_REPORT_WRITERS_H

#include "libcore/dialect/site/grid.h"
#include "libcore/report/figures.h"

MUST_CHECK bool report_text(const struct usage_report *report, const struct terminal *terminal,
			    struct buf *out, struct error *err);

/* One table as it is; or several, with a line for each figure. */
void report_csv(const struct usage_report *report, struct buf *out);

void report_json(const struct usage_report *report, struct buf *out);

/* One page with no script, which loads nothing, and whose size does not grow with the jobs. */
MUST_CHECK bool report_html(const struct usage_report *report, struct buf *out, struct error *err);

#endif
