/* Grid Engine's forms of qdel, qhold and qrls, and what qmod shares with them. */
#ifndef TICKQ_CMD_GE_CONTROL_H
#define TICKQ_CMD_GE_CONTROL_H

#include "cmd/cli.h"
#include "libcore/dialect/ge/control.h"

extern const struct form ge_qdel_form, ge_qhold_form, ge_qrls_form;

/* Their `tell`. */
enum dialect ge_control_tell(struct cli *cli, enum dialect usual);

/* One listing and one change, however many jobs; prints the account, and sets the status. */
MUST_CHECK bool ge_control_carry_out(struct cli *cli, struct ge_order *order, struct error *err);

/* Asks the service and prints its warnings, but leaves failures in the reply. */
MUST_CHECK bool ge_control_call(struct cli *cli, const struct request *request, struct reply *reply,
				struct error *err);

/* A `report` for commands that exit with 1 whatever went wrong. */
void ge_control_report(struct cli *cli, const struct failure *failure);

#endif
