/* What the actions of qadm share. Those on tickets and points are in allotting.c. */
#ifndef TICKQ_CMD_ADMIN_ACTIONS_H
#define TICKQ_CMD_ADMIN_ACTIONS_H

#include "cmd/cli.h"
#include "libcore/admin/recruit.h"

struct qadm_settings {
	struct admin admin;
	struct instance instance;
	struct text_list operands; /* after the action's own words */
	struct recruitment recruitment;
	const char *duration, *until, *why, *qconf, *output;
	bool force, timer, carry, all, json;
};

/* The number of operands has been checked against the table in qadm.c. */
typedef bool qadm_action(struct cli *cli, struct qadm_settings *settings, struct error *err);

qadm_action qadm_tickets, qadm_grant_or_revoke, qadm_refund, qadm_open_period, qadm_list_ledger,
	qadm_import_usage;

#endif
