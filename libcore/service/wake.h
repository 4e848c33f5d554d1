/* The commands' side of the scheduler's seat: ringing it, starting one, and missing one. */
#ifndef TICKQ_SERVICE_WAKE_H
#define TICKQ_SERVICE_WAKE_H

#include "libcore/config/instance.h"
#include "libcore/model/request.h"

/* After a commit. `stay` asks a sched that is about to leave to hand over to one that stays. */
void scheduler_ring(struct arena *arena, const struct instance *instance, bool stay);

/*
 * Starts a sched in the background unless a healthy one is running. Does nothing inside a job of
 * the spool with that id (NULL if that is ruled out), as the job's end would kill it.
 */
MUST_CHECK bool scheduler_ensure(struct arena *arena, const struct instance *instance,
				 const char *spool_id, struct error *err);

/* Of some jobs: whether any needs a scheduler at all, and whether any has yet to be seen by one. */
struct scheduler_need {
	bool any, unseen;
};

void scheduler_note_need(struct scheduler_need *need, const struct job *job, int64_t now);

/* Fills in the reply's `last_pass`, and its `scheduler_trouble` if the need is being neglected. */
void scheduler_check(struct arena *arena, const struct instance *instance, bool autostart,
		     struct scheduler_need need, struct reply *reply);

#endif
