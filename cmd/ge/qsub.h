/* Grid Engine's qsub. */
#ifndef TICKQ_CMD_GE_QSUB_H
#define TICKQ_CMD_GE_QSUB_H

#include "cmd/cli.h"
#include "libcore/dialect/script.h"

extern const struct form ge_qsub_form;

/* Where the script is kept, if it is read to tell the dialect. */
extern struct script_copy *const ge_qsub_script;

#endif
