#include "libcore/model/gaussian.h"

SCHEMA(revision, VALUE(1, revision, name), VALUE(2, revision, family), VALUE(3, revision, root),
       VALUE(4, revision, command), VALUES(5, revision, setup));

SCHEMA(gaussian_site, RECORDS(1, gaussian_site, revisions, revision),
       VALUE(2, gaussian_site, cores), VALUE(3, gaussian_site, memory_per_core),
       VALUE(4, gaussian_site, walltime), VALUE(5, gaussian_site, memory_percent),
       VALUE(6, gaussian_site, allows_linda), VALUE(7, gaussian_site, scratch_folder),
       VALUE(8, gaussian_site, has_job_types));

SCHEMA(fit, RECORD(1, fit, amount, amount), VALUE(2, fit, walltime), VALUE(3, fit, memory_is_fixed),
       VALUE(4, fit, why_smaller), VALUE(5, fit, why_shorter), VALUE(6, fit, roomy_cores),
       VALUE(7, fit, roomy_type));
