/* A report as JSON. */
#include "libcore/base/json.h"

#include "libcore/base/text.h"
#include "libcore/report/writers.h"

static void add_row(struct json *json, const char *key, const struct table *table, size_t row)
{
	json_open(json, key, '{');
	for (size_t place = 0; place < table->form->width; place++) {
		const struct column *column = &table->form->columns[place];
		union cell cell = table_cell(table, row, place);

		if (column->unit == UNIT_TEXT)
			json_text(json, column->key, cell.text);
		else
			json_literal(
				json, column->key,
				text_or(figure_literal(json->out->arena, column->unit, cell.number),
					"null"));
	}
	json_close(json, '}');
}

static void add_table(struct json *json, const struct table *table)
{
	json_open(json, table->form->key, '[');
	for (size_t row = 0; row < table_height(table); row++)
		add_row(json, NULL, table, row);
	json_close(json, ']');
}

void report_json(const struct usage_report *report, struct buf *out)
{
	struct json json = { .out = out };

	json_open(&json, NULL, '{');
	json_text(&json, "step", paces[report->options.pace].name);
	json_open(&json, "runs", '[');
	list_each (run, &report->runs) {
		const struct chronicle *chronicle = run->timeline.chronicle;

		json_open(&json, NULL, '{');
		json_text(&json, "run", chronicle->label);
		json_text(&json, "source", chronicle->source);
		json_literal(&json, "simulated", chronicle->is_simulated ? "true" : "false");
		if (report->options.topics & TOPIC_BIT(TOPIC_SUMMARY))
			add_row(&json, "summary", &run->tables[TOPIC_SUMMARY], 0);
		for (enum topic topic = TOPIC_SUMMARY + 1; topic < TOPIC_COUNT; topic++)
			if (report->options.topics & TOPIC_BIT(topic))
				add_table(&json, &run->tables[topic]);
		json_close(&json, '}');
	}
	json_close(&json, ']');
	json_close(&json, '}');
}
