/* Grid Engine's qalter. */
#ifndef TICKQ_CMD_GE_QALTER_H
#define TICKQ_CMD_GE_QALTER_H

#include "cmd/cli.h"

extern const struct form ge_qalter_form;

#endif
