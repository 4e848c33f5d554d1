#include "libcore/cycle/link.h"

#include "libcore/base/clock.h"
#include "libcore/base/file.h"
#include "libcore/base/process.h"
#include "libcore/base/product.h"
#include "libcore/base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#define DIAL_PATIENCE_MS (20 * SECOND_MS)
#define SILENCE_PATIENCE_MS (INT64_C(4) * HEARTBEAT_MS)
#define RETRY_FIRST_MS 500
#define RETRY_SLOWEST_MS (30 * SECOND_MS)
#define PROVEN_AFTER_MS (60 * SECOND_MS) /* a link that lasts this long clears its failures */
#define PARTING_MS 100			 /* for ssh to say why it hung up */
#define NOISE_LIMIT ((size_t)MIB)
#define SAID_LIMIT ((size_t)600)

enum { FROM_AGENT, TO_AGENT, AGENT_ERRORS };

struct link *link_find(const struct link_list *links, const char *name)
{
	list_each (link, links)
		if (text_is((*link)->name, name))
			return *link;
	return NULL;
}

/* sshd gives the command to the user's shell; this quoting suits them all. */
static const char *shell_quoted(struct arena *arena, const char *word)
{
	struct text_list pieces = text_split(arena, word, '\'');

	if (text_only(word, LETTERS DIGITS "/._-+"))
		return word;
	return arena_printf(arena, "'%s'", text_join(arena, &pieces, "'\\''"));
}

static struct text_list agent_command(struct arena *arena, const struct node *node)
{
	static const char *const ours[] = { "-T", "-x", "-oBatchMode=yes", "-oConnectTimeout=10",
					    "-oClearAllForwardings=yes" };
	const char *agent = *node->agent ? node->agent : product_helper(arena, "tickq-agent");
	struct text_list command = { 0 };

	if (node_is_local(node)) {
		list_add(arena, &command, agent);
		return command;
	}
	list_add(arena, &command, "ssh");
	list_each (option, &node->ssh_options)
		list_add(arena, &command, *option);
	for (size_t i = 0; i < COUNT_OF(ours); i++)
		list_add(arena, &command, ours[i]);
	list_add(arena, &command, text_or(node->address, node->name));
	list_add(arena, &command, shell_quoted(arena, agent));
	return command;
}

/* Our end does not block; the child's does. */
static bool open_pipe(int *ours, int *theirs, bool we_write, struct error *err)
{
	int ends[2];

	if (pipe2(ends, O_CLOEXEC) != 0)
		return fail_errno(err, "cannot make a pipe");
	process_keep_descriptors_free(MAX(ends[0], ends[1]));
	*ours = ends[we_write];
	*theirs = ends[!we_write];
	return fcntl(*ours, F_SETFL, O_NONBLOCK) == 0 || fail_errno(err, "cannot set up a pipe");
}

void link_dial(struct link *link, const struct node *node, const struct hello *hello)
{
	struct text_list command = agent_command(&link->memory, node);
	int theirs[3] = { NO_FD, NO_FD, NO_FD };
	struct error err;

	channel_open(&link->channel, NO_FD, NO_FD);
	link->state = LINK_DIALLING;
	link->pid = 0;
	link->error_fd = NO_FD;
	link->greeted = false;
	link->serial = 0;
	link->report = (struct report){ 0 };
	link->settings = link->said = link->last_orders = (struct buf){ .arena = &link->memory };
	link->dialled_at = clock_boot_ms();
	codec_encode(&link->settings, &node_schema, node);

	bool ok = open_pipe(&link->channel.write_fd, &theirs[STDIN_FILENO], true, &err) &&
		  open_pipe(&link->channel.read_fd, &theirs[STDOUT_FILENO], false, &err) &&
		  open_pipe(&link->error_fd, &theirs[STDERR_FILENO], false, &err) &&
		  process_spawn(&link->memory, &command, theirs, &link->pid, &err) &&
		  channel_send(&link->channel, &hello_schema, hello, &err);
	for (size_t i = 0; i < COUNT_OF(theirs); i++)
		fd_close(&theirs[i]);
	if (!ok)
		link_fail(link, err.text);
}

static void hear_errors(struct link *link)
{
	char text[4096];
	ssize_t count = link->error_fd < 0 ? 0 : read(link->error_fd, text, sizeof text);

	if (count == 0 || (count < 0 && errno != EAGAIN && errno != EINTR))
		fd_close(&link->error_fd);
	buf_add(&link->said, text, (size_t)MAX(count, 0));
	if (link->said.size > SAID_LIMIT)
		buf_drop_front(&link->said, link->said.size - SAID_LIMIT);
}

static const char *last_words(struct link *link)
{
	struct pollfd errors = { .fd = link->error_fd, .events = POLLIN };
	struct buf words = { .arena = &link->memory };

	if (link->error_fd >= 0 &&
	    poll(&errors, 1, link->channel.ended && !link->said.size ? PARTING_MS : 0) > 0)
		hear_errors(link);
	struct text_list lines = text_split(&link->memory, buf_text(&link->said), '\n');
	list_each (line, &lines)
		if (strcspn(*line, "\r"))
			buf_join(&words, " ",
				 arena_text(&link->memory, *line, strcspn(*line, "\r")));
	return buf_text(&words);
}

/* The agent leaves by itself when its input ends, having finished what it was doing. */
void link_close(struct link *link)
{
	if (link->state == LINK_CLOSED)
		return;
	if (link->pid > 0 && link->state == LINK_DIALLING)
		BEST_EFFORT(kill(-link->pid, SIGKILL));
	fd_close(&link->channel.read_fd);
	fd_close(&link->channel.write_fd);
	fd_close(&link->error_fd);
	channel_close(&link->channel);
	arena_free(&link->memory);
	arena_free(&link->report_memory);
	link->state = LINK_CLOSED;
	link->has_report = false;
}

void link_cut(struct link *link)
{
	/* The child is reaped only here, so its number cannot have been given out again. */
	if (link->pid > 0 && (kill(-link->pid, SIGKILL) == 0 || errno == ESRCH))
		BEST_EFFORT(waitpid(link->pid, NULL, 0));
	link->pid = 0;
	link_close(link);
}

void link_fail(struct link *link, const char *cause)
{
	const char *words = last_words(link);
	int64_t now = clock_boot_ms();

	error_set(&link->failure, ERROR_SYSTEM, "%s%s%s", cause, *words ? ": " : "", words);
	link->has_failure = true;
	if (now - link->dialled_at > PROVEN_AFTER_MS)
		link->failures = 0;
	link->retry_at = now + MIN(RETRY_FIRST_MS << MIN(link->failures, 10), RETRY_SLOWEST_MS);
	link->failures++;
	link_cut(link);
}

bool link_awaits_answer(const struct link *link)
{
	return link->state == LINK_UP && link->report.serial != link->serial;
}

void link_send(struct link *link, struct orders *orders)
{
	struct error err;

	orders->serial = ++link->serial;
	if (!channel_send(&link->channel, &orders_schema, orders, &err))
		link_fail(link, err.text);
}

void link_watch(const struct link *link, struct pollfd fds[LINK_POLL_FDS])
{
	fds[FROM_AGENT] = (struct pollfd){ .fd = link->channel.read_fd, .events = POLLIN };
	fds[TO_AGENT] =
		(struct pollfd){ .fd = channel_has_output(&link->channel) ? link->channel.write_fd :
									    NO_FD,
				 .events = POLLOUT };
	fds[AGENT_ERRORS] = (struct pollfd){ .fd = link->error_fd, .events = POLLIN };
}

int64_t link_deadline(const struct link *link)
{
	return link->state == LINK_DIALLING ? link->dialled_at + DIAL_PATIENCE_MS :
					      link->heard_at + SILENCE_PATIENCE_MS;
}

static bool skip_noise(struct link *link, struct error *err)
{
	struct buf *incoming = &link->channel.incoming;
	const char *greeting =
		memmem(buf_text(incoming), incoming->size, AGENT_GREETING, strlen(AGENT_GREETING));

	if (!greeting)
		return incoming->size < NOISE_LIMIT ||
		       fail(err, ERROR_SYSTEM, "it prints a lot, but is not tickq's agent");
	buf_drop_front(incoming, (size_t)(greeting - incoming->data) + strlen(AGENT_GREETING));
	link->greeted = true;
	return true;
}

static bool hear_agent(struct link *link, struct error *err)
{
	if (!channel_fill(&link->channel, err) || (!link->greeted && !skip_noise(link, err)))
		return false;
	if (link->channel.ended)
		return fail(err, ERROR_SYSTEM,
			    link->greeted ? "the connection ended" :
					    "its agent could not be started");
	while (link->greeted && channel_has_message(&link->channel)) {
		arena_free(&link->report_memory);
		if (!channel_take(&link->channel, &link->report_memory, &report_schema,
				  &link->report, err))
			return false;
		link->has_report = true;
		link->heard_at = clock_boot_ms();
	}
	return true;
}

void link_serve(struct link *link, const struct pollfd fds[LINK_POLL_FDS])
{
	struct error err;

	if (fds[AGENT_ERRORS].revents)
		hear_errors(link);
	if ((fds[FROM_AGENT].revents && !hear_agent(link, &err)) ||
	    (fds[TO_AGENT].revents && !channel_flush(&link->channel, &err)))
		link_fail(link, err.text);
	else if (!link->has_report && clock_boot_ms() >= link_deadline(link))
		link_fail(link, link->state == LINK_UP ? "it has fallen silent" :
							 "it did not answer in time");
}
