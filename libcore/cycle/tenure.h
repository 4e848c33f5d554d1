/* A sched's hold on the seat (see spool/seat.h). */
#ifndef TICKQ_CYCLE_TENURE_H
#define TICKQ_CYCLE_TENURE_H

#include "libcore/cycle/cycle.h"
#include "spool/seat.h"

struct tenure {
	int seat, bell;
	const char *seat_path;
	bool seated;
	struct seat_note note;
};

/*
 * Takes the seat. If a healthy sched has it, rings that one with `rings`, waits for its pass, and
 * leaves `seated` false. One that is stopped, hung or of another version is killed and replaced.
 */
MUST_CHECK bool tenure_begin(struct tenure *tenure, struct cycle *cycle, unsigned char rings,
			     struct error *err);

/* After a pass that began at that time on the boot clock. */
void tenure_note_pass(struct tenure *tenure, struct cycle *cycle, int64_t began_ns);

/* Gives up the seat, but takes it again if the bell has just rung. Returns those rings. */
unsigned tenure_try_to_end(struct tenure *tenure, struct cycle *cycle);

/* Whether the instance has been removed, or moved away, from under us. */
bool tenure_is_void(const struct tenure *tenure);
void tenure_close(struct tenure *tenure);

#endif
