/* The figures of one chronicle over a period; qreport(1) defines each table and column. */
#ifndef TICKQ_REPORT_FIGURES_H
#define TICKQ_REPORT_FIGURES_H

#include "libcore/report/table.h"
#include "libcore/report/utilisation.h"

#define COMPARED_LIMIT 4 /* side by side */

enum topic {
	TOPIC_SUMMARY,
	TOPIC_UTILISATION,
	TOPIC_ABSENCES,
	TOPIC_SIZE,
	TOPIC_WALLTIME,
	TOPIC_ACCURACY,
	TOPIC_WAIT,
	TOPIC_GROUPS,
	TOPIC_USERS,
	TOPIC_JOBS,
	TOPIC_COUNT
};

#define TOPIC_BIT(topic) (1U << (topic))
#define USUAL_TOPICS (TOPIC_BIT(TOPIC_JOBS) - 1)

/* The columns of TOPIC_GROUPS and TOPIC_USERS. */
enum {
	HOLDER_NAME,
	HOLDER_SHARE,
	HOLDER_USAGE,
	HOLDER_HOURS,
	HOLDER_JOBS,
	HOLDER_WAIT,
	HOLDER_POINTS
};

extern const struct table_form table_forms[TOPIC_COUNT];

struct report_options {
	struct period period; /* each chronicle's own is cut to it */
	enum pace pace;	      /* PACE_COUNT: that which gives about `steps` */
	int64_t steps;
	double target;
	unsigned topics;
};

struct figures {
	struct timeline timeline;
	struct utilisation utilisation;
	struct table tables[TOPIC_COUNT];
};

struct usage_report {
	struct report_options options;
	struct LIST_OF(struct figures) runs; /* at least one */
};

/* Fills in `runs`, by the options. */
MUST_CHECK bool report_make(struct arena *arena, const struct chronicle_list *chronicles,
			    struct usage_report *report, struct error *err);

/* The summary's figure with that key, which must be there. */
double summary_figure(const struct figures *figures, const char *key);

/* Whether any run has a figure in that column of the summary. */
bool summary_knows(const struct usage_report *report, size_t column);

/* Whether no job ran; and whether a table has anything in it for a reader. */
bool figures_are_idle(const struct figures *figures);
bool topic_has_news(const struct figures *figures, enum topic topic);

#endif
