/*
 * Charging for work on the front-end host outside any job. A file is known by its first record,
 * whatever its name, and the spool keeps how many of its records are charged. All files are
 * charged, or none.
 */
#ifndef TICKQ_ADMIN_FRONTEND_H
#define TICKQ_ADMIN_FRONTEND_H

#include "libcore/config/instance.h"
#include "libcore/model/ledger.h"

struct importation {
	int64_t fresh, seen; /* records that are new; that were charged before */
	struct posting_list entries;
};

MUST_CHECK bool frontend_import(const struct instance *instance, struct arena *arena,
				const struct text_list *paths, struct importation *outcome,
				struct error *err);

#endif
