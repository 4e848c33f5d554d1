/* The charts of the HTML report. Their colours are classes of its style sheet. */
#ifndef TICKQ_REPORT_SVG_H
#define TICKQ_REPORT_SVG_H

#include "libcore/report/figures.h"
#include "libcore/report/occupancy.h"

#define GROUP_COLOURS 8 /* the classes g0 and up; g8 is for the other groups */

/* Text for an element or a quoted attribute. What is very long loses its end. */
void markup_text(struct buf *out, const char *text);

void svg_utilisation(struct buf *out, const struct figures *run, double target);
void svg_raster(struct buf *out, const struct timeline *timeline, const struct raster *raster);

/* `holders` is a table of groups or users, whose first rows get the colours. */
void svg_close_up(struct buf *out, const struct timeline *timeline, const struct close_up *close_up,
		  const struct table *holders);

/* A distribution of one run, on a scale that suits all. */
void svg_histogram(struct buf *out, const struct usage_report *report, const struct figures *run,
		   enum topic topic);

#endif
