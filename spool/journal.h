/*
 * The log: a dated line of text for every event of every job, and for each decision about nodes,
 * mail and the configuration. Whoever makes a change appends it, after the commit. It is for people
 * to read: it is not synced, and a line that cannot be written is dropped.
 */
#ifndef TICKQ_SPOOL_JOURNAL_H
#define TICKQ_SPOOL_JOURNAL_H

#include "spool/spool.h"

/* At this size the file becomes NAME.1, and so on up to NAME.5. */
#define JOURNAL_LIMIT (10 * MIB)
#define JOURNALS_KEPT 5

/* A line that is written if the transaction commits. */
void journal_note(struct txn *txn, const char *format, ...) PRINTF_LIKE(2, 3);

/* A line that is written at once. */
void journal_say(const struct spool *spool, const char *format, ...) PRINTF_LIKE(2, 3);

/* Likewise, for one who has the spool open with no log. */
void journal_append(const char *log_path, const char *line);

/* For spool.c: a transaction's lines. */
void journal_write(const struct spool *spool, const struct buf *lines);

#endif
