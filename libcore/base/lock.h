/*
 * File locks, and bells. Both die with their process.
 *
 * A bell is a FIFO, and only a hint: a ring that nobody is listening for is lost, so whoever
 * starts to listen must then look at the real state.
 */
#ifndef TICKQ_BASE_LOCK_H
#define TICKQ_BASE_LOCK_H

#include "libcore/base/error.h"

#include <sys/types.h>

MUST_CHECK bool lock_open(const char *path, int *fd, struct error *err);

/* A lock on the open file. It passes to a child with the descriptor, and ends at the last close. */
MUST_CHECK bool lock_try(int fd);
void lock_release(int fd);

/* Whether it is held through some other descriptor. When that cannot be told, says yes. */
bool lock_is_held(int fd);

/*
 * A short lock on one byte, held by this process. On a timeout the error names the holder. Unless
 * `ended` is NULL, a holder that has done no work for five seconds is killed, and named there.
 */
MUST_CHECK bool lock_byte(int fd, int byte, const char *what, pid_t *ended, struct error *err);
void unlock_byte(int fd, int byte);

MUST_CHECK bool bell_listen(const char *path, int *fd, struct error *err);

/* A ring carries a few flag bits. */
void bell_ring(const char *path, unsigned char flags);

/* Takes all waiting rings, and returns their flags together. */
unsigned bell_drain(int fd);

#endif
