/*
 * What LMDB cannot know of itself. After each commit its number and the size of the store are
 * noted in our lock file. The note is not synced, so it may lag or be missing; but a store that is
 * behind it has lost something. For the files of this folder only.
 */
#ifndef TICKQ_SPOOL_WITNESS_H
#define TICKQ_SPOOL_WITNESS_H

#include "spool/table.h"

struct witness {
	int64_t commit, size;
};

/* Zeroes if there is no note that can be read. */
struct witness witness_read(const struct spool *spool);

/* For a writer that has committed, and still has the lock. */
void witness_write(const struct spool *spool, int64_t commit);

/* Before LMDB is asked to open a store that is there, or to make one that is not. */
MUST_CHECK bool witness_check_file(struct spool *spool, int64_t *size, bool *exists,
				   struct error *err);

/* Once it is open, takes note of LMDB's own lock file, whose descriptor then stays open. */
MUST_CHECK bool witness_watch(struct spool *spool, struct error *err);

/* Before and after a transaction begins; the note must be read first. */
MUST_CHECK bool witness_check_files(struct spool *spool, struct witness note, struct error *err);
MUST_CHECK bool witness_check_commit(struct spool *spool, struct witness note, int64_t seen,
				     struct error *err);

/* Blames LMDB's lock file, and is false. */
MUST_CHECK bool witness_blame_readers(struct spool *spool, struct error *err);

#endif
