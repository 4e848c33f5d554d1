#include "libcore/node/shepherd.h"

#include "libcore/base/clock.h"
#include "libcore/base/file.h"
#include "libcore/base/lock.h"
#include "libcore/base/process.h"
#include "libcore/base/text.h"
#include "libcore/base/units.h"
#include "libcore/node/family.h"
#include "libcore/node/start.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define LEFTOVER_GRACE_MS 1000 /* for what is still there when the script has ended by itself */
#define KILL_REPEAT_MS 20
#define SAMPLE_MS 1000
#define SAMPLE_LIMITED_MS 100 /* with a memory limit */
#define SAMPLE_COST_FACTOR 50 /* sampling takes at most this fraction of a core */
#define SAMPLE_SLOWEST_MS 5000

struct shepherd {
	struct arena *arena;
	struct arena scratch; /* freed at each turn */
	const char *claim;
	struct launch launch;
	struct claim_state state;
	int signals, bell, scratch_lock;

	int64_t walltime, cpu_time, signals_sent;
	pid_t script; /* 0 once it has ended */
	int script_status;
	bool over_memory; /* at the last sample */

	/* On the boot clock. */
	int64_t began, suspended_since, kill_at, sample_at, status_at;
};

static void signal_all(struct shepherd *shepherd, int number)
{
	struct process_list family = family_list(&shepherd->scratch);

	family_signal(&family, number);
}

static int64_t elapsed_ms(const struct shepherd *shepherd)
{
	return (shepherd->suspended_since ? shepherd->suspended_since : clock_boot_ms()) -
	       shepherd->began;
}

/* Time spent suspended does not count as walltime. */
static void suspend(struct shepherd *shepherd, bool wanted)
{
	if (wanted == (shepherd->suspended_since != 0))
		return;
	shepherd->began = clock_boot_ms() - elapsed_ms(shepherd);
	shepherd->suspended_since = wanted ? clock_boot_ms() : 0;
	signal_all(shepherd, wanted ? SIGSTOP : SIGCONT);
}

static void terminate(struct shepherd *shepherd, int64_t grace_ms)
{
	if (shepherd->kill_at == NEVER && grace_ms) {
		signal_all(shepherd, SIGTERM);
		signal_all(shepherd, SIGCONT);
		suspend(shepherd, false);
	}
	shepherd->kill_at = MIN(shepherd->kill_at, clock_boot_ms() + grace_ms);
}

/* The first cause stands, and none is taken once the script has ended by itself. */
static void stop(struct shepherd *shepherd, enum end_cause cause, const char *text)
{
	if (shepherd->script && shepherd->state.run.ending.cause == END_NONE)
		shepherd->state.run.ending =
			(struct ending){ .cause = cause,
					 .text = arena_printf(shepherd->arena, "%s", text) };
	terminate(shepherd, cause == END_MEMORY ? 0 : shepherd->launch.kill_delay * SECOND_MS);
}

static bool read_control(struct shepherd *shepherd, struct control *control, struct error *err)
{
	return record_load(&shepherd->scratch,
			   claim_file(&shepherd->scratch, shepherd->claim, "control"),
			   &control_schema, control, err);
}

static void obey(struct shepherd *shepherd, const struct control *control)
{
	int64_t serial = control->signal_count - (int64_t)control->signals.n;

	shepherd->walltime = control->walltime;
	shepherd->cpu_time = control->cpu_time;
	list_each (number, &control->signals)
		if (++serial > shepherd->signals_sent)
			signal_all(shepherd, (int)*number);
	shepherd->signals_sent = MAX(shepherd->signals_sent, control->signal_count);
	if (control->stop)
		stop(shepherd, END_DELETED, "");
	else if (shepherd->kill_at == NEVER)
		suspend(shepherd, control->suspended);
}

static bool claim_is_gone(void)
{
	struct stat lock;

	return fstat(STDIN_FILENO, &lock) == 0 && lock.st_nlink == 0;
}

static void check_time(struct shepherd *shepherd, enum end_cause cause, const char *name,
		       int64_t used_ms, int64_t limit)
{
	if (limit && used_ms > limit * SECOND_MS)
		stop(shepherd, cause,
		     arena_printf(&shepherd->scratch, "%s %" PRId64 " exceeded limit %" PRId64,
				  name, (used_ms + SECOND_MS - 1) / SECOND_MS, limit));
}

/* Two samples in a row must agree, as one taken during a fork may count pages twice. */
static void check_memory(struct shepherd *shepherd, const struct process_list *family)
{
	struct arena *scratch = &shepherd->scratch;
	int64_t limit = shepherd->launch.memory, *peak = &shepherd->state.run.used.peak_memory;
	int64_t used = family_memory(scratch, family, limit ? MIN(limit, *peak) : *peak);
	bool over = limit && used > limit;

	if (!over || shepherd->over_memory)
		*peak = MAX(*peak, used);
	if (over && shepherd->over_memory)
		stop(shepherd, END_MEMORY,
		     arena_printf(scratch, "mem %s exceeded limit %s",
				  format_kilobytes(scratch, used),
				  format_kilobytes(scratch, limit)));
	shepherd->over_memory = over;
}

static void save_status(struct shepherd *shepherd, const struct process_list *family)
{
	struct claim_state status = shepherd->state;
	struct error ignored;

	list_each (process, family)
		list_add(&shepherd->scratch, &status.members,
			 (struct member){ process->pid, process->born });
	BEST_EFFORT(record_save(&shepherd->scratch,
				claim_file(&shepherd->scratch, shepherd->claim, "status"),
				&claim_state_schema, &status, VOLATILE, &ignored));
	shepherd->status_at = clock_boot_ms() + MIN(elapsed_ms(shepherd) / 10, 5 * SECOND_MS);
}

static void sample(struct shepherd *shepherd)
{
	int64_t before = clock_boot_ms();
	struct process_list family = family_list(&shepherd->scratch);
	struct consumption *used = &shepherd->state.run.used;

	used->wall_ms = elapsed_ms(shepherd);
	used->cpu_ms = MAX(used->cpu_ms, family_cpu_ms(&family));
	check_memory(shepherd, &family);
	check_time(shepherd, END_CPU_TIME, "cput", used->cpu_ms, shepherd->cpu_time);
	if (claim_is_gone())
		stop(shepherd, END_LOST, "its node's state folder was removed");

	/* Short jobs are sampled more often, so that they too have figures. */
	int64_t cost = clock_boot_ms() - before;
	int64_t pause = MIN(used->wall_ms / 4 + 50,
			    shepherd->launch.memory ? SAMPLE_LIMITED_MS : SAMPLE_MS);
	pause = MAX(pause, MIN(cost * SAMPLE_COST_FACTOR,
			       shepherd->launch.memory ? SAMPLE_MS : SAMPLE_SLOWEST_MS));
	shepherd->sample_at = clock_boot_ms() + (shepherd->over_memory ? 1 : pause);
	if (before >= shepherd->status_at)
		save_status(shepherd, &family);
}

/* False when no process of the job is left. */
static bool reap(struct shepherd *shepherd)
{
	int status;
	pid_t pid;

	while ((pid = waitpid(-1, &status, WNOHANG)) > 0) {
		if (pid == shepherd->script) {
			shepherd->script = 0;
			shepherd->script_status = status;
		}
	}
	return pid == 0 || errno != ECHILD;
}

/* A shutdown sends SIGTERM to the script too, which may have died of it first. */
static void interrupt(struct shepherd *shepherd)
{
	static const struct ending interrupted = { .cause = END_LOST,
						   .text = "its supervisor, " SHEPHERD_PROGRAM
							   ", was sent SIGTERM" };
	int status = shepherd->script_status;

	if (shepherd->state.run.ending.cause == END_NONE &&
	    (shepherd->script || (WIFSIGNALED(status) && WTERMSIG(status) == SIGTERM))) {
		shepherd->state.run.ending = interrupted;
		shepherd->state.interrupted = true;
	}
	terminate(shepherd, shepherd->launch.kill_delay * SECOND_MS);
}

static void take_news(struct shepherd *shepherd)
{
	struct signalfd_siginfo received;
	struct control control;
	struct error ignored;

	while (read(shepherd->signals, &received, sizeof received) == sizeof received)
		if (received.ssi_signo == SIGTERM)
			interrupt(shepherd);
	if (bell_drain(shepherd->bell) && read_control(shepherd, &control, &ignored))
		obey(shepherd, &control);
}

static int64_t next_deadline(const struct shepherd *shepherd)
{
	int64_t deadline = MIN(shepherd->sample_at, shepherd->kill_at);

	if (shepherd->walltime && shepherd->kill_at == NEVER && !shepherd->suspended_since)
		deadline = MIN(deadline, shepherd->began + shepherd->walltime * SECOND_MS + 1);
	return deadline;
}

static void watch(struct shepherd *shepherd)
{
	struct pollfd events[] = { { .fd = shepherd->signals, .events = POLLIN },
				   { .fd = shepherd->bell, .events = POLLIN } };

	for (;; arena_free(&shepherd->scratch)) {
		BEST_EFFORT(poll(events, COUNT_OF(events), clock_timeout(next_deadline(shepherd))));
		BEST_EFFORT(reap(shepherd));
		take_news(shepherd);
		/* Again, for a SIGCHLD that came between the two and has just been read. */
		if (!reap(shepherd))
			return;
		if (!shepherd->script && shepherd->kill_at == NEVER)
			terminate(shepherd,
				  MIN(LEFTOVER_GRACE_MS, shepherd->launch.kill_delay * SECOND_MS));
		check_time(shepherd, END_WALLTIME, "walltime", elapsed_ms(shepherd),
			   shepherd->walltime);
		if (clock_boot_ms() >= shepherd->sample_at)
			sample(shepherd);
		if (clock_boot_ms() >= shepherd->kill_at) {
			signal_all(shepherd, SIGKILL);
			shepherd->kill_at = clock_boot_ms() + KILL_REPEAT_MS;
		}
	}
}

static void sum_up(struct shepherd *shepherd)
{
	struct run_status *run = &shepherd->state.run;
	const char *failure = start_failure(shepherd->arena, shepherd->claim);
	int status = shepherd->script_status;
	struct rusage reaped = { 0 };

	/* The kernel knows the peak of the largest process, even one that lived between two
	 * samples. */
	BEST_EFFORT(getrusage(RUSAGE_CHILDREN, &reaped));
	run->used.peak_memory = MAX(run->used.peak_memory, reaped.ru_maxrss * KIB);
	run->used.cpu_ms = MAX(run->used.cpu_ms, family_cpu_ms(&(struct process_list){ 0 }));
	run->used.wall_ms = elapsed_ms(shepherd);
	run->ending.exit_code = WIFEXITED(status) ? WEXITSTATUS(status) : 0;
	run->ending.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
	if (run->ending.cause != END_NONE)
		return;
	run->ending.cause = failure && !run->ending.signal ? END_NOT_STARTED : END_EXITED;
	run->ending.text = run->ending.cause == END_NOT_STARTED ? failure : "";
}

static bool make_scratch(struct shepherd *shepherd, const char *temporary_folder, struct error *err)
{
	const char *scratch = shepherd->state.scratch;

	if (mkdir(scratch, 0700) != 0) {
		shepherd->state.scratch = ""; /* whatever is there is not ours to remove */
		return fail_errno(err, "cannot make its temporary folder %s", scratch);
	}
	/* systemd-tmpfiles leaves a locked folder alone, however long the job takes. */
	shepherd->scratch_lock = open(scratch, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	BEST_EFFORT(flock(shepherd->scratch_lock, LOCK_SH | LOCK_NB));
	return mkdir(temporary_folder, 0700) == 0 ||
	       fail_errno(err, "cannot make its temporary folder %s", temporary_folder);
}

static bool run_job(struct shepherd *shepherd, const struct control *control, struct error *err)
{
	const char *temporary_folder =
		claim_file(shepherd->arena, shepherd->state.scratch, shepherd->launch.scratch_name);

	if (!arena_check(shepherd->arena, err) || !make_scratch(shepherd, temporary_folder, err))
		return false;
	shepherd->began = clock_boot_ms();
	shepherd->script = fork();
	if (shepherd->script < 0)
		return fail_errno(err, "cannot make a process");
	if (shepherd->script == 0) {
		start_job(shepherd->arena, shepherd->claim, &shepherd->launch, temporary_folder);
		_exit(127);
	}
	shepherd->state.run.session = shepherd->script;
	shepherd->sample_at = shepherd->began + 20;
	obey(shepherd, control);
	watch(shepherd);
	sum_up(shepherd);
	return true;
}

static bool listen_for_news(struct shepherd *shepherd, struct error *err)
{
	sigset_t all, heeded;

	sigfillset(&all);
	sigemptyset(&heeded);
	sigaddset(&heeded, SIGCHLD);
	sigaddset(&heeded, SIGTERM);
	if (sigprocmask(SIG_BLOCK, &all, NULL) != 0 ||
	    prctl(PR_SET_CHILD_SUBREAPER, 1L, 0L, 0L, 0L) != 0 ||
	    (shepherd->signals = signalfd(-1, &heeded, SFD_NONBLOCK | SFD_CLOEXEC)) < 0)
		return fail_errno(err, "cannot watch for signals");
	return bell_listen(claim_file(shepherd->arena, shepherd->claim, "bell"), &shepherd->bell,
			   err);
}

/* The point of no return: from here on the job counts as having run. */
static bool record_start(struct shepherd *shepherd, struct error *err)
{
	struct arena *arena = shepherd->arena;
	const char *suffix;

	if (!random_hex(arena, 10, &suffix, err))
		return false;
	shepherd->state.boot_id = procfs_boot_id(arena);
	shepherd->state.cookie = shepherd->launch.cookie;
	shepherd->state.scratch =
		arena_printf(arena, "%s/tickq.%s", shepherd->launch.scratch_folder, suffix);
	return record_save(arena, claim_file(arena, shepherd->claim, "started"),
			   &claim_state_schema, &shepherd->state, DURABLE, err) &&
	       folder_sync(path_folder(arena, shepherd->claim), err);
}

/* A full disk must not lose a week's result: keep trying for as long as anyone can want it. */
static bool record_end(struct shepherd *shepherd, struct error *err)
{
	const struct ending *ending = &shepherd->state.run.ending;
	const char *kept = start_rescue_files(shepherd->arena, shepherd->claim, &shepherd->launch);

	if (kept)
		start_append_error(shepherd->arena, &shepherd->launch,
				   arena_printf(shepherd->arena,
						"%sthe job wrote files beside the copy of its "
						"script; they are in %s on %s\n",
						shepherd->launch.message_prefix, kept,
						process_host(shepherd->arena)));
	if (ending->cause != END_EXITED && ending->cause != END_DELETED)
		start_append_error(
			shepherd->arena, &shepherd->launch,
			arena_printf(shepherd->arena, "%sjob %s: %s\n",
				     shepherd->launch.message_prefix,
				     ending->cause == END_NOT_STARTED ? "not started" : "killed",
				     ending->text));
	shepherd->state.date_ms = clock_date_ms();
	while (!claim_conclude(&shepherd->scratch, shepherd->claim, &shepherd->state, err)) {
		if (!is_folder(shepherd->claim))
			return false;
		arena_free(&shepherd->scratch);
		clock_nap_us(1000 * SECOND_MS);
	}
	return true;
}

static bool tend(struct shepherd *shepherd, struct error *err)
{
	struct arena *arena = shepherd->arena;
	struct ending *ending = &shepherd->state.run.ending;
	struct control control;

	if (!listen_for_news(shepherd, err) ||
	    !record_load(arena, claim_file(arena, shepherd->claim, "launch"), &launch_schema,
			 &shepherd->launch, err) ||
	    !read_control(shepherd, &control, err) || !record_start(shepherd, err))
		return false;
	if (control.stop)
		ending->cause = END_DELETED;
	else if (!run_job(shepherd, &control, err))
		*ending = (struct ending){ .cause = END_NOT_STARTED,
					   .text = arena_printf(arena, "%s", err->text) };
	return record_end(shepherd, err);
}

bool shepherd_run(struct arena *arena, const char *claim, struct error *err)
{
	struct shepherd shepherd = { .arena = arena,
				     .claim = claim,
				     .signals = -1,
				     .bell = -1,
				     .scratch_lock = -1,
				     .kill_at = NEVER };

	codec_clear(&claim_state_schema, &shepherd.state);
	bool ok = tend(&shepherd, err);
	bell_ring(agent_bell(arena, path_folder(arena, claim)), 1);
	fd_close(&shepherd.signals);
	fd_close(&shepherd.bell);
	fd_close(&shepherd.scratch_lock);
	arena_free(&shepherd.scratch);
	return ok;
}
