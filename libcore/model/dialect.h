/* The three presentations of one store of jobs. */
#ifndef TICKQ_MODEL_DIALECT_H
#define TICKQ_MODEL_DIALECT_H

#include "libcore/base/error.h"

#define DIALECT_VARIABLE "TICKQ_DIALECT"

/* Stored in the spool: add at the end. */
enum dialect { DIALECT_PBS, DIALECT_TORQUE, DIALECT_GE, DIALECT_COUNT };

extern const char *const dialect_names[DIALECT_COUNT];

/* Also takes the usual other names, in any case. `what` says where the text is from. */
MUST_CHECK bool dialect_parse(const char *what, const char *text, enum dialect *dialect,
			      struct error *err);

#endif
