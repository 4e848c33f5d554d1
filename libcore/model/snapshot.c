#include "libcore/model/snapshot.h"

#include "libcore/base/text.h"
#include "libcore/base/units.h"

static enum presence presence_of(const struct node_record *record)
{
	if (record && record->offline)
		return NODE_OFFLINE;
	if (record && record->down_since)
		return NODE_DOWN;
	return record && text_given(record->premises.unfit) ? NODE_UNFIT : NODE_EXPECTED;
}

struct site_node_list site_nodes(struct arena *arena, const struct node_list *configured,
				 const struct node_record_list *records)
{
	static const struct amount ample = { CORE_LIMIT, SIZE_LIMIT, GPU_LIMIT };
	struct site_node_list nodes = { 0 };

	list_each (node, configured) {
		const struct node_record *record = node_record_find(records, node->name);

		list_add(arena, &nodes,
			 (struct site_node){
				 .name = node->name,
				 .capacity = node_capacity(
					 node, record ? record->detected : (struct amount){ 0 },
					 ample),
				 .presence = presence_of(record),
				 .properties = node->properties,
				 .barred_queues = node->barred_queues,
			 });
	}
	return nodes;
}
