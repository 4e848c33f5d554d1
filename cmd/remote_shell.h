/* The remote shell of MPI launchers: pbs_tmrsh, and qrsh -inherit. */
#ifndef TICKQ_CMD_REMOTE_SHELL_H
#define TICKQ_CMD_REMOTE_SHELL_H

int remote_shell_main(const char *name, char **argv);

#endif
