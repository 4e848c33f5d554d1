/* Entries of the ledger, as qadm points shows them. */
#ifndef TICKQ_DIALECT_LEDGER_LAYOUTS_H
#define TICKQ_DIALECT_LEDGER_LAYOUTS_H

#include "libcore/base/json.h"
#include "libcore/model/ledger.h"

void show_ledger_heading(struct buf *out);
void show_entries(const struct posting_list *entries, struct buf *out);

/* As items of an array that is open. */
void show_entries_json(const struct posting_list *entries, struct json *json);

#endif
