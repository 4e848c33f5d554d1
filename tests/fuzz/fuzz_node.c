/*
 * Input: an encoded struct talk. What nodes say reaches site.h's head over its links. What a node
 * is told is decoded, and no more: to obey it is to start programs.
 */
#include "tests/fuzz/fence.h"
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/mutate.h"
#include "tests/fuzz/site.h"

#define MOST_SPEECHES 4

struct speech {
	enum { FIRST_NODE } node;
	struct bytes noise; /* comes before the report; at first, before the greeting too */
	struct report report;
	bool is_late; /* by a day */
};

struct talk {
	struct LIST_OF(struct speech) speeches;
	struct bytes told;
};

SCHEMA(speech, CHOICE(1, speech, node, SITE_NODES), VALUE(2, speech, noise),
       RECORD(3, speech, report, report), VALUE(4, speech, is_late));
SCHEMA(talk, RECORDS(1, talk, speeches, speech), VALUE(2, talk, told));

const struct schema *const input_schema = &talk_schema;

void input_sample(unsigned number, struct buf *out)
{
	static const struct job_id placed[SITE_NODES][2] = { { { 2, NO_INDEX } },
							     { { 2, NO_INDEX } },
							     { { 3, 1 }, { 4, NO_INDEX } } };
	struct launch launch = { .label = "2", .owner = "ann", .script = text_bytes("true") };
	struct buf told = { .arena = arena };
	struct talk talk = { 0 };

	for (unsigned node = 0; node < SITE_NODES; node++, number /= PROGRESS_COUNT) {
		struct speech speech = { node, .report = { 0, { 8, 16 * GIB, 2 }, "memory" } };

		for (size_t i = 0; i < COUNT_OF(*placed) && placed[node][i].number; i++)
			list_add(arena, &speech.report.runs,
				 (struct run_status){ placed[node][i], 1, number % PROGRESS_COUNT,
						      true, .used = { 5000, 4000, MIB },
						      .ending.cause = END_EXITED });
		list_add(arena, &talk.speeches, speech);
	}
	list_add(arena, &launch.files, (struct job_file){ "NODES", "nodes", text_bytes("cn1") });
	list_add(arena, &launch.cores, 1);
	codec_encode(&told, &launch_schema, &launch);
	talk.told = buf_bytes(&told);
	codec_encode(out, input_schema, &talk);
}

static void decode_as_each(struct bytes message)
{
	static const struct schema *const schemas[] = {
		&hello_schema, &orders_schema, &launch_schema, &control_schema,
		&doors_schema, &visit_schema,  &frame_schema,
	};

	for (size_t i = 0; i < COUNT_OF(schemas); i++) {
		void *record = arena_alloc(arena, 1, schemas[i]->size);

		if (ACCEPTS(codec_decode(arena, schemas[i], message, record, err)))
			round_trip(schemas[i], record);
	}
}

void fuzz_one(struct bytes input)
{
	struct talk talk;

	if (!ACCEPTS(codec_decode(arena, input_schema, input, &talk, err)))
		return;
	decode_as_each(talk.told);
	site_open(false);
	for (size_t i = 0; i < MIN(talk.speeches.n, MOST_SPEECHES); i++) {
		const struct speech *speech = &talk.speeches.at[i];

		if (speech->is_late) {
			site_require_order();
			fence_date += DAY_S;
		}
		site_hear_bytes(speech->node, speech->noise);
		site_hear(speech->node, &speech->report);
	}
	site_require_order();
	site_close();
}
