#include "libcore/model/advice.h"

SCHEMA(advice_query, CHOICE(1, advice_query, scope, ADVICE_SCOPE_COUNT));

SCHEMA(estimate, CHOICE(1, estimate, prospect, PROSPECT_COUNT), VALUE(2, estimate, start),
       VALUE(3, estimate, last_start), VALUE(4, estimate, is_rough));

SCHEMA(rival, RECORD(1, rival, id, job_id), VALUE(2, rival, is_array), VALUE(3, rival, owner),
       VALUE(4, rival, cores), VALUE(5, rival, walltime), RECORD(6, rival, estimate, estimate),
       VALUE(7, rival, tasks));

SCHEMA(line_view, VALUE(1, line_view, place), VALUE(2, line_view, length),
       VALUE(3, line_view, rivals), VALUE(4, line_view, rival_cores),
       RECORDS(5, line_view, first_rivals, rival), VALUE(6, line_view, has_room));

SCHEMA(offer, VALUE(1, offer, is_shorter), VALUE(2, offer, is_smaller), RECORD(3, offer, job, job),
       RECORD(4, offer, chunk, chunk));

SCHEMA(counsel, RECORD(1, counsel, estimate, estimate), VALUES(2, counsel, nodes),
       RECORD(3, counsel, after_job, job_id), VALUE(4, counsel, after_window),
       VALUE(5, counsel, limit_running), VALUE(6, counsel, limit_kept),
       RECORD(7, counsel, line, line_view), VALUE(8, counsel, was_searched),
       RECORDS(9, counsel, offers, offer), VALUE(10, counsel, running_points));

SCHEMA(sample, RECORD(1, sample, job, job), RECORD(2, sample, chunk, chunk),
       RECORD(3, sample, estimate, estimate));

SCHEMA(advice, RECORDS(1, advice, counsels, counsel), RECORDS(2, advice, samples, sample));
