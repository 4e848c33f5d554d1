#include "libcore/node/claim.h"

#include "libcore/base/clock.h"
#include "libcore/base/file.h"
#include "libcore/base/lock.h"
#include "libcore/base/process.h"
#include "libcore/base/product.h"
#include "libcore/base/text.h"
#include "libcore/node/cgroup.h"
#include "libcore/node/family.h"
#include "libcore/node/owner.h"
#include "libcore/node/workspace.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#define ATTEMPTS_LOOKED_BACK 100
#define SHUTDOWN_MS (20 * SECOND_MS) /* by when sshd has stopped */

SCHEMA(member, VALUE(1, member, pid), VALUE(2, member, born));

SCHEMA(claim_state, RECORD(1, claim_state, run, run_status), VALUE(2, claim_state, boot_id),
       VALUE(3, claim_state, cookie), VALUE(4, claim_state, scratch),
       RECORDS(5, claim_state, members, member), VALUE(6, claim_state, date_ms),
       VALUE(7, claim_state, interrupted), VALUE(8, claim_state, owner),
       VALUE(9, claim_state, cgroup), RECORD(10, claim_state, epilogue, hook_call));

const char *claim_file(struct arena *arena, const char *claim, const char *name)
{
	return arena_printf(arena, "%s/%s", claim, name);
}

const char *agent_bell(struct arena *arena, const char *state_folder)
{
	return claim_file(arena, state_folder, "bell");
}

bool claim_control(struct arena *arena, const char *claim, const struct control *control,
		   struct error *err)
{
	const char *path = claim_file(arena, claim, "control");
	struct buf wanted = { .arena = arena }, stored = { .arena = arena };

	codec_encode(&wanted, &control_schema, control);
	if (file_read(path, (size_t)MIB, &stored) &&
	    bytes_equal(buf_bytes(&stored), buf_bytes(&wanted)))
		return true;
	bool written = file_replace(arena, path, buf_bytes(&wanted), VOLATILE, err);
	bell_ring(claim_file(arena, claim, "bell"),
		  control->stop ? RING_CONTROL | RING_STOP : RING_CONTROL);
	return written;
}

static bool start_shepherd(struct arena *arena, const char *claim, const struct order *order,
			   bool shared, int *lock, struct error *err)
{
	struct text_list command = { 0 };
	pid_t pid;

	text_add(arena, &command, product_helper(arena, SHEPHERD_PROGRAM), claim,
		 shared ? "--shared" : NULL, NULL);
	if (!lock_open(claim_file(arena, claim, "lock"), lock, err))
		return false;
	if (!lock_try(*lock))
		return fail_errno(err, "cannot lock %s", claim);
	/* The lock passes to the shepherd as its standard input. */
	return file_create(claim_file(arena, claim, "launch"), order->launch, 0600, err) &&
	       claim_control(arena, claim, &order->control, err) &&
	       process_spawn(arena, &(struct spawn){ command, { *lock, NO_FD, NO_FD } }, &pid, err);
}

bool claim_launch(struct arena *arena, const char *claim, const struct order *order, bool shared,
		  struct error *err)
{
	struct error ignored;
	int lock = -1;

	/* The owner must be able to reach the door. */
	if (mkdir(claim, shared ? 0711 : 0700) != 0)
		return errno == EEXIST || fail_errno(err, "cannot make %s", claim);
	bool ok = start_shepherd(arena, claim, order, shared, &lock, err);
	fd_close(&lock);
	if (!ok)
		BEST_EFFORT(tree_remove(claim, &ignored));
	return ok;
}

bool claim_conclude(struct arena *arena, const char *claim, const struct claim_state *state,
		    struct error *err)
{
	struct claim_state result = *state;

	if (result.run.progress == PROGRESS_RUNNING)
		result.run.progress = PROGRESS_ENDED;
	result.members = (struct member_list){ 0 };
	return record_save(arena, claim_file(arena, claim, "result"), &claim_state_schema, &result,
			   DURABLE, err);
}

bool claim_retract_start(const char *claim)
{
	int folder = open(claim, O_PATH | O_DIRECTORY | O_CLOEXEC);
	bool ok = unlinkat(folder, "started", 0) == 0 || errno == ENOENT;

	fd_close(&folder);
	return ok;
}

void claim_clean_up(struct arena *arena, const struct claim_state *state)
{
	const struct account *owner;
	struct error ignored;

	if (*state->scratch && access(state->scratch, F_OK) == 0 &&
	    owner_recall(arena, state->owner, &owner, &ignored))
		BEST_EFFORT(workspace_remove(state->scratch, owner, &ignored));
	cgroup_remove(state->cgroup);
}

/* The result goes last, or what remained would look like a job that had lost its shepherd. */
bool claim_forget(struct arena *arena, const char *claim, struct error *err)
{
	return tree_remove(claim_file(arena, claim, "status"), err) &&
	       tree_remove(claim_file(arena, claim, "started"), err) && tree_remove(claim, err);
}

void claim_await_earlier(struct arena *arena, const char *claim)
{
	struct job_id job;
	int64_t attempt;

	if (!claim_name_parse(path_base(claim), &job, &attempt))
		return;
	for (int64_t earlier = MAX(attempt - ATTEMPTS_LOOKED_BACK, 1); earlier < attempt;
	     earlier++) {
		int lock = open(
			claim_file(arena,
				   claim_folder(arena, path_folder(arena, claim), job, earlier),
				   "lock"),
			O_RDWR | O_CLOEXEC);

		while (lock >= 0 && lock_is_held(lock))
			clock_nap_us(50000);
		fd_close(&lock);
	}
}

void claim_note_prologue(struct arena *arena, const char *claim, pid_t pid)
{
	struct process process;
	struct error ignored;

	if (procfs_read(pid, &process))
		BEST_EFFORT(record_save(arena, claim_file(arena, claim, "prologue"), &member_schema,
					&(struct member){ pid, process.born }, VOLATILE, &ignored));
}

static void end_prologue(struct arena *arena, const char *claim)
{
	struct process process;
	struct member noted;
	struct error ignored;

	if (record_load(arena, claim_file(arena, claim, "prologue"), &member_schema, &noted,
			&ignored) &&
	    noted.pid > 1 && procfs_read((pid_t)noted.pid, &process) && process.born == noted.born)
		BEST_EFFORT(kill(-process.pid, SIGKILL));
}

enum file_state { ABSENT, DAMAGED, FOUND };

/* Only a file that is surely absent counts as absent: the difference decides whether a job runs. */
static bool load_state(struct arena *arena, const char *claim, const char *name,
		       struct claim_state *state, enum file_state *finding, struct error *err)
{
	const char *path = claim_file(arena, claim, name);

	if (!arena_check(arena, err))
		return false;
	if (record_load(arena, path, &claim_state_schema, state, err)) {
		*finding = *state->cookie ? FOUND : DAMAGED;
		return true;
	}
	*finding = errno == ENOENT ? ABSENT : DAMAGED;
	return errno == ENOENT || errno == EBADMSG || errno == EISDIR || errno == EFBIG;
}

static bool is_tended(struct arena *arena, const char *claim, bool *tended, struct error *err)
{
	int lock;

	if (!lock_open(claim_file(arena, claim, "lock"), &lock, err))
		return false;
	*tended = lock_is_held(lock);
	fd_close(&lock);
	return true;
}

static const struct ending restarted = { .cause = END_NODE_RESTARTED,
					 .text = "its node restarted" };

static bool was_told_to_stop(struct arena *arena, const char *claim)
{
	struct control control;
	struct error ignored;

	return record_load(arena, claim_file(arena, claim, "control"), &control_schema, &control,
			   &ignored) &&
	       control.stop;
}

static bool wind_up(struct arena *arena, const char *claim, struct claim_state *state,
		    struct error *err)
{
	bool same_boot = text_is(state->boot_id, procfs_boot_id(arena));

	if (!same_boot)
		state->run.ending = restarted;
	else if (cgroup_kill(state->cgroup) && family_kill_strays(state))
		state->run.ending = (struct ending){ .cause = END_LOST,
						     .text = "its supervisor, " SHEPHERD_PROGRAM
							     ", was killed" };
	else
		return true; /* it keeps its cores until its last process is gone */
	/* Then its loss is not why the job ended. */
	if (was_told_to_stop(arena, claim))
		state->run.ending =
			(struct ending){ .cause = END_DELETED, .signal = SIGKILL, .text = "" };
	state->date_ms = clock_date_ms();
	state->run.progress = PROGRESS_ENDED;
	claim_clean_up(arena, state);
	BEST_EFFORT(unlink(claim_file(arena, claim, "owed")));
	/* On a full disk it is wound up again next time, with the same outcome. */
	if (claim_conclude(arena, claim, state, err) && same_boot)
		hook_run_unwatched(arena, &state->epilogue);
	return true;
}

/* For a claim whose files say nothing: while it has a shepherd, that is all there is to know. */
static bool presume(struct claim_state *state, bool tended, enum progress progress,
		    const char *text)
{
	codec_clear(&claim_state_schema, state);
	state->date_ms = clock_date_ms();
	if (!tended)
		state->run = (struct run_status){ .progress = progress,
						  .ending = { .cause = END_LOST, .text = text } };
	return true;
}

/* The head may hear of a shutdown's SIGTERM before the shutdown is over; then the job would be
 * lost. */
static void judge_interruption(struct arena *arena, struct claim_state *state)
{
	if (!text_is(state->boot_id, procfs_boot_id(arena)))
		state->run.ending = restarted;
	else if (*state->owner && procfs_has_systemd() &&
		 imaxabs(clock_date_ms() - state->date_ms) < SHUTDOWN_MS)
		state->run.progress = PROGRESS_RUNNING;
}

/* What is left if it was killed just after it wrote the result. */
static void finish_for_shepherd(struct arena *arena, const char *claim,
				const struct claim_state *state)
{
	claim_clean_up(arena, state);
	if (*state->epilogue.path && unlink(claim_file(arena, claim, "owed")) == 0 &&
	    text_is(state->boot_id, procfs_boot_id(arena)))
		hook_run_unwatched(arena, &state->epilogue);
}

static bool latest_state(struct arena *arena, const char *claim, struct claim_state *state,
			 struct error *err)
{
	enum file_state result, started, running;
	struct claim_state status;
	bool tended;

	/* The lock first: once it is free, the files have stopped changing. */
	if (!is_tended(arena, claim, &tended, err) ||
	    !load_state(arena, claim, "result", state, &result, err))
		return false;
	if (result == FOUND && state->interrupted)
		judge_interruption(arena, state);
	if (result == FOUND && tended)
		state->run.progress = PROGRESS_RUNNING;
	else if (result == FOUND)
		finish_for_shepherd(arena, claim, state);
	if (result == FOUND)
		return true;
	if (!load_state(arena, claim, "started", state, &started, err) ||
	    !load_state(arena, claim, "status", &status, &running, err))
		return false;
	if (result == ABSENT && started == ABSENT && running == ABSENT) {
		if (!tended)
			end_prologue(arena, claim);
		return presume(
			state, tended, PROGRESS_REFUSED,
			"its supervisor was killed, or found the disk full, before the start");
	}
	if (result == DAMAGED || (started != FOUND && running != FOUND))
		return presume(state, tended, PROGRESS_ENDED,
			       "its records on the node are damaged");
	if (running == FOUND)
		*state = status;
	return tended || wind_up(arena, claim, state, err);
}

bool claim_inspect(struct arena *arena, const char *claim, struct run_status *run,
		   struct error *err)
{
	struct claim_state state;

	if (!latest_state(arena, claim, &state, err))
		return false;
	state.run.job = run->job;
	state.run.attempt = run->attempt;
	*run = state.run;
	if (run->progress == PROGRESS_ENDED)
		run->ended_ms_ago = MAX(clock_date_ms() - state.date_ms, 0);
	return true;
}
