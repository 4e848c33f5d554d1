#include "libcore/cycle/link.h"

#include "libcore/base/clock.h"
#include "libcore/base/product.h"
#include "libcore/base/text.h"

#include <signal.h>

#define DIAL_PATIENCE_MS (20 * SECOND_MS)
#define SILENCE_PATIENCE_MS (INT64_C(4) * HEARTBEAT_MS)
#define RETRY_FIRST_MS 500
#define RETRY_SLOWEST_MS (30 * SECOND_MS)
#define PROVEN_AFTER_MS (60 * SECOND_MS) /* a link that lasts this long clears its failures */
#define SLOW_ANSWER_MS (2 * SECOND_MS)

static int compare_with_name(const void *name, const void *link)
{
	return strcmp(name, (*(struct link *const *)link)->name);
}

struct link *link_find(const struct link_list *links, const char *name)
{
	struct link *const *found = links->n ? bsearch(name, links->at, links->n,
						       sizeof(struct link *), compare_with_name) :
					       NULL;

	return found ? *found : NULL;
}

struct link *link_add(struct arena *arena, struct link_list *links, const char *name)
{
	struct link *link = arena_alloc(arena, 1, sizeof *link);

	if (!link || !list_reserve(arena, links, 1))
		return NULL;
	link->name = arena_printf(arena, "%s", name);
	size_t place = links->n++;
	for (; place && strcmp(link->name, links->at[place - 1]->name) < 0; place--)
		links->at[place] = links->at[place - 1];
	links->at[place] = link;
	return link;
}

static struct text_list agent_command(struct arena *arena, const struct node *node, bool shared)
{
	struct text_list agent = { 0 }, options = { 0 };

	list_add(arena, &agent,
		 *node->agent && !shared ?
			 node->agent :
			 product_helper(arena, shared ? SITE_AGENT_PROGRAM : "tickq-agent"));
	if (node_is_local(node))
		return agent;
	text_add_all(arena, &options, &node->ssh_options);
	if (shared)
		text_add(arena, &options, "-l", SITE_ACCOUNT, "-i", SITE_KEY,
			 "-oIdentitiesOnly=yes", "-oPreferredAuthentications=publickey",
			 "-oUserKnownHostsFile=" SITE_KNOWN_HOSTS, "-oStrictHostKeyChecking=yes",
			 "-oUpdateHostKeys=no", "-oCheckHostIP=no",
			 arena_printf(arena, "-oHostKeyAlias=%s", node->name), NULL);
	return peer_ssh_command(arena, &options, text_or(node->address, node->name), &agent);
}

void link_dial(struct link *link, const struct node *node, const struct hello *hello, bool shared)
{
	struct text_list command = agent_command(&link->memory, node, shared);
	struct error err;

	link->state = LINK_DIALLING;
	link->serial = 0;
	link->report = (struct report){ 0 };
	link->settings = link->last_orders = (struct buf){ .arena = &link->memory };
	link->dialled_at = clock_boot_ms();
	codec_encode(&link->settings, &node_schema, node);
	if (!peer_start(&link->peer, &command, &err) || !arena_check(&link->memory, &err) ||
	    !channel_send(&link->peer.channel, &hello_schema, hello, &err))
		link_fail(link, err.text);
}

/* The agent leaves by itself when its input ends, having finished what it was doing. */
void link_close(struct link *link)
{
	if (link->state == LINK_CLOSED)
		return;
	if (link->peer.pid > 0 && link->state == LINK_DIALLING)
		BEST_EFFORT(kill(-link->peer.pid, SIGKILL));
	peer_hang_up(&link->peer);
	arena_free(&link->memory);
	arena_free(&link->report_memory);
	link->state = LINK_CLOSED;
	link->has_report = link->is_urgent = false;
}

void link_cut(struct link *link)
{
	if (link->state != LINK_CLOSED)
		peer_end(&link->peer);
	link_close(link);
}

void link_fail(struct link *link, const char *cause)
{
	const char *words = peer_last_words(&link->peer);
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

bool link_is_slow(const struct link *link)
{
	int64_t now = clock_boot_ms();

	return now > link->heard_at + HEARTBEAT_MS + SLOW_ANSWER_MS ||
	       (link_awaits_answer(link) && now > link->sent_at + SLOW_ANSWER_MS);
}

void link_send(struct link *link, struct orders *orders)
{
	struct error err;

	orders->serial = ++link->serial;
	link->sent_at = clock_boot_ms();
	if (!arena_check(&link->memory, &err) ||
	    !channel_send(&link->peer.channel, &orders_schema, orders, &err))
		link_fail(link, err.text);
}

void link_watch(const struct link *link, struct pollfd fds[LINK_POLL_FDS])
{
	peer_watch(&link->peer, fds);
}

int64_t link_deadline(const struct link *link)
{
	return link->state == LINK_DIALLING ? link->dialled_at + DIAL_PATIENCE_MS :
					      link->heard_at + SILENCE_PATIENCE_MS;
}

static bool take_reports(struct link *link, struct error *err)
{
	if (link->peer.channel.ended)
		return fail(err, ERROR_SYSTEM,
			    link->peer.greeted ? "the connection ended" :
						 "its agent could not be started");
	while (peer_has_message(&link->peer)) {
		struct arena memory = { 0 };
		struct report report;

		if (!channel_take(&link->peer.channel, &memory, &report_schema, &report, err)) {
			arena_free(&memory);
			return false;
		}
		link->is_urgent |= link->state != LINK_UP || link->passed_over ||
				   !report_is_routine(&link->report, &report);
		arena_free(&link->report_memory);
		link->report_memory = memory;
		link->report = report;
		link->has_report = true;
		link->heard_at = clock_boot_ms();
	}
	return true;
}

void link_serve(struct link *link, const struct pollfd fds[LINK_POLL_FDS])
{
	struct error err;

	if (!peer_serve(&link->peer, fds, &err) || !take_reports(link, &err))
		link_fail(link, err.text);
	else if (!link->has_report && clock_boot_ms() >= link_deadline(link))
		link_fail(link, link->state == LINK_UP ? "it has fallen silent" :
							 "it did not answer in time");
}
