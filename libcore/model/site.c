#include "libcore/model/site.h"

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
				 .duty = node->duty,
			 });
	}
	return nodes;
}

enum welcome node_welcome(const struct site_node *node, const struct credentials *job)
{
	const struct duty *duty = &node->duty;

	if (job->is_booked)
		return WELCOME_OWN;
	if (duty->owner)
		return text_is(duty->owner, job->queue) ? WELCOME_OWN : WELCOME_NONE;
	if ((node->barred_queues.n && text_listed(&node->barred_queues, job->queue)) ||
	    (duty->bars_long_jobs && job->is_long))
		return WELCOME_NONE;
	if (duty->barred & job->type)
		return duty->lent & job->type && job->may_borrow ? WELCOME_LENT : WELCOME_NONE;
	return duty->is_shared ? WELCOME_SHARED : WELCOME_OWN;
}

static bool same_texts(const struct text_list *a, const struct text_list *b)
{
	return a->n == b->n && (a->at == b->at || text_all_listed(a, b));
}

void site_nodes_group(const struct site_node_list *nodes)
{
	for (size_t i = nodes->n; i-- > 0;) {
		struct site_node *node = &nodes->at[i], *next = node + 1;
		bool like = i + 1 < nodes->n && node->presence == next->presence &&
			    duties_equal(&node->duty, &next->duty) &&
			    amount_fits(node->capacity, next->capacity) &&
			    amount_fits(next->capacity, node->capacity) &&
			    same_texts(&node->properties, &next->properties) &&
			    same_texts(&next->properties, &node->properties) &&
			    same_texts(&node->barred_queues, &next->barred_queues);

		node->alike = like ? next->alike + 1 : 0;
	}
}
