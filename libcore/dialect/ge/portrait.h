/* qstat -j: all about some jobs, as text or as XML. */
#ifndef TICKQ_DIALECT_GE_PORTRAIT_H
#define TICKQ_DIALECT_GE_PORTRAIT_H

#include "libcore/dialect/ge/asked.h"
#include "libcore/dialect/ge/document.h"
#include "libcore/dialect/view.h"

/* The listing has details, unfinished tasks and successions; unless only the reasons why its jobs
 * wait are wanted. A job with the number 0 has not been submitted. */
MUST_CHECK bool ge_show_portraits(const struct reply *listing, bool only_reasons, bool xml,
				  struct sink *sink, struct error *err);

void ge_show_unknown_xml(const struct text_list *names, struct buf *out);

/* The rest is for the two layouts. */

struct ge_portrait {
	const struct job *job;
	const struct job_detail *detail;
	struct job_list runs; /* its unfinished tasks that have records; or the job itself */
	struct ge_asked asked;
	struct ge_predecessors before;
	struct text_list successors, array_successors;
	struct text_list origin; /* HOME=..., for sge_o_home and its kin */
	struct text_list variables, arguments, recipients, context;
	struct text_list reasons; /* for waiting; then its notices */
	const char *account, *script, *mail_letters;
	int64_t group_id; /* negative if this host does not know the group */
};

void ge_portrait_text(struct arena *arena, const struct ge_portrait *portrait, struct buf *out);
void ge_portrait_xml(struct arena *arena, const struct ge_portrait *portrait,
		     struct document *document);

/* The number that Grid Engine gives a run: its index, or 1. */
int64_t ge_task_number(const struct job *run);

/* For one in state Eqw. */
const char *ge_error_reason(struct arena *arena, const struct job *run);

#endif
