#include "libcore/model/history.h"

SCHEMA(past_job, RECORD(1, past_job, id, job_id), VALUE(2, past_job, is_array),
       VALUE(3, past_job, name), VALUE(4, past_job, owner), VALUE(5, past_job, group),
       VALUE(6, past_job, project), VALUE(7, past_job, queue), VALUE(8, past_job, jobtype),
       VALUE(9, past_job, nodes), VALUE(10, past_job, command), VALUE(11, past_job, reason),
       VALUE(12, past_job, submitted), VALUE(13, past_job, started), VALUE(14, past_job, ended),
       VALUE(15, past_job, reruns), RECORD(16, past_job, amount, amount),
       RECORD(17, past_job, used, consumption), RECORD(18, past_job, ending, ending),
       VALUE(19, past_job, charged), VALUE(20, past_job, refunded), VALUE(21, past_job, has_note),
       VALUE(22, past_job, priority), VALUE(23, past_job, reservation),
       CHOICE(24, past_job, dialect, DIALECT_COUNT), VALUE(25, past_job, account),
       VALUES(26, past_job, traits), RECORD(27, past_job, resources, resources));

SCHEMA(history, RECORDS(1, history, jobs, past_job), VALUE(2, history, is_charging));
