/* The requests about nodes: showing them, and taking them out of service. */
#include "libcore/service/access.h"
#include "libcore/service/call.h"
#include "spool/jobs.h"
#include "spool/journal.h"
#include "spool/site.h"

/* NULL, with a failure in the reply, if there is none of that name. */
static const struct node *named_node(struct call *call, const char *name)
{
	const struct node *node =
		config_node(&call->config, call_node_name(call->arena, call, name));

	if (!node)
		call_add_unknown(call, ERROR_UNKNOWN_NODE, name);
	return node;
}

static void add_node(struct call *call, const struct node *node,
		     const struct node_record_list *records)
{
	const struct node_record *record = node_record_find(records, node->name);
	struct node_view view = { .record = record ? *record :
						     (struct node_record){ .trouble = "" } };

	view.record.settings = (struct node){ .name = node->name,
					      .address = node->address,
					      .properties = node->properties,
					      .barred_queues = node->barred_queues };
	view.capacity = node_capacity(node, view.record.detected, (struct amount){ 0 });
	list_add(call->arena, &call->reply.nodes, view);
}

bool handle_nodes(struct txn *txn, struct call *call, struct error *err)
{
	struct node_record_list records;

	if (!call_node_records(txn, call, &records, err) ||
	    !jobs_placed(txn, &call->reply.jobs, err))
		return false;
	list_each (name, &call->request.names) {
		const struct node *node = named_node(call, *name);

		if (node)
			add_node(call, node, &records);
	}
	list_each (node, &call->config.nodes)
		if (!call->request.names.n)
			add_node(call, node, &records);
	return true;
}

bool handle_mark_nodes(struct txn *txn, struct call *call, struct error *err)
{
	const struct marking *marking = &call->request.marking;

	if (!access_require_manager(call, "change nodes", err))
		return false;
	if (strlen(marking->comment) > TEXT_LIMIT)
		return fail(err, ERROR_USAGE, "the comment is longer than the limit of %d bytes",
			    TEXT_LIMIT);
	list_each (name, &call->request.names) {
		const struct node *node = named_node(call, *name);
		struct node_record record;

		if (!node)
			continue;
		if (!node_record_load(txn, node->name, &record, err))
			return false;
		record.offline = marking->offline || (record.offline && !marking->online);
		if (marking->has_comment || marking->online)
			record.comment = marking->comment;
		if (!node_record_store(txn, &record, err))
			return false;
		journal_note(txn, "node %s marked %s by %s%s%s", node->name,
			     record.offline ? "offline" : "online", call->caller,
			     *record.comment ? ": " : "", record.comment);
		call->changed = true;
	}
	return true;
}
