/* Copies of the spool, made and put back while it is in use. */
#ifndef TICKQ_SPOOL_BACKUP_H
#define TICKQ_SPOOL_BACKUP_H

#include "spool/spool.h"

/* Writes one consistent moment, without its free space. The file appears whole or not at all. */
MUST_CHECK bool spool_backup(struct spool *spool, struct arena *arena, const char *path,
			     struct error *err);

/*
 * Replaces everything in the spool with the backup's contents, under a new id. After the commit
 * no transaction succeeds in any process that had the spool open, this one included.
 */
MUST_CHECK bool spool_restore(struct txn *txn, const char *path, struct error *err);

#endif
