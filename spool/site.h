/* What the spool holds besides jobs: nodes, usage, and the last configuration that was good. */
#ifndef TICKQ_SPOOL_SITE_H
#define TICKQ_SPOOL_SITE_H

#include "libcore/model/node.h"
#include "libcore/model/shares.h"
#include "spool/spool.h"

/* Sorted by name. */
MUST_CHECK bool node_records_load(struct txn *txn, struct node_record_list *records,
				  struct error *err);

/* A node that has no record gets an empty one. */
MUST_CHECK bool node_record_load(struct txn *txn, const char *name, struct node_record *record,
				 struct error *err);
MUST_CHECK bool node_record_store(struct txn *txn, const struct node_record *record,
				  struct error *err);

MUST_CHECK bool usage_load(struct txn *txn, struct usage_list *usage, struct error *err);

/* Adds to the stored usage of the same user and project. */
MUST_CHECK bool usage_charge(struct txn *txn, const struct usage *charge, struct error *err);

/* Empty if none was stored. Storing the same text again writes nothing. */
MUST_CHECK transaction_fn good_config_load;  /* into a struct bytes */
MUST_CHECK transaction_fn good_config_store; /* from one */

#endif
