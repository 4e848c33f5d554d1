#include "libcore/cycle/tenure.h"

#include "libcore/base/clock.h"
#include "libcore/base/file.h"
#include "libcore/base/lock.h"
#include "libcore/base/product.h"
#include "libcore/base/text.h"
#include "libcore/node/family.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#define HUNG_AFTER_S INT64_C(45) /* longer than a healthy sched waits for any lock */
#define DYING_TIME_S 5

/* A command that starts a sched takes the seat for it, and passes it as standard input. */
static bool inherit_seat(int seat, struct error *err)
{
	struct stat given, own;

	if (fstat(STDIN_FILENO, &given) != 0 || fstat(seat, &own) != 0 ||
	    given.st_dev != own.st_dev || given.st_ino != own.st_ino)
		return true;
	int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
	bool ok = (nothing >= 0 && dup3(STDIN_FILENO, seat, O_CLOEXEC) >= 0 &&
		   dup2(nothing, STDIN_FILENO) >= 0) ||
		  fail_errno(err, "cannot take over the scheduler's lock");
	fd_close(&nothing);
	return ok;
}

/* Why the holder must go, or NULL. */
static const char *fault_of(struct arena *arena, const struct seat_note *note, bool overdue)
{
	struct process holder;

	if (note->left || !text_is(note->boot_id, procfs_boot_id(arena)) ||
	    !procfs_read((pid_t)note->pid, &holder) || holder.born != note->born ||
	    holder.state == 'Z')
		return NULL;
	if (holder.state == 'T')
		return "is stopped";
	if (!text_is(note->version, product_version) || procfs_program_is_gone(holder.pid))
		return "is outdated";
	return overdue ? "hangs" : NULL;
}

static bool contest(struct tenure *tenure, struct cycle *cycle, unsigned char rings, bool may_sit,
		    struct error *err)
{
	struct arena *scratch = &cycle->scratch;
	int64_t rung_ns = clock_boot_ns(), killed = 0;

	bell_ring(seat_bell(scratch, cycle->instance->spool_folder), rings);
	for (;; arena_free(scratch), clock_nap_us(2000)) {
		struct seat_note note = seat_read(scratch, tenure->seat);
		int64_t waited = (clock_boot_ns() - rung_ns) / 1000000000;
		const char *fault =
			may_sit ? fault_of(scratch, &note, waited >= HUNG_AFTER_S) : NULL;

		tenure->seated = may_sit && lock_try(tenure->seat);
		if (tenure->seated || (!fault && !killed && note.pass_began_ns >= rung_ns &&
				       text_is(note.boot_id, procfs_boot_id(scratch))))
			return true;
		if (!may_sit && !lock_is_held(tenure->seat))
			return fail(err, ERROR_SYSTEM,
				    "a sched started inside a job would end with it, and take "
				    "other jobs along; run it outside");
		if (waited >= HUNG_AFTER_S + DYING_TIME_S)
			return fail(err, ERROR_SYSTEM,
				    "another process holds %s/sched.lock and makes no pass; find "
				    "it with fuser, and end it",
				    cycle->instance->spool_folder);
		if (fault && killed != note.pid && kill((pid_t)note.pid, SIGKILL) == 0) {
			killed = note.pid;
			cycle_complain(cycle, arena_printf(scratch,
							   "replacing process %" PRId64
							   ", a sched that %s",
							   note.pid, fault));
		}
		if (killed != note.pid)
			killed = 0; /* a third one got the seat first */
	}
}

static void write_note(struct tenure *tenure, struct cycle *cycle, bool left)
{
	tenure->note.alive_ns = clock_boot_ns();
	tenure->note.left = left;
	seat_write(&cycle->scratch, tenure->seat, &tenure->note);
}

bool tenure_begin(struct tenure *tenure, struct cycle *cycle, unsigned char rings,
		  struct error *err)
{
	const char *folder = cycle->instance->spool_folder;
	bool may_sit = !family_includes_us(&cycle->scratch, spool_identity(cycle->spool)->id);
	struct process self = { 0 };

	*tenure = (struct tenure){ .seat = -1,
				   .bell = -1,
				   .seat_path = seat_path(cycle->arena, folder) };
	/* The bell comes first, or a ring that asks the holder to stay could be lost. */
	if (!bell_listen(seat_bell(cycle->arena, folder), &tenure->bell, err) ||
	    !seat_open(cycle->arena, folder, &tenure->seat, err) ||
	    !inherit_seat(tenure->seat, err))
		return false;
	tenure->seated = may_sit && lock_try(tenure->seat);
	if (!tenure->seated && !contest(tenure, cycle, rings, may_sit, err))
		return false;
	if (!tenure->seated)
		return true;
	if (!procfs_read(getpid(), &self))
		return fail(err, ERROR_SYSTEM, "cannot read /proc, which tickq needs");
	tenure->note = (struct seat_note){
		.pid = self.pid,
		.born = self.born,
		.version = product_version,
		.boot_id = procfs_boot_id(cycle->arena),
		.last_pass = seat_read(&cycle->scratch, tenure->seat).last_pass,
	};
	write_note(tenure, cycle, false);
	return true;
}

void tenure_note_pass(struct tenure *tenure, struct cycle *cycle, int64_t began_ns)
{
	tenure->note.pass_began_ns = began_ns;
	tenure->note.pass_took_ns = clock_boot_ns() - began_ns;
	tenure->note.last_pass = clock_date();
	write_note(tenure, cycle, false);
}

unsigned tenure_try_to_end(struct tenure *tenure, struct cycle *cycle)
{
	write_note(tenure, cycle, true);
	lock_release(tenure->seat);
	unsigned rings = bell_drain(tenure->bell);
	tenure->seated = rings && lock_try(tenure->seat);
	if (tenure->seated)
		write_note(tenure, cycle, false);
	else if (rings) /* they were meant for the new holder */
		bell_ring(seat_bell(&cycle->scratch, cycle->instance->spool_folder),
			  (unsigned char)rings);
	return tenure->seated ? rings : 0;
}

bool tenure_is_void(const struct tenure *tenure)
{
	struct stat held, named;

	if (stat(tenure->seat_path, &named) != 0)
		return errno == ENOENT || errno == ENOTDIR;
	return fstat(tenure->seat, &held) == 0 &&
	       (held.st_dev != named.st_dev || held.st_ino != named.st_ino);
}

void tenure_close(struct tenure *tenure)
{
	fd_close(&tenure->bell);
	fd_close(&tenure->seat);
}
