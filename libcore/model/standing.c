#include "libcore/model/standing.h"

_Static_assert(MEASURE_COUNT == 3, "the schemas list each measure");

/* NOLINTBEGIN(bugprone-macro-parentheses): the name of a member cannot take them */
#define MEASURES(tag, owner, member) \
	VALUE(tag, owner, member[0]), VALUE((tag) + 1, owner, member[1]), \
		VALUE((tag) + 2, owner, member[2])
/* NOLINTEND(bugprone-macro-parentheses) */

SCHEMA(limits, VALUE(1, limits, eligible), VALUE(2, limits, submitted), MEASURES(10, limits, hard),
       MEASURES(20, limits, soft));

SCHEMA(holder_view, CHOICE(1, holder_view, kind, HOLDER_KIND_COUNT), VALUE(2, holder_view, name),
       VALUE(3, holder_view, jobtype), RECORD(4, holder_view, limits, limits),
       MEASURES(10, holder_view, running), MEASURES(20, holder_view, queued),
       MEASURES(30, holder_view, held));

SCHEMA(standing_view, VALUE(1, standing_view, user), VALUES(2, standing_view, projects),
       VALUE(3, standing_view, is_charging), VALUE(4, standing_view, period),
       VALUE(5, standing_view, period_began), VALUE(6, standing_view, demotion),
       RECORDS(7, standing_view, holders, holder_view));
