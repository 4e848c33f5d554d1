/*
 * A Grid Engine job may name several queues and hosts, and a range of slots; one of ours has one
 * queue and one size. Dry runs settle them when it is submitted.
 */
#ifndef TICKQ_DIALECT_GE_PLACING_H
#define TICKQ_DIALECT_GE_PLACING_H

#include "libcore/dialect/asker.h"
#include "libcore/dialect/ge/options.h"

/*
 * Takes the first place where the job would start now, with the most slots that would; or else
 * the first that accepts it, with the least. `job` is NULL, or the one that is being altered.
 */
MUST_CHECK bool ge_place(const struct asker *asker, struct ge_settings *settings,
			 const struct job *job, struct error *err);

#endif
