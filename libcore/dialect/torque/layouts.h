/* The output of the PBS commands in TORQUE's dialect. Filters and styles are those of PBS. */
#ifndef TICKQ_DIALECT_TORQUE_LAYOUTS_H
#define TICKQ_DIALECT_TORQUE_LAYOUTS_H

#include "libcore/dialect/pbs/layouts.h"

/* LAYOUT_FULL and comments need the reply to have details. */
MUST_CHECK bool torque_show_jobs(const struct reply *reply, const struct pbs_filter *filter,
				 const struct pbs_style *style, struct sink *sink,
				 struct error *err);

/* For XML, dates are seconds since the epoch. */
struct attributes torque_job_attributes(struct arena *arena, const struct job_view *view,
					const struct reply *reply, bool for_xml);

struct torque_node_style {
	bool brief, notes, xml;
	const char *states;   /* for `brief`: which nodes; NULL means those that take no jobs */
	const char *property; /* that the nodes must have, or NULL */
};

/* Whether the word may follow pbsnodes -l. */
bool torque_names_states(const char *word);
void torque_show_nodes(const struct reply *reply, const struct torque_node_style *style,
		       struct buf *out);

#endif
