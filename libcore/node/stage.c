#include "libcore/node/stage.h"

#include "libcore/base/clock.h"
#include "libcore/base/file.h"
#include "libcore/base/process.h"
#include "libcore/base/text.h"
#include "libcore/node/family.h"
#include "libcore/node/porter.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#define GRACE_MS 2000 /* to clear up, and then again to die: on a dead mount it never will */
#define LOOK_MS 200
#define SAID_LIMIT 1000

enum verdict { CARRIED, FAILED, TIMED_OUT, DELETED, INTERRUPTED };

/* Says a remark or a cause on standard output, which is a pipe. */
static _Noreturn void be_porter(const struct shepherd *shepherd, enum chore chore, int pipe)
{
	struct buf remark = { .arena = shepherd->arena };
	struct error err;

	/* Standard input is the claim's lock. */
	if (dup2(pipe, STDOUT_FILENO) < 0 || dup2(STDERR_FILENO, STDIN_FILENO) < 0)
		_exit(1);
	bool ok = process_close_others(&err) && account_become(shepherd->workspace.owner, &err) &&
		  (prctl(PR_SET_PDEATHSIG, (long)SIGKILL, 0L, 0L, 0L) == 0 ||
		   fail_errno(&err, "cannot tie the copying to its supervisor")) &&
		  porter_do(shepherd->arena, chore, &shepherd->launch, &shepherd->workspace,
			    &remark, &err);
	const char *said = ok ? buf_text(&remark) : err.text;
	BEST_EFFORT(fd_write_all(STDOUT_FILENO, said, strnlen(said, SAID_LIMIT)));
	_exit(!ok);
}

/* Waits a moment for news, and says whether there is a reason to end the chore. */
static enum verdict heed(struct shepherd *shepherd, enum chore chore, int64_t deletions,
			 int64_t deadline)
{
	struct pollfd events[] = { { .fd = shepherd->signals, .events = POLLIN },
				   { .fd = shepherd->bell, .events = POLLIN } };
	struct signalfd_siginfo received;
	struct control control;
	struct error ignored;

	arena_free(&shepherd->scratch);
	BEST_EFFORT(poll(events, COUNT_OF(events), LOOK_MS));
	while (read(shepherd->signals, &received, sizeof received) == sizeof received)
		if (received.ssi_signo == SIGTERM)
			return INTERRUPTED;
	if (watch_read_control(shepherd, &control, &ignored) &&
	    (chore == CHORE_IN ? control.stop : control.deletions > deletions))
		return DELETED;
	return clock_boot_ms() >= deadline ? TIMED_OUT : CARRIED;
}

/* Whatever scp has started is ours too. */
static void end_family(struct shepherd *shepherd)
{
	int64_t deadline = clock_boot_ms() + GRACE_MS;

	for (pid_t reaped;
	     (reaped = waitpid(-1, NULL, WNOHANG)) >= 0 && clock_boot_ms() < deadline;) {
		if (reaped)
			continue;
		struct process_list family = family_list(&shepherd->scratch);
		family_signal(&family, SIGKILL);
		clock_nap_us(10000);
	}
}

static enum verdict await_porter(struct shepherd *shepherd, enum chore chore, pid_t porter,
				 int64_t deletions)
{
	int64_t deadline = clock_boot_ms() + shepherd->launch.staging.patience_s * SECOND_MS;
	enum verdict verdict = CARRIED;
	int status = -1;

	while (waitpid(porter, &status, WNOHANG) == 0 && (!verdict || clock_boot_ms() < deadline)) {
		enum verdict news = heed(shepherd, chore, deletions, deadline);

		if (!verdict && news) {
			verdict = news;
			deadline = clock_boot_ms() + GRACE_MS;
			BEST_EFFORT(kill(porter, SIGTERM));
		}
	}
	end_family(shepherd);
	if (!status && chore != CHORE_IN)
		return CARRIED;
	return verdict || !status ? verdict : FAILED;
}

static enum verdict carry(struct shepherd *shepherd, enum chore chore, const char **said)
{
	struct buf words = { .arena = shepherd->arena };
	struct control control = { 0 };
	struct error err;
	int ends[2] = { -1, -1 };
	pid_t porter = -1;

	BEST_EFFORT(watch_read_control(shepherd, &control, &err));
	if (pipe2(ends, O_CLOEXEC | O_NONBLOCK) == 0 && (porter = fork()) == 0)
		be_porter(shepherd, chore, ends[1]);
	if (porter < 0)
		buf_printf(&words, "cannot make a process: %m");
	fd_close(&ends[1]);
	enum verdict verdict =
		porter < 0 ? FAILED : await_porter(shepherd, chore, porter, control.deletions);
	BEST_EFFORT(fd_read_all(ends[0], SAID_LIMIT, &words));
	fd_close(&ends[0]);
	*said = verdict == FAILED ? text_or(buf_text(&words), "the copying was killed") :
				    buf_text(&words);
	if (verdict == TIMED_OUT)
		*said = arena_printf(shepherd->arena,
				     "it took more than %" PRId64
				     " seconds, the staging_timeout of tickq.conf",
				     shepherd->launch.staging.patience_s);
	if (verdict == DELETED)
		*said = "qdel interrupted it";
	if (verdict == INTERRUPTED)
		*said = "its supervisor was sent SIGTERM";
	return verdict;
}

bool stage_in(struct shepherd *shepherd)
{
	const struct staging *staging = &shepherd->launch.staging;
	struct ending *ending = &shepherd->state.run.ending;
	const char *said;

	if (!staging->in.n && !*staging->sandbox)
		return true;
	enum verdict verdict = carry(shepherd, CHORE_IN, &said);
	shepherd->state.interrupted = verdict == INTERRUPTED;
	if (verdict == DELETED)
		ending->cause = END_DELETED;
	else if (verdict)
		*ending = (struct ending){
			.cause = verdict == INTERRUPTED ? END_LOST : END_NOT_STARTED,
			.text = arena_printf(shepherd->arena, "stage-in failed on %s: %s",
					     process_host(shepherd->arena), said)
		};
	return !verdict;
}

static enum chore last_chore(const struct shepherd *shepherd, bool keeps_output)
{
	const struct run_status *run = &shepherd->state.run;

	if (!run->session || run->ending.cause == END_NOT_STARTED)
		return CHORE_UNDO;
	if (run->ending.cause == END_WALLTIME && shepherd->launch.staging.may_resume)
		return CHORE_OUT_FOR_NOW;
	return ending_is_success(&run->ending) && !keeps_output ? CHORE_OUT_WELL : CHORE_OUT;
}

bool stage_out(struct shepherd *shepherd, bool keeps_output, struct buf *tell)
{
	const struct staging *staging = &shepherd->launch.staging;
	struct ending *ending = &shepherd->state.run.ending;
	enum chore chore = last_chore(shepherd, keeps_output);
	struct arena *arena = shepherd->arena;
	const char *said;

	if (!shepherd->workspace.made || shepherd->state.interrupted ||
	    !(staging->in.n || staging->out.n || *staging->sandbox || staging->discards.n))
		return false;
	enum verdict verdict = carry(shepherd, chore, &said);
	ending->is_staged_out = !verdict && chore != CHORE_UNDO;
	ending->aftermath = verdict ? "" : said;
	if (!verdict || chore == CHORE_UNDO || !staging->out.n)
		return true;
	ending->aftermath = arena_printf(arena,
					 "stage-out failed, and the files stay on %s, where "
					 "relative paths start in ~/%s: %s",
					 process_host(arena), staging->sandbox, said);
	buf_printf(tell, "%s%s\n", shepherd->launch.message_prefix, ending->aftermath);
	return true;
}
