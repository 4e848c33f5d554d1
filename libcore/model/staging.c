#include "libcore/model/staging.h"

SCHEMA(transfer, VALUE(1, transfer, here), VALUE(2, transfer, host), VALUE(3, transfer, there));

SCHEMA(staging, RECORDS(1, staging, in, transfer), RECORDS(2, staging, out, transfer),
       VALUE(3, staging, sandbox), VALUES(4, staging, discards), VALUES(5, staging, sharing_hosts),
       VALUES(6, staging, ssh_options), VALUE(7, staging, patience_s), VALUE(8, staging, resumes),
       VALUE(9, staging, may_resume));
