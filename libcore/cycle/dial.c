#include "libcore/cycle/dial.h"

#include "libcore/base/clock.h"
#include "libcore/base/namemap.h"
#include "libcore/base/text.h"

/*
 * Nodes are dialled a few at a time, or the key exchanges of hundreds would all time out together.
 * Those that have jobs get more room than those that merely might be of use.
 */
#define DIALS_AT_ONCE 16
#define BUSY_DIALS_AT_ONCE 32

/* A healthy node answers within this; until then it is too early to say why a job waits. */
#define BRISK_ANSWER_MS (2 * SECOND_MS)

/* A connection that no job has needed for so long is given up. */
#define IDLE_LINK_MS (600 * SECOND_MS)

struct dialler {
	struct cycle *cycle;
	struct outlook *outlook;
	bool job_waits, starting;
	size_t under_way;
	int64_t now;
};

static struct namemap configured_nodes(struct cycle *cycle)
{
	struct namemap nodes = { 0 };

	list_each (node, &cycle->config.nodes)
		namemap_put(&cycle->scratch, &nodes, node->name, node);
	return nodes;
}

struct hello dial_hello(const struct instance *instance, const struct config *config,
			const char *spool_id, const struct node *node)
{
	struct hello hello = { AGENT_PROTOCOL,	   spool_id,	   node->name,
			       node->state_folder, instance->home, config->health_interval };

	if (!*hello.state_folder && node_is_local(node))
		hello.state_folder = instance->spool_folder;
	return hello;
}

static void dial(struct cycle *cycle, struct link *link, const struct node *node)
{
	struct hello hello =
		dial_hello(cycle->instance, &cycle->config, spool_identity(cycle->spool)->id, node);

	link_dial(link, node, &hello, cycle->instance->kind == INSTANCE_SHARED);
}

static void consider(struct dialler *dialler, const struct node *node,
		     const struct node_record *record)
{
	struct outlook *outlook = dialler->outlook;
	struct link *link = link_find(&dialler->cycle->links, node->name);
	bool has_claims = record && record->has_claims;
	bool down = record && (record->down_since || *record->premises.unfit);
	bool needed = has_claims || dialler->job_waits;
	bool may_dial = node_is_local(node) ||
			dialler->under_way < (has_claims ? BUSY_DIALS_AT_ONCE : DIALS_AT_ONCE);

	if (record && record->offline && !has_claims) {
		if (link && !link_awaits_answer(link))
			link_cut(link);
		return;
	}
	/* By then the dials that are in its way no longer count. */
	if (has_claims && !may_dial && (!link || link->state == LINK_CLOSED))
		outlook->again_at = MIN(outlook->again_at, dialler->now + BRISK_ANSWER_MS);
	if (!link && (needed || !record || down) && may_dial)
		link = link_add(dialler->cycle->arena, &dialler->cycle->links, node->name);
	if (!link)
		return;
	if (link->state == LINK_CLOSED && !link->has_failure &&
	    (needed || down || !link->dialled_at)) {
		if (dialler->now < link->retry_at) {
			outlook->again_at = MIN(outlook->again_at, link->retry_at);
		} else if (may_dial) {
			struct node settings = *node;

			/* A new state folder must wait for the jobs that are in the old one. */
			if (has_claims)
				settings.state_folder = record->settings.state_folder;
			dial(dialler->cycle, link, &settings);
			dialler->under_way++;
		}
	}
	if (needed || down || link->state != LINK_UP)
		link->needed_at = dialler->now;
	else if (dialler->now > link->needed_at + IDLE_LINK_MS && !link_awaits_answer(link) &&
		 !dialler->starting)
		link_cut(link);
	if (link->state != LINK_DIALLING)
		return;
	outlook->needs_answer |= needed;
	if (!link->failures && dialler->now < link->dialled_at + BRISK_ANSWER_MS)
		outlook->settled_at = MAX(outlook->settled_at, link->dialled_at + BRISK_ANSWER_MS);
}

static bool same_route(struct arena *arena, const struct node *a, const struct node *b)
{
	return text_is(a->address, b->address) && text_is(a->agent, b->agent) &&
	       text_is(a->state_folder, b->state_folder) &&
	       text_is(text_join(arena, &a->ssh_options, "\n"),
		       text_join(arena, &b->ssh_options, "\n"));
}

void dial_drop_outdated(struct cycle *cycle, const struct node_record_list *records)
{
	struct namemap configured = configured_nodes(cycle);

	list_each (each, &cycle->links) {
		struct link *link = *each;
		const struct node_record *record = node_record_find(records, link->name);

		if (link->state != LINK_UP || !record || record->has_claims ||
		    link_awaits_answer(link))
			continue;
		const struct node *node = namemap_get(&configured, link->name);
		if (!node || !same_route(&cycle->scratch, node, &record->settings))
			link_cut(link);
	}
}

void dial_nodes(struct cycle *cycle, const struct node_record_list *records,
		const struct plan *plan, struct outlook *outlook)
{
	struct dialler dialler = { cycle, outlook,	  plan->wants_nodes, plan->starts.n > 0,
				   0,	  clock_boot_ms() };
	struct namemap configured = configured_nodes(cycle);

	list_each (link, &cycle->links)
		dialler.under_way += (*link)->state == LINK_DIALLING &&
				     dialler.now < (*link)->dialled_at + BRISK_ANSWER_MS;
	list_each (node, &cycle->config.nodes)
		consider(&dialler, node, node_record_find(records, node->name));
	/* A node that has left the configuration is followed until its jobs are done. */
	list_each (record, records)
		if (record->has_claims && !namemap_get(&configured, record->settings.name))
			consider(&dialler, &record->settings, record);
}
