/*
 * Grid Engine's lists of jobs: ids, ID.TASKS, names and patterns, separated by commas or given as
 * words. A list is parsed, the listing that it needs is asked for, and the two are matched.
 */
#ifndef TICKQ_DIALECT_GE_SELECTION_H
#define TICKQ_DIALECT_GE_SELECTION_H

#include "libcore/dialect/asker.h"

struct ge_item {
	const char *text;     /* as it was written, without its tasks */
	bool is_name;	      /* or a pattern; "all" is the pattern "*" */
	int64_t number;	      /* otherwise */
	const char *server;   /* of an id in PBS's form; else empty */
	struct indices tasks; /* none for the whole job */
};

struct ge_selection {
	struct LIST_OF(struct ge_item) items;
	struct text_list users; /* patterns; only their jobs match. None for anybody's. */
	const char *caller; /* if set, and there are no users, names match only this one's jobs */
};

/* Adds the items of one word. 41.head and 42[3] are taken too. ERROR_VALUE if one is malformed. */
MUST_CHECK bool ge_selection_add(struct arena *arena, struct ge_selection *selection,
				 const char *word, struct error *err);

/* -t: narrows the last item to FIRST[-LAST[:STEP]]. */
MUST_CHECK bool ge_selection_narrow(struct arena *arena, struct ge_selection *selection,
				    const char *range, struct error *err);

/* The listing to match it against. Its failures mean nothing: such items just find no job. */
struct request ge_selection_request(struct arena *arena, const struct ge_selection *selection);

/* An unfinished job that an item stands for; or none, if it stands for none. */
struct ge_match {
	const struct ge_item *item;
	const struct job *job;
	struct job_list records; /* of its tasks, if the listing has them; by index */
};
struct ge_match_list LIST_OF(struct ge_match);

/* In the order of the items, and for each in the order of the listing. */
struct ge_match_list ge_selection_match(struct arena *arena, const struct ge_selection *selection,
					const struct reply *listing);

/* Appends the ids of whole jobs: those that are written, and then those that the names match. */
MUST_CHECK bool ge_selection_ids(const struct asker *asker, const struct ge_selection *selection,
				 struct text_list *ids, struct error *err);

/*
 * The unfinished tasks that the item names, ascending; at most SELECTION_LIMIT + 1 of them. A job
 * that is not an array counts as its own task 1.
 */
struct int_list ge_match_tasks(struct arena *arena, const struct ge_match *match);

/* The record of one task, or NULL if it has none yet. */
const struct job *ge_match_record(const struct ge_match *match, int64_t index);

/* What a request calls that task; with NO_INDEX, the whole job. */
const char *ge_match_name(struct arena *arena, const struct ge_match *match, int64_t index);

/* Whether only Grid Engine could mean anything by the word: a name, ID.TASKS or a comma list. */
bool ge_word_is_telling(const char *word);

#endif
