/* qrsh and qlogin: a job whose streams are those of the command that submits it. */
#ifndef TICKQ_CMD_GE_SESSION_H
#define TICKQ_CMD_GE_SESSION_H

#include "cmd/cli.h"

/* `command` has the name, the usage and the summary. */
int ge_session_main(struct command command, char **argv);

#endif
