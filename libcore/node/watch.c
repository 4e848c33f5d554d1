#include "libcore/node/watch.h"

#include "libcore/base/clock.h"
#include "libcore/base/file.h"
#include "libcore/base/lock.h"
#include "libcore/base/product.h"
#include "libcore/base/text.h"
#include "libcore/base/units.h"
#include "libcore/node/cgroup.h"
#include "libcore/node/door.h"
#include "libcore/node/family.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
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
#define TERMINAL_PATIENCE_S 60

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

static void terminate(struct shepherd *shepherd, int warning, int64_t grace_ms)
{
	shepherd->idling = false;
	fd_close(&shepherd->door);
	if (shepherd->kill_at == NEVER && grace_ms) {
		signal_all(shepherd, warning);
		signal_all(shepherd, SIGCONT);
		suspend(shepherd, false);
	}
	shepherd->kill_at = MIN(shepherd->kill_at, clock_boot_ms() + grace_ms);
}

/* The first cause stands, and none is taken once the script has ended by itself. */
static void stop(struct shepherd *shepherd, enum end_cause cause, const char *text)
{
	if ((shepherd->script || shepherd->idling) && shepherd->state.run.ending.cause == END_NONE)
		shepherd->state.run.ending =
			(struct ending){ .cause = cause,
					 .text = arena_printf(shepherd->arena, "%s", text) };
	enum stop_style style = shepherd->launch.stop_style;
	terminate(shepherd, style == STOP_NOTIFY ? SIGUSR2 : SIGTERM,
		  cause == END_MEMORY || style == STOP_KILL ?
			  0 :
			  shepherd->launch.kill_delay * SECOND_MS);
}

static bool read_control(struct shepherd *shepherd, unsigned rings, struct control *control,
			 struct error *err)
{
	if (!record_load(&shepherd->scratch,
			 claim_file(&shepherd->scratch, shepherd->claim, "control"),
			 &control_schema, control, err))
		return false;
	control->stop |= (rings & RING_STOP) != 0;
	return true;
}

bool watch_read_control(struct shepherd *shepherd, struct control *control, struct error *err)
{
	return read_control(shepherd, bell_drain(shepherd->bell), control, err);
}

static void obey(struct shepherd *shepherd, const struct control *control)
{
	int64_t serial = control->signal_count - (int64_t)control->signals.n;

	shepherd->walltime = control->walltime;
	shepherd->cpu_time = control->cpu_time;
	shepherd->cpu_elsewhere_ms = control->cpu_elsewhere_ms;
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
	bool over = limit && used > limit && !*shepherd->state.cgroup;

	if (!over || shepherd->over_memory)
		*peak = MAX(*peak, used);
	if (over && shepherd->over_memory)
		stop(shepherd, END_MEMORY,
		     arena_printf(scratch, "mem %s exceeded limit %s",
				  format_kilobytes(scratch, used),
				  format_kilobytes(scratch, limit)));
	shepherd->over_memory = over;
}

static void check_cgroup(struct shepherd *shepherd)
{
	struct run_status *run = &shepherd->state.run;
	int64_t limit = shepherd->launch.memory;

	if (run->ending.cause != END_NONE ||
	    !cgroup_ran_out_of_memory(&shepherd->scratch, shepherd->state.cgroup))
		return;
	run->used.peak_memory = MAX(run->used.peak_memory, limit);
	run->ending =
		(struct ending){ .cause = END_MEMORY,
				 .text = arena_printf(shepherd->arena, "mem exceeded limit %s",
						      format_kilobytes(shepherd->arena, limit)) };
	terminate(shepherd, SIGKILL, 0);
}

static int64_t cpu_ms(struct shepherd *shepherd, const struct process_list *family)
{
	int64_t counted = *shepherd->state.cgroup ?
				  cgroup_cpu_ms(&shepherd->scratch, shepherd->state.cgroup) :
				  family_cpu_ms(family) - shepherd->prologue_cpu_ms;

	return MAX(shepherd->state.run.used.cpu_ms, counted);
}

static void save_status(struct shepherd *shepherd, const struct process_list *family)
{
	struct claim_state status = shepherd->state;
	struct error ignored;

	status.run.is_idle = shepherd->idling && !family->n;
	status.run.note = workspace_note(&shepherd->scratch, &shepherd->workspace);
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
	used->cpu_ms = cpu_ms(shepherd, &family);
	check_cgroup(shepherd);
	check_memory(shepherd, &family);
	check_time(shepherd, END_CPU_TIME, "cput", used->cpu_ms + shepherd->cpu_elsewhere_ms,
		   shepherd->cpu_time);
	if (shepherd->idling && shepherd->launch.role == ROLE_TERMINAL &&
	    used->wall_ms > TERMINAL_PATIENCE_S * SECOND_MS)
		stop(shepherd, END_NOT_STARTED,
		     "its qsub -I was no longer there to attach a terminal");
	if (shepherd->was_warned)
		check_time(shepherd, END_WALLTIME, "walltime", used->wall_ms,
			   shepherd->launch.soft_walltime + SOFT_WALLTIME_GRACE_S);
	else if (shepherd->launch.soft_walltime &&
		 used->wall_ms >= shepherd->launch.soft_walltime * SECOND_MS) {
		family_signal(&family, SIGUSR1);
		shepherd->was_warned = true;
	}
	/* Its owner can send SIGCONT too. */
	if (shepherd->suspended_since)
		family_signal(&family, SIGSTOP);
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
	    (shepherd->script || shepherd->idling ||
	     (WIFSIGNALED(status) && WTERMSIG(status) == SIGTERM))) {
		shepherd->state.run.ending = interrupted;
		shepherd->state.interrupted = true;
	}
	terminate(shepherd, SIGTERM, shepherd->launch.kill_delay * SECOND_MS);
}

static void take_news(struct shepherd *shepherd)
{
	struct signalfd_siginfo received;
	struct control control;
	struct error ignored;

	while (read(shepherd->signals, &received, sizeof received) == sizeof received)
		if (received.ssi_signo == SIGTERM)
			interrupt(shepherd);
	unsigned rings = bell_drain(shepherd->bell);
	/* Also with each sample, as an agent may have been killed before it rang. */
	if ((rings || clock_boot_ms() >= shepherd->sample_at) &&
	    read_control(shepherd, rings, &control, &ignored))
		obey(shepherd, &control);
}

static int64_t next_deadline(const struct shepherd *shepherd)
{
	int64_t deadline = MIN(shepherd->sample_at, shepherd->kill_at);

	if (shepherd->walltime && shepherd->kill_at == NEVER && !shepherd->suspended_since)
		deadline = MIN(deadline, shepherd->began + shepherd->walltime * SECOND_MS + 1);
	return deadline;
}

static void take_script(struct shepherd *shepherd, pid_t pid)
{
	shepherd->script = pid;
	shepherd->state.run.session = pid;
	shepherd->idling = false;
}

static void admit_visitor(struct shepherd *shepherd)
{
	const struct account *owner = shepherd->workspace.owner;
	int visitor = door_admit(shepherd->door, owner ? owner->uid : getuid());
	pid_t pid = visitor < 0 ? -1 : fork();
	struct error err;

	if (pid == 0) {
		start_visit(shepherd->arena, &shepherd->plan, visitor, &err);
		BEST_EFFORT(fd_write_all(visitor, err.text, strlen(err.text)));
		_exit(127);
	}
	fd_close(&visitor);
	if (pid > 0 && shepherd->idling && shepherd->launch.role == ROLE_TERMINAL)
		take_script(shepherd, pid);
}

static void watch(struct shepherd *shepherd)
{
	for (;; arena_free(&shepherd->scratch)) {
		struct pollfd events[] = { { .fd = shepherd->suspended_since ? -1 : shepherd->door,
					     .events = POLLIN },
					   { .fd = shepherd->signals, .events = POLLIN },
					   { .fd = shepherd->bell, .events = POLLIN } };

		BEST_EFFORT(poll(events, COUNT_OF(events), clock_timeout(next_deadline(shepherd))));
		BEST_EFFORT(reap(shepherd));
		take_news(shepherd);
		if (events[0].revents && shepherd->door >= 0)
			admit_visitor(shepherd);
		/* Again, for a SIGCHLD that came between the two and has just been read. */
		if (!reap(shepherd) && !shepherd->idling)
			return;
		if (!shepherd->script && !shepherd->idling && shepherd->kill_at == NEVER)
			terminate(shepherd, SIGTERM,
				  MIN(LEFTOVER_GRACE_MS, shepherd->launch.kill_delay * SECOND_MS));
		check_time(shepherd, END_WALLTIME, "walltime", elapsed_ms(shepherd),
			   shepherd->walltime);
		if (clock_boot_ms() >= shepherd->sample_at)
			sample(shepherd);
		if (clock_boot_ms() >= shepherd->kill_at) {
			signal_all(shepherd, SIGKILL);
			BEST_EFFORT(cgroup_kill(shepherd->state.cgroup));
			shepherd->kill_at = clock_boot_ms() + KILL_REPEAT_MS;
		}
	}
}

/* Why the script never began, or NULL if it did. */
static const char *failure_to_begin(struct shepherd *shepherd)
{
	char said[sizeof(struct error)];
	ssize_t size = read(shepherd->failures[0], said, sizeof said);

	return size > 0 ? arena_text(shepherd->arena, said, (size_t)size) :
			  workspace_failure(shepherd->arena, &shepherd->workspace);
}

static void sum_up(struct shepherd *shepherd)
{
	struct run_status *run = &shepherd->state.run;
	const char *failure = failure_to_begin(shepherd);
	int status = shepherd->script_status;
	struct rusage reaped = { 0 };

	/* The kernel knows the peak of the largest process, even one that lived between two
	 * samples. */
	BEST_EFFORT(getrusage(RUSAGE_CHILDREN, &reaped));
	run->used.peak_memory = MAX(run->used.peak_memory, reaped.ru_maxrss * KIB);
	run->used.cpu_ms = cpu_ms(shepherd, &(struct process_list){ 0 });
	check_cgroup(shepherd);
	run->used.wall_ms = elapsed_ms(shepherd);
	run->note = workspace_note(shepherd->arena, &shepherd->workspace);
	run->ending.exit_code = WIFEXITED(status) ? WEXITSTATUS(status) : 0;
	run->ending.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
	if (run->ending.cause != END_NONE)
		return;
	run->ending.cause = failure && !run->ending.signal ? END_NOT_STARTED : END_EXITED;
	run->ending.text = run->ending.cause == END_NOT_STARTED ? failure : "";
}

static bool fork_script(struct shepherd *shepherd, struct error *err)
{
	if (pipe2(shepherd->failures, O_CLOEXEC | O_NONBLOCK) != 0)
		return fail_errno(err, "cannot make a pipe");
	pid_t pid = fork();
	if (pid < 0)
		return fail_errno(err, "cannot make a process");
	if (pid == 0) {
		start_script(shepherd->arena, &shepherd->plan, err);
		BEST_EFFORT(fd_write_all(shepherd->failures[1], err->text, strlen(err->text)));
		_exit(127);
	}
	fd_close(&shepherd->failures[1]);
	take_script(shepherd, pid);
	return true;
}

bool watch_job(struct shepherd *shepherd, const struct control *control, struct error *err)
{
	const struct process_list none = { 0 };

	shepherd->prologue_cpu_ms = family_cpu_ms(&none);
	shepherd->began = clock_boot_ms();
	shepherd->sample_at = shepherd->began + 20;
	shepherd->state.run.ready = shepherd->idling = true;
	if (shepherd->launch.role != ROLE_SCRIPT) {
		/* The head, or qsub, is waiting to hear this. */
		save_status(shepherd, &none);
		bell_ring(
			agent_bell(shepherd->arena, path_folder(shepherd->arena, shepherd->claim)),
			1);
	} else if (!fork_script(shepherd, err)) {
		return false;
	}
	obey(shepherd, control);
	watch(shepherd);
	sum_up(shepherd);
	return true;
}
