/* Host ranges: cn[01-16], gpu[1,3,5-7]-ib, rack[1-2]n[1-4]. Leading zeros are kept. */
#ifndef TICKQ_BASE_HOSTRANGE_H
#define TICKQ_BASE_HOSTRANGE_H

#include "libcore/base/arena.h"

#define HOST_LIMIT 100000
#define HOST_NAME_LIMIT 253

/* Letters, digits, '.', '_' and '-', and nothing that ssh could take for an option. */
bool host_name_is_valid(const char *name);

/* Adds each name to the list, which may not grow past HOST_LIMIT. */
MUST_CHECK bool hostrange_expand(struct arena *arena, const char *range, struct text_list *names,
				 struct error *err);

#endif
