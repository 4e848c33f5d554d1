#include "spool/site.h"

#include "libcore/base/text.h"
#include "spool/table.h"

bool node_records_load(struct txn *txn, struct node_record_list *records, struct error *err)
{
	*records = (struct node_record_list){ 0 };
	return table_scan(txn, TABLE_NODES, ALL_KEYS, &node_record_schema, records, err);
}

bool node_record_load(struct txn *txn, const char *name, struct node_record *record,
		      struct error *err)
{
	bool found;

	codec_clear(&node_record_schema, record);
	record->settings.name = name;
	return table_get(txn, TABLE_NODES, TEXT_KEY(name), &node_record_schema, record, &found,
			 err);
}

bool node_record_store(struct txn *txn, const struct node_record *record, struct error *err)
{
	return table_put(txn, TABLE_NODES, TEXT_KEY(record->settings.name), &node_record_schema,
			 record, err);
}

bool usage_load(struct txn *txn, struct usage_list *usage, struct error *err)
{
	*usage = (struct usage_list){ 0 };
	return table_scan(txn, TABLE_USAGE, ALL_KEYS, &usage_schema, usage, err);
}

bool usage_charge(struct txn *txn, const struct usage *charge, struct error *err)
{
	struct usage total = { charge->project, charge->user, 0, 0 };
	struct buf key = { .arena = txn->arena };
	bool found;

	buf_add(&key, charge->project, strlen(charge->project) + 1);
	buf_puts(&key, charge->user);
	if (!arena_check(txn->arena, err) ||
	    !table_get(txn, TABLE_USAGE, buf_bytes(&key), &usage_schema, &total, &found, err))
		return false;
	usage_add(&total, charge, txn->now, txn->policy);
	return table_put(txn, TABLE_USAGE, buf_bytes(&key), &usage_schema, &total, err);
}

bool good_config_load(struct txn *txn, void *text, struct error *err)
{
	bool found;

	*(struct bytes *)text = (struct bytes){ "", 0 };
	return table_get(txn, TABLE_META, TEXT_KEY("config"), NULL, text, &found, err);
}

bool good_config_store(struct txn *txn, void *context, struct error *err)
{
	struct bytes stored, text = *(const struct bytes *)context;

	return good_config_load(txn, &stored, err) &&
	       (bytes_equal(stored, text) ||
		table_put(txn, TABLE_META, TEXT_KEY("config"), NULL, &text, err));
}
