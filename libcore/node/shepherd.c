#include "libcore/node/shepherd.h"

#include "libcore/base/clock.h"
#include "libcore/base/file.h"
#include "libcore/base/lock.h"
#include "libcore/base/process.h"
#include "libcore/base/procfs.h"
#include "libcore/base/text.h"
#include "libcore/base/units.h"
#include "libcore/node/cgroup.h"
#include "libcore/node/door.h"
#include "libcore/node/owner.h"
#include "libcore/node/stage.h"
#include "libcore/node/watch.h"

#include <errno.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <unistd.h>

#define PROLOGUE_SAYS_ABORT 1
#define EXIT_STATUS_VARIABLE "TICKQ_EXIT_STATUS"

static bool listen_for_news(struct shepherd *shepherd, struct error *err)
{
	sigset_t all, heeded;

	sigfillset(&all);
	sigemptyset(&heeded);
	sigaddset(&heeded, SIGCHLD);
	sigaddset(&heeded, SIGTERM);
	if (sigprocmask(SIG_BLOCK, &all, NULL) != 0 ||
	    (shepherd->signals = signalfd(-1, &heeded, SFD_NONBLOCK | SFD_CLOEXEC)) < 0)
		return fail_errno(err, "cannot watch for signals");
	return bell_listen(claim_file(shepherd->arena, shepherd->claim, "bell"), &shepherd->bell,
			   err);
}

/* These three record why the job does not run, and are false. */
static bool end_unstarted(struct shepherd *shepherd, const struct error *cause)
{
	shepherd->state.run.ending =
		(struct ending){ .cause = END_NOT_STARTED,
				 .text = arena_printf(shepherd->arena, "%s", cause->text) };
	return false;
}

static bool send_back(struct shepherd *shepherd, const struct error *cause)
{
	shepherd->state.run.progress = PROGRESS_REFUSED;
	return end_unstarted(shepherd, cause);
}

/* The job is not at fault, so this does not count against it. */
static bool blame_node(struct shepherd *shepherd, const struct error *cause)
{
	BEST_EFFORT(send_back(shepherd, cause));
	shepherd->state.run.ending.cause = END_LOST;
	return false;
}

static struct hook_call job_hook(const struct shepherd *shepherd, enum hook hook)
{
	const struct launch *launch = &shepherd->launch;
	const struct account *owner = shepherd->workspace.owner;
	struct hook_call call =
		hook_find(shepherd->arena, owner != NULL, launch->hook_folder, hook);

	if (*call.path)
		text_add(shepherd->arena, &call.arguments, launch->label,
			 owner ? owner->name : process_user(shepherd->arena),
			 group_name(shepherd->arena, owner ? owner->gid : getgid()), launch->name,
			 NULL);
	call.patience_s = launch->hook_timeout;
	return call;
}

static bool run_prologue(struct shepherd *shepherd, struct error *err)
{
	struct hook_call call = job_hook(shepherd, HOOK_PROLOGUE);
	struct errand errand;

	if (!*call.path)
		return true;
	if (!hook_start(shepherd->arena, &call, &errand, err))
		return blame_node(shepherd, err);
	claim_note_prologue(shepherd->arena, shepherd->claim, errand.pid);
	errand_await(&errand);
	if (!errand.status)
		return true;
	error_set(err, ERROR_SYSTEM, "the prologue on %s %s", process_host(shepherd->arena),
		  errand.summary);
	return (errand.status == PROLOGUE_SAYS_ABORT ? end_unstarted : send_back)(shepherd, err);
}

static void run_epilogue(struct shepherd *shepherd)
{
	struct run_status *run = &shepherd->state.run;
	struct hook_call call = shepherd->state.epilogue;
	struct errand errand;
	struct error err;

	if (!*call.path)
		return;
	if (run->session)
		variable_set(shepherd->arena, &call.variables, EXIT_STATUS_VARIABLE,
			     format_integer(shepherd->arena, run->ending.signal ?
								     128 + run->ending.signal :
								     run->ending.exit_code));
	const char *owed = claim_file(shepherd->arena, shepherd->claim, "owed");
	BEST_EFFORT(unlink(owed));
	if (!hook_start(shepherd->arena, &call, &errand, &err)) {
		run->remark = text_or(
			arena_printf(shepherd->arena, "the epilogue was not run: %s", err.text),
			"the epilogue was not run, for want of memory");
		return;
	}
	errand_await(&errand);
	BEST_EFFORT(unlink(owed)); /* if that failed before, the agent would run it again */
	if (errand.status)
		run->remark = arena_printf(shepherd->arena, "the epilogue %s", errand.summary);
}

/*
 * The point of no return: without a result that says otherwise, the job now counts as having run.
 */
static bool record_start(struct shepherd *shepherd, struct error *err)
{
	struct claim_state *state = &shepherd->state;
	const struct account *owner = shepherd->workspace.owner;
	struct arena *arena = shepherd->arena;
	const char *suffix;

	if (!random_hex(arena, 10, &suffix, err))
		return false;
	state->owner = owner ? owner->name : "";
	state->scratch =
		arena_printf(arena, "%s/tickq.%s", shepherd->launch.scratch_folder, suffix);
	if (owner && shepherd->launch.may_use_cgroup)
		state->cgroup = cgroup_prepare(
			arena, arena_printf(arena, "%s-%s", path_base(shepherd->claim), suffix));
	return record_save(arena, claim_file(arena, shepherd->claim, "started"),
			   &claim_state_schema, state, DURABLE, err) &&
	       folder_sync(path_folder(arena, shepherd->claim), err);
}

static bool prepare(struct shepherd *shepherd, struct error *err)
{
	struct start_plan *plan = &shepherd->plan;
	struct arena *arena = shepherd->arena;

	shepherd->workspace.path = shepherd->state.scratch;
	plan->cgroup = shepherd->state.cgroup;
	plan->cpus = start_cpus(arena, &shepherd->launch);
	if (!workspace_make(arena, &shepherd->workspace, &shepherd->launch, err)) {
		bool disk_fault = errno == ENOSPC || errno == EROFS || errno == EIO;

		if (!shepherd->workspace.made)
			shepherd->state.scratch = ""; /* whatever is there is not ours to remove */
		return (disk_fault ? blame_node : end_unstarted)(shepherd, err);
	}
	/* Only now, so that a daemon that the prologue started is not taken for the job's. */
	if (prctl(PR_SET_CHILD_SUBREAPER, 1L, 0L, 0L, 0L) != 0) {
		error_set_errno(err, "cannot become a subreaper");
		return blame_node(shepherd, err);
	}
	return (cgroup_make(arena, plan->cgroup, &plan->cpus, shepherd->launch.memory, err) &&
		door_open(arena, shepherd->claim, &shepherd->door, err)) ||
	       blame_node(shepherd, err);
}

/* False if it is to go no further. */
static bool is_wanted(struct shepherd *shepherd, struct control *control, struct error *err)
{
	if (!watch_read_control(shepherd, control, err))
		return blame_node(shepherd, err);
	if (control->stop)
		shepherd->state.run.ending.cause = END_DELETED;
	return !control->stop;
}

static void run_job(struct shepherd *shepherd, bool shared, struct error *err)
{
	struct control control;

	if (shared &&
	    !owner_find(shepherd->arena, &shepherd->launch, &shepherd->workspace.owner, err)) {
		BEST_EFFORT(end_unstarted(shepherd, err));
		return;
	}
	claim_await_earlier(shepherd->arena, shepherd->claim);
	if (!is_wanted(shepherd, &control, err) || !run_prologue(shepherd, err))
		return;
	shepherd->state.epilogue = job_hook(shepherd, HOOK_EPILOGUE);
	if (!record_start(shepherd, err) ||
	    (prepare(shepherd, err) && stage_in(shepherd) && is_wanted(shepherd, &control, err) &&
	     !watch_job(shepherd, &control, err)))
		BEST_EFFORT(blame_node(shepherd, err));
	fd_close(&shepherd->door);
}

static void tell_owner(struct shepherd *shepherd, const struct buf *lines)
{
	if (lines->size && *shepherd->launch.output &&
	    shepherd->state.run.progress != PROGRESS_REFUSED)
		start_append_error(shepherd->arena, &shepherd->plan, buf_text(lines));
}

/* True if it has added to the result. */
static bool settle_files(struct shepherd *shepherd)
{
	const struct run_status *run = &shepherd->state.run;
	const struct launch *launch = &shepherd->launch;
	struct arena *arena = shepherd->arena;
	const char *kept = workspace_rescue(arena, &shepherd->workspace, launch);
	struct buf lines = { .arena = arena };

	if (kept)
		buf_printf(&lines,
			   "%sthe job wrote files beside the copy of its script; they are in %s on "
			   "%s\n",
			   launch->message_prefix, kept, process_host(arena));
	if (run->ending.cause != END_EXITED && run->ending.cause != END_DELETED)
		buf_printf(&lines, "%sjob %s: %s%s\n", launch->message_prefix,
			   run->ending.cause == END_NOT_STARTED ? "not started" : "killed",
			   run->ending.text,
			   launch->role == ROLE_SISTER ?
				   arena_printf(arena, " (on %s)", process_host(arena)) :
				   "");
	/* First, as the error file may be among those that are staged out. */
	tell_owner(shepherd, &lines);
	struct buf trouble = { .arena = arena };
	bool staged = stage_out(shepherd, lines.size > 0, &trouble);
	tell_owner(shepherd, &trouble);
	return staged;
}

/* A full disk must not lose a week's result: keep trying for as long as anyone can want it. */
static bool record_end(struct shepherd *shepherd, struct error *err)
{
	bool has_run = shepherd->state.run.progress != PROGRESS_REFUSED;

	while (!claim_conclude(&shepherd->scratch, shepherd->claim, &shepherd->state, err)) {
		if (!is_folder(shepherd->claim))
			return false;
		/* A claim with neither file says the same, and takes no room. But without memory
		 * the workspace is still there, and only the result tells the agent of it. */
		if (!has_run && !shepherd->scratch.exhausted &&
		    claim_retract_start(shepherd->claim))
			return false;
		arena_free(&shepherd->scratch);
		clock_nap_us(1000 * SECOND_MS);
	}
	return true;
}

static bool tend(struct shepherd *shepherd, bool shared, struct error *err)
{
	struct arena *arena = shepherd->arena;

	if (!listen_for_news(shepherd, err) ||
	    !record_load(arena, claim_file(arena, shepherd->claim, "launch"), &launch_schema,
			 &shepherd->launch, err))
		return false;
	shepherd->state.boot_id = procfs_boot_id(arena);
	shepherd->state.cookie = shepherd->launch.cookie;
	run_job(shepherd, shared, err);
	/* Before anything that takes time, as a restart meanwhile must not have it run again. */
	shepherd->state.date_ms = clock_date_ms();
	if (*shepherd->state.epilogue.path)
		BEST_EFFORT(mknod(claim_file(arena, shepherd->claim, "owed"), S_IFREG | 0600, 0));
	bool recorded = claim_conclude(arena, shepherd->claim, &shepherd->state, err);
	/* With no owner found, there is nobody to write as. */
	if ((!shared || shepherd->workspace.owner) && settle_files(shepherd))
		recorded = claim_conclude(arena, shepherd->claim, &shepherd->state, err);
	run_epilogue(shepherd);
	claim_clean_up(arena, &shepherd->state);
	return (recorded && !*shepherd->state.run.remark) || record_end(shepherd, err);
}

bool shepherd_run(struct arena *arena, const char *claim, bool shared, struct error *err)
{
	struct shepherd shepherd = { .arena = arena,
				     .claim = claim,
				     .workspace = { .lock = -1, .note = -1 },
				     .signals = -1,
				     .bell = -1,
				     .door = -1,
				     .failures = { -1, -1 },
				     .kill_at = NEVER };

	shepherd.plan = (struct start_plan){ &shepherd.launch, &shepherd.workspace };
	codec_clear(&claim_state_schema, &shepherd.state);
	bool ok = tend(&shepherd, shared, err);
	/* First, so that the agent finds the claim as we leave it. */
	lock_release(STDIN_FILENO);
	bell_ring(agent_bell(arena, path_folder(arena, claim)), 1);
	fd_close(&shepherd.signals);
	fd_close(&shepherd.bell);
	fd_close(&shepherd.failures[0]);
	fd_close(&shepherd.workspace.lock);
	fd_close(&shepherd.workspace.note);
	arena_free(&shepherd.scratch);
	return ok;
}
