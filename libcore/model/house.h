/* The rules of the house: those general settings of a site that any of its users may read. */
#ifndef TICKQ_MODEL_HOUSE_H
#define TICKQ_MODEL_HOUSE_H

#include "libcore/model/rules.h"

struct house {
	bool has_queues; /* if not, a job may name any */
	int64_t default_walltime, default_memory, max_walltime;
	const char *default_project, *mail_from, *mail_domain;
	struct text_list managers, reservers; /* users and @groups */
	int64_t kill_delay, keep_history;
	struct limit_rule_list limits;
	struct counted_list counted;
	bool backfill;
	int64_t reservation_depth;
	struct text_list other_sections; /* the kinds of section that it has besides */
	int64_t notify_delay;
};

extern const struct schema house_schema;

#endif
