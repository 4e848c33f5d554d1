/*
 * The scheduler's seat: a lock file that one sched at a time holds, and its bell. The holder
 * keeps a note in the file, by which others see whether it is healthy. The note is not synced.
 *
 * A command commits, rings, and then looks whether the seat is taken; a sched that leaves gives
 * up the seat, and then looks whether the bell has rung. So no change goes unseen by both.
 */
#ifndef TICKQ_SPOOL_SEAT_H
#define TICKQ_SPOOL_SEAT_H

#include "libcore/base/arena.h"

/* A sched that stays makes a pass at least this often; twice a cron's minute is too long. */
#define PASS_INTERVAL_S 30
#define PASS_OVERDUE_S 120

enum {
	RING_CHANGED = 1 << 0,
	RING_STAY = 1 << 1,  /* the caller would have started a sched, had there been none */
	RING_RETRY = 1 << 2, /* someone ran sched: try the nodes that are down again */
};

struct seat_note {
	int64_t pid, born;
	const char *version;
	const char *boot_id;
	int64_t alive_ns;      /* on the boot clock */
	int64_t pass_began_ns; /* the same, for the last pass that was completed */
	int64_t last_pass;     /* its date */
	int64_t pass_took_ns;
	bool left; /* the holder gave up the seat, rather than died in it */
};

MUST_CHECK bool seat_open(struct arena *arena, const char *spool_folder, int *fd,
			  struct error *err);
const char *seat_path(struct arena *arena, const char *spool_folder);
const char *seat_bell(struct arena *arena, const char *spool_folder);

/* An empty note if there is none that can be read. */
struct seat_note seat_read(struct arena *arena, int fd);
void seat_write(struct arena *arena, int fd, const struct seat_note *note);

/* Seconds since a moment in the note; if the machine has restarted since, more than any limit. */
int64_t seat_age(struct arena *arena, const struct seat_note *note, int64_t moment_ns);

#endif
