#include "libcore/base/peer.h"

#include "libcore/base/clock.h"
#include "libcore/base/file.h"
#include "libcore/base/process.h"
#include "libcore/base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#define PARTING_MS 100 /* for ssh to say why it hung up */
#define NOISE_LIMIT ((size_t)MIB)
#define SAID_LIMIT ((size_t)600)
#define GREETING_PATIENCE_MS (60 * SECOND_MS)
#define RETRY_FOR_MS (10 * SECOND_MS)
#define FIRST_RETRY_US 100000

enum { FROM_PEER, TO_PEER, PEER_ERRORS };

struct text_list peer_ssh_command(struct arena *arena, const struct text_list *options,
				  const char *host, const struct text_list *remote)
{
	struct text_list command = { 0 };

	list_add(arena, &command, "ssh");
	text_add_all(arena, &command, options);
	text_add(arena, &command, "-T", "-x", "-a", "-oBatchMode=yes", "-oConnectTimeout=10",
		 "-oClearAllForwardings=yes", host, NULL);
	list_each (word, remote)
		list_add(arena, &command, text_quoted(arena, *word));
	return command;
}

/* Our end does not block; the child's does. */
static bool open_pipe(int *ours, int *theirs, bool we_write, struct error *err)
{
	int ends[2];

	if (pipe2(ends, O_CLOEXEC) != 0)
		return errno == EMFILE ? fail(err, ERROR_SYSTEM,
					      "too many open files; raise the hard limit of ulimit "
					      "-n, by three for each connection") :
					 fail_errno(err, "cannot make a pipe");
	process_keep_descriptors_free(MAX(ends[0], ends[1]));
	*ours = ends[we_write];
	*theirs = ends[!we_write];
	return fd_set_nonblocking(*ours) || fail_errno(err, "cannot set up a pipe");
}

bool peer_start(struct peer *peer, const struct text_list *command, struct error *err)
{
	struct spawn child = { *command,
			       { NO_FD, NO_FD, NO_FD },
			       .is_plumbing = text_is(command->n ? command->at[0] : "", "ssh") };
	struct channel *channel = &peer->channel;
	int *theirs = child.standard_fds;

	*peer = (struct peer){ .error_fd = NO_FD, .said.arena = &channel->memory };
	channel_open(channel, NO_FD, NO_FD);
	bool ok = open_pipe(&channel->write_fd, &theirs[STDIN_FILENO], true, err) &&
		  open_pipe(&channel->read_fd, &theirs[STDOUT_FILENO], false, err) &&
		  open_pipe(&peer->error_fd, &theirs[STDERR_FILENO], false, err) &&
		  process_spawn(&channel->memory, &child, &peer->pid, err);
	for (size_t i = 0; i < COUNT_OF(child.standard_fds); i++)
		fd_close(&theirs[i]);
	return ok;
}

static void hear_errors(struct peer *peer)
{
	char text[4096];
	ssize_t count = peer->error_fd < 0 ? 0 : read(peer->error_fd, text, sizeof text);

	if (count == 0 || (count < 0 && errno != EAGAIN && errno != EINTR))
		fd_close(&peer->error_fd);
	buf_add(&peer->said, text, (size_t)MAX(count, 0));
	if (peer->said.size > SAID_LIMIT)
		buf_drop_front(&peer->said, peer->said.size - SAID_LIMIT);
}

const char *peer_last_words(struct peer *peer)
{
	struct pollfd errors = { .fd = peer->error_fd, .events = POLLIN };
	struct arena *arena = &peer->channel.memory;
	struct buf words = { .arena = arena };

	if (peer->error_fd >= 0 &&
	    poll(&errors, 1, peer->channel.ended && !peer->said.size ? PARTING_MS : 0) > 0)
		hear_errors(peer);
	struct text_list lines = text_split(arena, buf_text(&peer->said), '\n');
	list_each (line, &lines)
		if (strcspn(*line, "\r") && **line != '@') /* ssh frames its warnings so */
			buf_join(&words, " ", arena_text(arena, *line, strcspn(*line, "\r")));
	return buf_text(&words);
}

void peer_watch(const struct peer *peer, struct pollfd fds[PEER_POLL_FDS])
{
	const struct channel *channel = &peer->channel;

	fds[FROM_PEER] = (struct pollfd){ .fd = channel->read_fd, .events = POLLIN };
	fds[TO_PEER] =
		(struct pollfd){ .fd = channel_has_output(channel) ? channel->write_fd : NO_FD,
				 .events = POLLOUT };
	fds[PEER_ERRORS] = (struct pollfd){ .fd = peer->error_fd, .events = POLLIN };
}

static bool skip_noise(struct peer *peer, struct error *err)
{
	struct buf *incoming = &peer->channel.incoming;
	const char *greeting =
		memmem(buf_text(incoming), incoming->size, PEER_GREETING, strlen(PEER_GREETING));

	if (!greeting)
		return incoming->size < NOISE_LIMIT ||
		       fail(err, ERROR_SYSTEM, "it prints a lot, but is not tickq");
	buf_drop_front(incoming, (size_t)(greeting - incoming->data) + strlen(PEER_GREETING));
	peer->greeted = true;
	return true;
}

bool peer_serve(struct peer *peer, const struct pollfd fds[PEER_POLL_FDS], struct error *err)
{
	if (fds[PEER_ERRORS].revents)
		hear_errors(peer);
	if (fds[FROM_PEER].revents &&
	    (!channel_fill(&peer->channel, err) || (!peer->greeted && !skip_noise(peer, err))))
		return false;
	/* One that no longer reads may still have something to say, and will then hang up. */
	if (fds[TO_PEER].revents && !channel_flush(&peer->channel, err))
		channel_drop_output(&peer->channel);
	return true;
}

bool peer_has_message(const struct peer *peer)
{
	return peer->greeted && channel_has_message(&peer->channel);
}

/* With no arena for a message, it waits only for the greeting. */
static bool await(struct peer *peer, struct arena *arena, int64_t deadline, struct error *err)
{
	struct pollfd fds[PEER_POLL_FDS];
	bool ok = true;

	while (ok && !(arena ? peer_has_message(peer) : peer->greeted)) {
		peer_watch(peer, fds);
		int ready =
			peer->channel.ended ? 0 : poll(fds, COUNT_OF(fds), clock_timeout(deadline));
		if (ready > 0)
			ok = peer_serve(peer, fds, err) &&
			     (!arena || !peer->greeted ||
			      channel_make_room(&peer->channel, arena, err));
		else if (ready < 0)
			ok = errno == EINTR || fail_errno(err, "cannot wait");
		else if (peer->channel.ended || clock_boot_ms() >= deadline)
			ok = fail(err, ERROR_SYSTEM,
				  peer->channel.ended ? "it ended without an answer" :
							"it did not answer in time");
	}
	const char *words = ok ? "" : peer_last_words(peer);
	return *words ? fail(err, ERROR_SYSTEM, "%s", words) : ok;
}

bool peer_was_refused(const struct error *err)
{
	return strstr(err->text, "Permission denied") || strstr(err->text, "Host key");
}

bool peer_may_recover(const struct error *err)
{
	static const char *const signs[] = { "onnection",	  "kex_exchange",  "No route",
					     "unreachable",	  "Broken pipe",   "not responding",
					     "without an answer", "answer in time" };

	for (size_t i = 0; i < COUNT_OF(signs); i++)
		if (strstr(err->text, signs[i]))
			return !peer_was_refused(err);
	return false;
}

bool peer_reach(struct peer *peer, const struct text_list *command, bool patient, struct error *err)
{
	int64_t give_up_at = patient ? clock_boot_ms() + RETRY_FOR_MS : 0;

	for (int64_t nap = FIRST_RETRY_US;; nap *= 2) {
		if (peer_start(peer, command, err) &&
		    await(peer, NULL, clock_boot_ms() + GREETING_PATIENCE_MS, err))
			return true;
		if (clock_boot_ms() >= give_up_at || !peer_may_recover(err))
			return false;
		peer_end(peer);
		/* Out of step with others who were turned away at the same moment. */
		clock_nap_us(nap + clock_boot_ns() % nap);
	}
}

bool peer_await_message(struct peer *peer, struct arena *arena, int64_t deadline, struct error *err)
{
	return await(peer, arena, deadline, err);
}

void peer_hang_up(struct peer *peer)
{
	fd_close(&peer->channel.read_fd);
	fd_close(&peer->channel.write_fd);
	fd_close(&peer->error_fd);
	channel_close(&peer->channel);
	peer->said = (struct buf){ .arena = &peer->channel.memory };
}

void peer_end(struct peer *peer)
{
	/* It is reaped only here, so its number cannot have been given out again. */
	if (peer->pid > 0)
		process_end(peer->pid);
	peer_hang_up(peer);
	peer->pid = 0;
}

bool peer_greet(struct error *err)
{
	return fd_write_all(STDOUT_FILENO, PEER_GREETING, strlen(PEER_GREETING)) ||
	       fail_errno(err, "cannot write to the caller");
}
