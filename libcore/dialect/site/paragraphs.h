/* What is told of one job. For story.c, which has the order and the headings. */
#ifndef TICKQ_DIALECT_SITE_PARAGRAPHS_H
#define TICKQ_DIALECT_SITE_PARAGRAPHS_H

#include "libcore/model/request.h"

struct story {
	struct arena *arena;
	const struct reply *reply;
	const struct job *job;
	const struct counsel *counsel;
};

/*
 * Each adds lines of any length, or none if it has nothing to say of such a job. A line that starts
 * with a blank is an item, which is not wrapped.
 */
typedef void paragraph_fn(const struct story *story, struct text_list *lines);

/* In paragraphs_run.c. */
paragraph_fn tell_request, tell_cost, tell_tasks, tell_run, tell_note, tell_ending, tell_use,
	tell_points;

/* In paragraphs_wait.c. */
paragraph_fn tell_reason, tell_line, tell_start, tell_offers;

/* Adds a line, and the same for a clause, which gets its capital and its full stop. */
void story_say(const struct story *story, struct text_list *lines, const char *format, ...)
	PRINTF_LIKE(3, 4);
void story_state(const struct story *story, struct text_list *lines, const char *clause);

/* The first few, and how many more. */
const char *story_nodes(const struct story *story, struct text_list nodes);

/* In the present or last run, as parts of what it held; NaN if there is no telling. */
double story_cpu_efficiency(const struct story *story);
double story_memory_efficiency(const struct story *story);

/* Charged and not refunded, with what is running. */
int64_t story_points(const struct story *story);

/* The command that takes up an offer. */
const char *story_command(const struct story *story, const struct offer *offer);

#endif
