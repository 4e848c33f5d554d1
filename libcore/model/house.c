#include "libcore/model/house.h"

#include "libcore/model/standing.h"

SCHEMA(limit_rule, CHOICE(1, limit_rule, kind, HOLDER_KIND_COUNT), VALUE(2, limit_rule, name),
       VALUE(3, limit_rule, jobtype), VALUE(4, limit_rule, is_tier),
       VALUE(5, limit_rule, allocation), RECORD(6, limit_rule, limits, limits));

SCHEMA(house, VALUE(1, house, has_queues), VALUE(2, house, default_walltime),
       VALUE(3, house, default_memory), VALUE(4, house, max_walltime),
       VALUE(5, house, default_project), VALUE(6, house, mail_from), VALUE(7, house, mail_domain),
       VALUES(8, house, managers), VALUES(9, house, reservers), VALUE(10, house, kill_delay),
       VALUE(11, house, keep_history), RECORDS(12, house, limits, limit_rule),
       RECORDS(13, house, counted, counted), VALUE(14, house, backfill),
       VALUE(15, house, reservation_depth), VALUES(16, house, other_sections),
       VALUE(17, house, notify_delay));
