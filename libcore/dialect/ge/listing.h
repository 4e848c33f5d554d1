/* The listings of Grid Engine's qstat: which lines there are. A layout says how they look. */
#ifndef TICKQ_DIALECT_GE_LISTING_H
#define TICKQ_DIALECT_GE_LISTING_H

#include "libcore/dialect/ge/document.h"
#include "libcore/dialect/ge/entries.h"
#include "libcore/dialect/view.h"

struct ge_style {
	bool xml, by_queue, hides_empty, long_queue_names;
	bool extended, urgency, priorities, requests, hides_binding;
	bool each_task, each_slot, task_columns;
	bool offers;
	struct text_list offer_names; /* none for all */
	const char *explained;	      /* states of instances */
};

MUST_CHECK bool ge_show_listing(struct arena *arena, const struct ge_entries *entries,
				const struct ge_instance_list *instances,
				const struct ge_style *style, struct sink *sink, struct error *err);

/* qstat -g c */
void ge_show_queue_sums(const struct ge_queue_sum_list *sums, bool extended, struct buf *out);
void ge_show_queue_sums_xml(const struct ge_queue_sum_list *sums, bool extended, struct buf *out);

/* The rest is for the layouts. */

enum ge_section { GE_PLACED, GE_PENDING, GE_FINISHED };

struct ge_row {
	const struct ge_entry *entry;
	enum ge_section section;
	const char *instance, *tasks; /* empty for none */
	const char *role;	      /* MASTER, SLAVE or empty */
	int64_t slots;
	bool is_repeat; /* of the job above, for another of its slots */
};

struct ge_page {
	const struct ge_style *style;
	struct buf *out;
	struct arena *scratch;
	struct document document;
	size_t rows; /* so far */
	int64_t last_date;
	char last_date_text[32];
};

struct ge_layout {
	void (*begin)(struct ge_page *page);
	void (*begin_instance)(struct ge_page *page, const struct ge_instance *instance,
			       const struct ge_offer_list *offers);
	void (*end_instance)(struct ge_page *page);
	void (*begin_section)(struct ge_page *page, enum ge_section section, bool is_empty);
	void (*row)(struct ge_page *page, const struct ge_row *row);
	void (*end)(struct ge_page *page);
};

extern const struct ge_layout ge_text_layout, ge_xml_layout;

/* Whether rows have the time of the submission or start. */
bool ge_style_has_time(const struct ge_style *style);
int64_t ge_row_time(const struct ge_row *row);

#endif
