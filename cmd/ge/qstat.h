/* Grid Engine's qstat. */
#ifndef TICKQ_CMD_GE_QSTAT_H
#define TICKQ_CMD_GE_QSTAT_H

#include "cmd/cli.h"

extern const struct form ge_qstat;

/* Whether only Grid Engine's qstat could mean anything by these words. */
bool ge_qstat_is_meant(const struct text_list *words);

#endif
