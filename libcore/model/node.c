#include "libcore/model/node.h"

#include "libcore/base/text.h"

SCHEMA(node, VALUE(1, node, name), RECORD(2, node, configured, amount), VALUE(3, node, address),
       VALUE(4, node, agent), VALUE(5, node, state_folder), VALUE(6, node, scratch_folder),
       VALUES(7, node, ssh_options), VALUES(8, node, properties), VALUES(9, node, barred_queues));

SCHEMA(premises, VALUE(1, premises, host), VALUE(2, premises, folder), VALUE(3, premises, attach),
       VALUE(4, premises, unfit));

SCHEMA(node_record, RECORD(1, node_record, settings, node),
       RECORD(2, node_record, detected, amount), VALUE(3, node_record, memory_id),
       VALUE(4, node_record, has_claims), VALUE(5, node_record, down_since),
       VALUE(6, node_record, trouble), VALUE(7, node_record, offline),
       VALUE(8, node_record, comment), RECORD(9, node_record, premises, premises));

bool node_is_local(const struct node *node)
{
	return text_is(node->name, LOCAL_NODE) && !*node->address;
}

static int64_t prefer(int64_t configured, int64_t otherwise)
{
	return configured == NOT_CONFIGURED ? otherwise : configured;
}

struct amount node_capacity(const struct node *node, struct amount detected, struct amount unknown)
{
	struct amount found = detected.cores ? detected : unknown;

	return (struct amount){
		.cores = prefer(node->configured.cores, found.cores),
		.memory = prefer(node->configured.memory, found.memory),
		.gpus = prefer(node->configured.gpus, found.gpus),
	};
}

static int compare_with_name(const void *name, const void *record)
{
	return strcmp(name, ((const struct node_record *)record)->settings.name);
}

const struct node_record *node_record_find(const struct node_record_list *records, const char *name)
{
	return records->n ? bsearch(name, records->at, records->n, sizeof *records->at,
				    compare_with_name) :
			    NULL;
}

int64_t node_known_cores(const struct node *node, const struct node_record_list *records)
{
	const struct node_record *record = node_record_find(records, node->name);
	const struct amount none = { 0 };

	return node_capacity(node, record ? record->detected : none, none).cores;
}
