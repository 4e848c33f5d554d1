#include "libcore/node/reception.h"

#include "libcore/base/clock.h"
#include "libcore/base/file.h"
#include "libcore/base/peer.h"
#include "libcore/base/process.h"
#include "libcore/base/text.h"
#include "libcore/model/visit.h"
#include "libcore/node/door.h"
#include "libcore/node/start.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

#define VISIT_LIMIT ((size_t)(16 * MIB))
#define SILENCE_PATIENCE_MS (INT64_C(12) * PING_MS)
#define BY_SIGNAL 128

struct reception {
	struct arena *arena;
	struct arena scratch; /* freed at each turn */
	struct channel visitor;
	struct visit visit;
	int streams[3]; /* our ends of the command's; a terminal has only the first two */
	int signals;
	struct buf input; /* that the command has yet to take */
	bool input_ended, deserted, evicted;
	pid_t command; /* 0 once it has ended */
	int status;
	int64_t heard_at;
};

static void set_window(int terminal, struct window window)
{
	struct winsize size = { .ws_row = (unsigned short)window.rows,
				.ws_col = (unsigned short)window.columns };

	BEST_EFFORT(ioctl(terminal, TIOCSWINSZ, &size));
}

static bool open_terminal(struct reception *reception, int theirs[3], struct error *err)
{
	int *ours = reception->streams;
	struct termios modes;
	char name[64];

	ours[0] = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
	if (ours[0] < 0 || grantpt(ours[0]) != 0 || unlockpt(ours[0]) != 0 ||
	    ptsname_r(ours[0], name, sizeof name) != 0 ||
	    (ours[1] = fcntl(ours[0], F_DUPFD_CLOEXEC, 0)) < 0)
		return fail_errno(err, "cannot make a terminal");
	for (int fd = 0; fd < 3; fd++)
		if ((theirs[fd] = open(name, O_RDWR | O_NOCTTY | O_CLOEXEC)) < 0)
			return fail_errno(err, "cannot open %s", name);
	set_window(ours[0], reception->visit.window);
	if (tcgetattr(theirs[0], &modes) == 0) {
		modes.c_iflag |= IUTF8;
		BEST_EFFORT(tcsetattr(theirs[0], TCSANOW, &modes));
	}
	return true;
}

static bool open_pipes(struct reception *reception, int theirs[3], struct error *err)
{
	for (int fd = 0; fd < 3; fd++) {
		int ends[2];

		if (pipe2(ends, O_CLOEXEC) != 0)
			return fail_errno(err, "cannot make a pipe");
		theirs[fd] = ends[fd != STDIN_FILENO];
		reception->streams[fd] = ends[fd == STDIN_FILENO];
	}
	return true;
}

static struct text_list environment_for(struct arena *arena, const struct visit *visit)
{
	struct text_list environment = process_words(arena, environ);
	struct text_list local = text_split(arena, text_or(getenv(NODE_VARIABLES), ""), ' ');

	list_each (variable, &visit->variables)
		if (strchr(*variable, '=') &&
		    !text_listed(&local, arena_text(arena, *variable, strcspn(*variable, "="))))
			variable_put(arena, &environment, *variable);
	return environment;
}

static void become_command(struct arena *arena, const struct visit *visit, const int streams[3],
			   struct error *err)
{
	struct text_list environment = environment_for(arena, visit), command = visit->command;

	for (int fd = 0; fd < 3; fd++) {
		if (dup2(streams[fd], fd) < 0) {
			error_set_errno(err, "cannot connect the command");
			return;
		}
	}
	if (setsid() < 0 || (visit->terminal && ioctl(STDIN_FILENO, TIOCSCTTY, 0) != 0)) {
		error_set_errno(err, "cannot start a session");
		return;
	}
	if (*visit->folder)
		BEST_EFFORT(chdir(visit->folder));
	if (!command.n)
		text_add(arena, &command, text_or(getenv("SHELL"), "/bin/sh"), "-l", NULL);
	process_reset_signals();
	process_exec(arena, &command, &environment, err);
}

static bool start_command(struct reception *reception, struct error *err)
{
	int theirs[3] = { -1, -1, -1 };
	bool ok = (reception->visit.terminal ? open_terminal : open_pipes)(reception, theirs, err);

	for (int fd = 0; ok && fd < 3; fd++)
		ok = reception->streams[fd] < 0 || fd_set_nonblocking(reception->streams[fd]) ||
		     fail_errno(err, "cannot set up a pipe");
	ok = ok && ((reception->command = fork()) >= 0 || fail_errno(err, "cannot make a process"));
	if (ok && !reception->command) {
		become_command(reception->arena, &reception->visit, theirs, err);
		BEST_EFFORT(dprintf(STDERR_FILENO, "%s\n", err->text));
		_exit(127);
	}
	for (int fd = 0; fd < 3; fd++)
		fd_close(&theirs[fd]);
	return ok;
}

static bool take_frames(struct reception *reception, struct error *err)
{
	struct frame frame;

	while (channel_has_message(&reception->visitor)) {
		if (!channel_take(&reception->visitor, &reception->scratch, &frame_schema, &frame,
				  err))
			return false;
		if (frame.kind == FRAME_WINDOW)
			set_window(reception->streams[0], frame.window);
		if (frame.kind == FRAME_INPUT && frame.data.size)
			buf_add(&reception->input, frame.data.data, frame.data.size);
		reception->input_ended |= frame.kind == FRAME_INPUT && !frame.data.size;
	}
	return true;
}

static void feed_command(struct reception *reception)
{
	struct buf *input = &reception->input;
	ssize_t count = input->size ? write(reception->streams[0], input->data, input->size) : 0;

	/* What a command that has closed its input will never read is dropped. */
	if (count < 0)
		count = errno == EAGAIN ? 0 : (ssize_t)input->size;
	if (count)
		buf_drop_front(input, (size_t)count);
	if (!input->size && reception->input_ended)
		fd_close(&reception->streams[0]);
}

/* A terminal is done with its shell, though a background process may hold it; a pipe only at its
 * end. */
static bool forward(struct reception *reception, int fd, struct error *err)
{
	char block[32 * KIB];
	ssize_t count = read(reception->streams[fd], block, sizeof block);
	bool later =
		count < 0 && errno == EAGAIN && (reception->command || !reception->visit.terminal);

	if (count <= 0 && !later)
		fd_close(&reception->streams[fd]);
	return count <= 0 ||
	       channel_send(&reception->visitor, &frame_schema,
			    &(struct frame){ fd == STDOUT_FILENO ? FRAME_OUTPUT : FRAME_ERROR,
					     { block, (size_t)count } },
			    err);
}

/* An interactive shell ignores SIGTERM, but not the loss of its terminal. */
static void take_signals(struct reception *reception)
{
	struct signalfd_siginfo received;
	int status;

	while (read(reception->signals, &received, sizeof received) == sizeof received)
		reception->evicted |= received.ssi_signo == SIGTERM && reception->visit.terminal;
	if (reception->command && waitpid(reception->command, &status, WNOHANG) > 0) {
		reception->command = 0;
		reception->status =
			WIFEXITED(status) ? WEXITSTATUS(status) : BY_SIGNAL + WTERMSIG(status);
	}
}

static bool take_turn(struct reception *reception, struct error *err)
{
	struct channel *visitor = &reception->visitor;
	const int *streams = reception->streams;
	bool sending = channel_has_output(visitor), feeding = reception->input.size > 0,
	     terminal = reception->visit.terminal;
	bool draining = terminal && !reception->command && !sending;
	struct pollfd events[] = {
		{ .fd = feeding ? streams[0] : -1, .events = POLLOUT },
		{ .fd = sending ? -1 : streams[1], .events = POLLIN },
		{ .fd = sending ? -1 : streams[2], .events = POLLIN },
		{ .fd = visitor->read_fd, .events = feeding ? POLLRDHUP : POLLIN },
		{ .fd = sending ? visitor->write_fd : -1, .events = POLLOUT },
		{ .fd = reception->signals, .events = POLLIN },
	};
	int64_t deadline = terminal && !feeding ? reception->heard_at + SILENCE_PATIENCE_MS : NEVER;

	if (poll(events, COUNT_OF(events), draining ? 0 : clock_timeout(deadline)) < 0 &&
	    errno != EINTR)
		return fail_errno(err, "cannot wait for the command");
	if (events[3].revents || feeding)
		reception->heard_at = clock_boot_ms();
	if (events[3].revents && !channel_fill(visitor, err))
		return false;
	reception->deserted |=
		visitor->ended || (!events[3].revents && clock_boot_ms() >= deadline);
	take_signals(reception);
	for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++)
		if (streams[fd] >= 0 && (events[fd].revents || draining) &&
		    !forward(reception, fd, err))
			return false;
	if (!take_frames(reception, err))
		return false;
	feed_command(reception);
	return channel_flush(visitor, err);
}

static bool welcome(struct reception *reception, struct error *err)
{
	struct channel *visitor = &reception->visitor;
	sigset_t all, heeded;
	int ends[2];

	sigfillset(&all);
	sigemptyset(&heeded);
	sigaddset(&heeded, SIGCHLD);
	sigaddset(&heeded, SIGTERM);
	if (!door_receive(STDIN_FILENO, ends, err))
		return false;
	channel_open(visitor, ends[0], ends[1]);
	if (!fd_write_all(ends[1], PEER_GREETING, strlen(PEER_GREETING)))
		return fail_errno(err, "the visitor has gone");
	if (!channel_await(visitor, VISIT_LIMIT, err))
		return false;
	if (!channel_has_message(visitor))
		return fail(err, ERROR_SYSTEM, "the visitor has gone");
	if (sigprocmask(SIG_BLOCK, &all, NULL) != 0 ||
	    (reception->signals = signalfd(-1, &heeded, SFD_NONBLOCK | SFD_CLOEXEC)) < 0 ||
	    !fd_set_nonblocking(ends[0]) || !fd_set_nonblocking(ends[1]))
		return fail_errno(err, "cannot watch the command");
	reception->heard_at = clock_boot_ms();
	return channel_take(visitor, reception->arena, &visit_schema, &reception->visit, err) &&
	       start_command(reception, err) && take_frames(reception, err);
}

static bool see_off(struct reception *reception, struct error *err)
{
	struct channel *visitor = &reception->visitor;
	struct pollfd writable = { .fd = visitor->write_fd, .events = POLLOUT };
	bool ok = channel_send(visitor, &frame_schema,
			       &(struct frame){ reception->evicted ? FRAME_EVICTED : FRAME_EXIT,
						.status = reception->status },
			       err);

	while (ok && channel_has_output(visitor))
		ok = (poll(&writable, 1,
			   reception->visit.terminal ? (int)SILENCE_PATIENCE_MS : -1) > 0 ||
		      fail(err, ERROR_SYSTEM, "the visitor has gone")) &&
		     channel_flush(visitor, err);
	return ok;
}

bool reception_serve(struct arena *arena, int *status, struct error *err)
{
	struct reception reception = { .arena = arena,
				       .streams = { -1, -1, -1 },
				       .signals = -1,
				       .input.arena = arena,
				       .status = BY_SIGNAL + SIGHUP };
	bool ok = welcome(&reception, err);

	if (ok)
		feed_command(&reception);
	for (; ok && !reception.deserted && !reception.evicted &&
	       (reception.command || reception.streams[1] >= 0 || reception.streams[2] >= 0);
	     arena_free(&reception.scratch))
		ok = take_turn(&reception, err);
	if (reception.command > 0)
		BEST_EFFORT(kill(-reception.command, SIGHUP));
	ok = ok && (reception.deserted || see_off(&reception, err));
	if (!ok)
		BEST_EFFORT(fd_write_all(STDIN_FILENO, err->text, strlen(err->text)));
	*status = reception.status;
	channel_close(&reception.visitor);
	return ok;
}
