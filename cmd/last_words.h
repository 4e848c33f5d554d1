/* LMDB trusts its file, and may crash on one that is damaged. This turns that into a message. */
#ifndef TICKQ_CMD_LAST_WORDS_H
#define TICKQ_CMD_LAST_WORDS_H

#include <signal.h>

/* The program, or NULL, is named before the message. Any other crash stays a crash. */
void last_words_prepare(const char *program);

/* Takes the signals of a crash out of a set that is to be blocked. */
void last_words_allow(sigset_t *blocked);

#endif
