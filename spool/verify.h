/* A search of the whole spool for damage. Other transactions find only what they come across. */
#ifndef TICKQ_SPOOL_VERIFY_H
#define TICKQ_SPOOL_VERIFY_H

#include "spool/spool.h"

/* For spool_read, with no context. It reads every record, and accounts for every page. */
transaction_fn spool_verify;

#endif
