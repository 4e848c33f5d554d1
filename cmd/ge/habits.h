/* How Grid Engine's commands that only look read their words, and say what is wrong. */
#ifndef TICKQ_CMD_GE_HABITS_H
#define TICKQ_CMD_GE_HABITS_H

#include "cmd/cli.h"

/*
 * A `prepare`. Options are whole words; one whose value is "[NAME]" takes the next word unless that
 * is an option; and -help is --help, under the version.
 */
MUST_CHECK bool ge_read_words(struct cli *cli, void *settings, struct error *err);

/* A `report`. It passes over jobs that are not there: the command says so in its own words. */
void ge_report_but_for_jobs(struct cli *cli, const struct failure *failure);

#endif
