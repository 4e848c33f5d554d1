/* What TORQUE's dialect adds to qdel, qhold and qrls. */
#ifndef TICKQ_CMD_TORQUE_CONTROL_H
#define TICKQ_CMD_TORQUE_CONTROL_H

#include "cmd/cli.h"

struct job_control {
	struct request request; /* first, as the options of PBS are given the whole */
	const char *tasks;
	bool has_delay, has_message;
};

extern const struct option torque_hold_options[], torque_delete_options[];

/* Their `run`, in both dialects of PBS. */
MUST_CHECK bool control_jobs(struct cli *cli, void *settings, struct error *err);

#endif
