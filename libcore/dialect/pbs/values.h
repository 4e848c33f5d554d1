/* The small grammars of qsub's option values. */
#ifndef TICKQ_DIALECT_PBS_VALUES_H
#define TICKQ_DIALECT_PBS_VALUES_H

#include "libcore/model/request.h"

/*
 * [[[[CC]YY]MM]DD]hhmm[.SS] in local time. If that has passed, the smallest omitted field advances.
 */
MUST_CHECK bool pbs_parse_date(const char *text, int64_t now, int64_t *date, struct error *err);

/* NAME[=VALUE][,...]; quotes or a backslash protect a comma. A bare name is looked up in
 * `environment`. It appends, also a name that is there already. */
MUST_CHECK bool pbs_parse_variables(struct arena *arena, const char *text,
				    const struct text_list *environment,
				    struct text_list *variables, struct text_list *notices,
				    struct error *err);

/* TYPE:JOB[:JOB...] */
MUST_CHECK bool pbs_parse_dependency(struct arena *arena, const char *text,
				     struct wanted_dependency_list *dependencies,
				     struct error *err);

/* RANGES[%LIMIT] */
MUST_CHECK bool pbs_parse_array(struct arena *arena, const char *text,
				struct submission *submission, struct error *err);

/* Of [HOST:]PATH. A colon ends a host's name only where it can hardly be anything else. */
const char *pbs_without_host(struct arena *arena, const char *path);

#endif
