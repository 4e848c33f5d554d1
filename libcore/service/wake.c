#include "libcore/service/wake.h"

#include "libcore/base/clock.h"
#include "libcore/base/file.h"
#include "libcore/base/lock.h"
#include "libcore/base/process.h"
#include "libcore/base/product.h"
#include "libcore/base/units.h"
#include "libcore/model/explain.h"
#include "libcore/node/family.h"
#include "spool/seat.h"

#include <fcntl.h>
#include <sys/stat.h>

#define LOG_LIMIT MIB

void scheduler_ring(struct arena *arena, const struct instance *instance, bool stay)
{
	bell_ring(seat_bell(arena, instance->spool_folder), RING_CHANGED | (stay ? RING_STAY : 0));
}

static int open_log(struct arena *arena, const struct instance *instance)
{
	const char *path = arena_printf(arena, "%s/sched.log", instance->spool_folder);
	struct stat status;

	if (stat(path, &status) == 0 && status.st_size > LOG_LIMIT)
		BEST_EFFORT(rename(path, arena_printf(arena, "%s.old", path)));
	return open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
}

static bool start_sched(struct arena *arena, const struct instance *instance, int seat,
			struct error *err)
{
	const char *words[] = { product_command(arena, "sched"), "--until-idle", "--home",
				instance->home };
	int log = open_log(arena, instance);
	pid_t pid;

	bool ok = process_spawn(
		arena, &(struct spawn){ { words, COUNT_OF(words), 0 }, { seat, log, log } }, &pid,
		err);
	fd_close(&log);
	return ok;
}

static bool ensure(struct arena *arena, const struct instance *instance, const char *spool_id,
		   int seat, struct error *err)
{
	struct seat_note note = seat_read(arena, seat);
	bool taken = lock_is_held(seat);

	/* A note that is not yet the holder's own says nothing of its health. */
	if ((taken &&
	     (note.left || !note.pid || seat_age(arena, &note, note.alive_ns) < PASS_OVERDUE_S)) ||
	    (spool_id && family_includes_us(arena, spool_id)))
		return true;
	if (taken)
		return start_sched(arena, instance, NO_FD, err);
	/* Taking the seat for it keeps a burst of commands from starting one each. */
	if (!lock_try(seat))
		return true;
	note = (struct seat_note){ .boot_id = procfs_boot_id(arena),
				   .alive_ns = clock_boot_ns(),
				   .last_pass = note.last_pass };
	seat_write(arena, seat, &note);
	return start_sched(arena, instance, seat, err);
}

bool scheduler_ensure(struct arena *arena, const struct instance *instance, const char *spool_id,
		      struct error *err)
{
	int seat = -1;
	bool ok = seat_open(arena, instance->spool_folder, &seat, err) &&
		  ensure(arena, instance, spool_id, seat, err);

	fd_close(&seat);
	return ok;
}

void scheduler_note_need(struct scheduler_need *need, const struct job *job, int64_t now)
{
	need->any |= job->state != JOB_FINISHED && (job_is_placed(job) || job->array.placed ||
						    (!job->holds && job->not_before <= now));
	need->unseen |= job->wait.cause == WAIT_UNSEEN && job_startable(job, now);
}

static bool is_neglected(struct arena *arena, const struct seat_note *note, bool taken,
			 bool autostart, struct scheduler_need need)
{
	if (!need.any || (taken && !note->alive_ns))
		return false;
	if (seat_age(arena, note, note->alive_ns) >= PASS_OVERDUE_S)
		return !taken || !note->left;
	/* One that left in good order may well be called again by cron. */
	return !taken && (!note->left || (autostart && need.unseen));
}

void scheduler_check(struct arena *arena, const struct instance *instance, bool autostart,
		     struct scheduler_need need, struct reply *reply)
{
	struct error ignored;
	int seat;

	if (!seat_open(arena, instance->spool_folder, &seat, &ignored))
		return;
	bool taken = lock_is_held(seat);
	struct seat_note note = seat_read(arena, seat);
	fd_close(&seat);
	reply->last_pass = note.last_pass;
	if (!is_neglected(arena, &note, taken, autostart, need))
		return;
	const char *last = !note.last_pass ?
				   "no scheduling pass has ever run" :
				   arena_printf(arena, "the last scheduling pass was at %s",
						format_time(arena, DATE_LAYOUT, note.last_pass));
	reply->scheduler_trouble = arena_printf(
		arena, "%s, and %s; %s",
		taken ? "the scheduler is stuck" : "no scheduler is running", last,
		instance->kind == INSTANCE_SHARED ?
			"if cron does not start one within a minute, ask an administrator to run "
			"qadm check" :
			"run \"sched --until-idle &\", or have cron run sched every minute");
}
