/* What qhost shows. */
#ifndef TICKQ_DIALECT_GE_HOST_LAYOUTS_H
#define TICKQ_DIALECT_GE_HOST_LAYOUTS_H

#include "libcore/dialect/ge/instances.h"

struct ge_host_style {
	bool queues, jobs, offers, xml, no_topology;
	struct text_list hosts, users; /* patterns; none means all */
	struct text_list offer_names;  /* none means all */
	struct text_list resources;    /* NAME[=VALUE], all of which a host must offer */
};

/* Fails, with nothing shown, if one of the hosts matches no node or a resource is unknown. */
MUST_CHECK bool ge_show_hosts(const struct ge_site *site, const struct ge_host_style *style,
			      struct buf *out, struct error *err);

#endif
