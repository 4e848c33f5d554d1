/* Notices damage to stored bytes, but not forgery. Its values are part of the spool's format. */
#ifndef TICKQ_BASE_CHECKSUM_H
#define TICKQ_BASE_CHECKSUM_H

#include "libcore/base/prelude.h"

/* `earlier` is the sum of what comes before these bytes, or 0. */
uint32_t checksum(uint32_t earlier, const void *data, size_t size);

#endif
