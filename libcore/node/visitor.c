#include "libcore/node/visitor.h"

#include "libcore/base/clock.h"
#include "libcore/base/file.h"
#include "libcore/base/peer.h"
#include "libcore/base/process.h"
#include "libcore/base/text.h"

#include <errno.h>
#include <signal.h>
#include <strings.h>
#include <sys/ioctl.h>
#include <sys/signalfd.h>
#include <termios.h>
#include <unistd.h>

struct visitor {
	struct arena scratch; /* freed at each turn */
	struct peer peer;
	bool terminal, reading, over;
	int signals, status;
	int64_t ping_at;
};

/* MPI launchers add and drop the domain as they please. */
static bool same_host(const char *a, const char *b)
{
	size_t length = MIN(strlen(a), strlen(b));

	return length && strncasecmp(a, b, length) == 0 &&
	       (a[length] == b[length] || a[length] == '.' || b[length] == '.');
}

bool visitor_find_door(struct arena *arena, const char *host, struct door *door, struct error *err)
{
	const char *path = getenv(DOORS_VARIABLE);
	struct buf names = { .arena = arena };
	struct doors doors;

	if (!text_given(path))
		return fail(
			err, ERROR_SYSTEM,
			"this works only inside a job; use ssh, or qsub -I for a shell on a node");
	if (!record_load(arena, path, &doors_schema, &doors, err))
		return false;
	if (text_is(host, LOCAL_NODE))
		host = process_host(arena);
	for (int loosely = 0; loosely <= 1; loosely++) {
		list_each (each, &doors.list) {
			*door = *each;
			if (loosely ? same_host(host, each->node) || same_host(host, each->host) ||
					      text_is(host, each->address) :
				      text_is(host, each->node))
				return true;
		}
	}
	list_each (each, &doors.list)
		buf_join(&names, ", ", each->node);
	return fail(err, ERROR_SYSTEM, "%.80s is not a node of this job, which has %.1000s", host,
		    buf_text(&names));
}

static bool knock(struct arena *arena, struct visitor *visitor, const struct door *door,
		  struct error *err)
{
	bool here = text_is(door->host, process_host(arena)) && access(door->path, F_OK) == 0;
	struct text_list command = { 0 }, options = door->ssh_options;

	text_add(arena, &command, door->attach, door->path, NULL);
	if (visitor->terminal)
		text_add(arena, &options, "-oServerAliveInterval=15", "-oServerAliveCountMax=8",
			 NULL);
	if (!here)
		command = peer_ssh_command(arena, &options, door->address, &command);
	return peer_reach(&visitor->peer, &command, !here, err) ||
	       fail(err, ERROR_SYSTEM, "cannot reach the job on %s: %s%s", door->node, err->text,
		    peer_was_refused(err) ? "; your ssh there must work with no prompt" : "");
}

static struct window own_window(void)
{
	struct winsize size = { 0 };

	BEST_EFFORT(ioctl(STDIN_FILENO, TIOCGWINSZ, &size));
	return (struct window){ size.ws_row, size.ws_col };
}

/* A write that fails shows as a hang-up, after whatever has yet to be read. */
static void send_frame(struct visitor *visitor, struct frame frame)
{
	struct error ignored;

	if (!channel_send(&visitor->peer.channel, &frame_schema, &frame, &ignored))
		channel_drop_output(&visitor->peer.channel);
	visitor->ping_at = visitor->terminal ? clock_boot_ms() + PING_MS : NEVER;
}

static bool send_input(struct visitor *visitor, struct error *err)
{
	char block[32 * KIB];
	ssize_t count = read(STDIN_FILENO, block, sizeof block);

	if (count < 0 && (errno == EAGAIN || errno == EINTR))
		return true;
	visitor->reading = count > 0;
	send_frame(visitor, (struct frame){ FRAME_INPUT, { block, (size_t)MAX(count, 0) } });
	return count > 0 || !visitor->terminal || fail(err, ERROR_SYSTEM, "the terminal has gone");
}

static bool take_signals(struct visitor *visitor, struct error *err)
{
	struct signalfd_siginfo received;

	while (read(visitor->signals, &received, sizeof received) == sizeof received) {
		if (received.ssi_signo != SIGWINCH)
			return fail(err, ERROR_SYSTEM, "left the job on %s",
				    signal_name(&visitor->scratch, received.ssi_signo));
		send_frame(visitor, (struct frame){ FRAME_WINDOW, .window = own_window() });
	}
	return true;
}

static bool take_frames(struct visitor *visitor, struct error *err)
{
	struct frame frame;

	while (peer_has_message(&visitor->peer)) {
		if (!channel_take(&visitor->peer.channel, &visitor->scratch, &frame_schema, &frame,
				  err))
			return false;
		if (!fd_write_all(frame.kind == FRAME_ERROR ? STDERR_FILENO : STDOUT_FILENO,
				  frame.data.data, frame.data.size))
			return fail_errno(err, "cannot pass on the command's output");
		if (frame.kind == FRAME_EVICTED)
			return fail(err, ERROR_JOB_STATE, "the job is being ended");
		visitor->over = frame.kind == FRAME_EXIT;
		visitor->status = (int)frame.status;
	}
	return visitor->over || !visitor->peer.channel.ended ||
	       fail(err, ERROR_SYSTEM, "lost the job: %s",
		    text_or(peer_last_words(&visitor->peer),
			    "it has ended, or the connection has"));
}

static bool take_turn(struct visitor *visitor, struct error *err)
{
	bool may_read = visitor->reading && !channel_has_output(&visitor->peer.channel);
	struct pollfd events[2 + PEER_POLL_FDS] = { { .fd = may_read ? STDIN_FILENO : -1,
						      .events = POLLIN },
						    { .fd = visitor->signals, .events = POLLIN } };

	peer_watch(&visitor->peer, events + 2);
	if (poll(events, COUNT_OF(events), clock_timeout(visitor->ping_at)) < 0)
		return errno == EINTR || fail_errno(err, "cannot wait for the job");
	if (clock_boot_ms() >= visitor->ping_at)
		send_frame(visitor, (struct frame){ FRAME_PING });
	return peer_serve(&visitor->peer, events + 2, err) &&
	       (!events[0].revents || send_input(visitor, err)) &&
	       (!events[1].revents || take_signals(visitor, err)) && take_frames(visitor, err);
}

static bool converse(struct visitor *visitor, struct visit *visit, struct error *err)
{
	visit->window = own_window();
	bool ok = channel_send(&visitor->peer.channel, &visit_schema, visit, err);

	if (!visitor->reading)
		send_frame(visitor, (struct frame){ FRAME_INPUT });
	for (; ok && !visitor->over; arena_free(&visitor->scratch))
		ok = take_turn(visitor, err);
	return ok;
}

/* Signals are read rather than obeyed, so that the terminal is always put back. */
static bool converse_raw(struct visitor *visitor, struct visit *visit, struct error *err)
{
	static const int heeded[] = { SIGWINCH, SIGHUP, SIGINT, SIGQUIT, SIGTERM };
	struct termios saved, raw;
	sigset_t signals, before;

	sigemptyset(&signals);
	for (size_t i = 0; i < COUNT_OF(heeded); i++)
		sigaddset(&signals, heeded[i]);
	if (tcgetattr(STDIN_FILENO, &saved) != 0 || sigprocmask(SIG_BLOCK, &signals, &before) != 0)
		return fail_errno(err, "cannot use the terminal");
	raw = saved;
	cfmakeraw(&raw);
	visitor->ping_at = clock_boot_ms() + PING_MS;
	visitor->signals = signalfd(-1, &signals, SFD_NONBLOCK | SFD_CLOEXEC);
	bool ok = ((visitor->signals >= 0 && tcsetattr(STDIN_FILENO, TCSADRAIN, &raw) == 0) ||
		   fail_errno(err, "cannot use the terminal")) &&
		  converse(visitor, visit, err);
	BEST_EFFORT(tcsetattr(STDIN_FILENO, TCSADRAIN, &saved));
	fd_close(&visitor->signals);
	BEST_EFFORT(sigprocmask(SIG_SETMASK, &before, NULL));
	return ok;
}

bool visitor_run(struct arena *arena, const struct door *door, struct visit visit, bool input,
		 int *status, struct error *err)
{
	struct visitor visitor = {
		.terminal = visit.terminal, .reading = input, .signals = -1, .ping_at = NEVER
	};

	if (signal(SIGPIPE, SIG_IGN) == SIG_ERR || !process_ignore_user_signals())
		return fail_errno(err, "cannot set up signals");
	bool ok = knock(arena, &visitor, door, err) &&
		  (visit.terminal ? converse_raw : converse)(&visitor, &visit, err);
	peer_end(&visitor.peer);
	*status = visitor.status;
	return ok;
}
