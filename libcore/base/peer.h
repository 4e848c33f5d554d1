/*
 * Another of tickq's programs at the far end of a pair of pipes, perhaps by way of ssh. It begins
 * with PEER_GREETING, before which a login script may have printed anything; then both sides send
 * records. When it cannot go on, it says why on standard error and exits.
 */
#ifndef TICKQ_BASE_PEER_H
#define TICKQ_BASE_PEER_H

#include "libcore/base/channel.h"

#include <poll.h>
#include <sys/types.h>

#define PEER_GREETING "\n@tickq-peer@\n"
#define PEER_POLL_FDS 3

/* It points into itself: do not move one that is open. */
struct peer {
	pid_t pid;
	struct channel channel;
	int error_fd;
	bool greeted;
	struct buf said; /* the end of its standard error */
};

/*
 * ssh, with the options given and then ours, which allow no prompt, forwarding or terminal. The
 * words of `remote` reach the far program as they are.
 */
struct text_list peer_ssh_command(struct arena *arena, const struct text_list *options,
				  const char *host, const struct text_list *remote);

/* Close it even if this fails. The caller must ignore SIGPIPE. */
MUST_CHECK bool peer_start(struct peer *peer, const struct text_list *command, struct error *err);

/* Neither waits: poll what the first asks for, then call the second. A hang-up is no failure. */
void peer_watch(const struct peer *peer, struct pollfd fds[PEER_POLL_FDS]);
MUST_CHECK bool peer_serve(struct peer *peer, const struct pollfd fds[PEER_POLL_FDS],
			   struct error *err);
bool peer_has_message(const struct peer *peer);

/*
 * Waits, until a deadline on the boot clock, for a message that will be taken for that arena. A
 * failure's text is the peer's last words.
 */
MUST_CHECK bool peer_await_message(struct peer *peer, struct arena *arena, int64_t deadline,
				   struct error *err);

/*
 * Starts it and awaits its greeting. With `patient`, it tries again for a while if the network or
 * a busy sshd is at fault. End the peer even if this fails.
 */
MUST_CHECK bool peer_reach(struct peer *peer, const struct text_list *command, bool patient,
			   struct error *err);

/* By ssh's words: whether a failure is one of keys, on either side; or one of the connection. */
bool peer_was_refused(const struct error *err);
bool peer_may_recover(const struct error *err);

/* On one line; valid until the peer is closed. */
const char *peer_last_words(struct peer *peer);

/* Hanging up lets it finish what it is doing. Ending it also kills it, and waits for that. */
void peer_hang_up(struct peer *peer);
void peer_end(struct peer *peer);

/* The far side's part, on standard input and output. */
MUST_CHECK bool peer_greet(struct error *err);

#endif
