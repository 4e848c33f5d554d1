#include "libcore/model/request.h"
#include "tests/unit/check.h"

static struct bytes encoded(const struct schema *schema, const void *record)
{
	struct buf out = { .arena = arena };

	codec_encode(&out, schema, record);
	return buf_bytes(&out);
}

static struct request sample_request(void)
{
	struct request request = {
		.kind = REQUEST_ALTER, .force = true, .signal = INT64_MIN, .holds = INT64_MAX
	};
	struct buf long_text = { .arena = arena };

	buf_fill(&long_text, 'x', 300);
	request.submission.script = (struct bytes){ "a\0b", 3 };
	request.submission.detail.account = buf_text(&long_text);
	list_add(arena, &request.names, "");
	list_add(arena, &request.names, "41.head");
	list_add(arena, &request.submission.tasks, (struct run){ 0 });
	list_add(arena, &request.submission.tasks, (struct run){ 1, 9, 2 });
	return request;
}

static void round_trip(void)
{
	struct request sent = sample_request(), got;

	CHECK(codec_decode(arena, &request_schema, encoded(&request_schema, &sent), &got, err));
	CHECK(got.kind == REQUEST_ALTER && got.force && !got.history);
	CHECK_INT(got.signal, INT64_MIN);
	CHECK_INT(got.holds, INT64_MAX);
	CHECK(bytes_equal(got.submission.script, sent.submission.script));
	CHECK_TEXT(got.submission.detail.account, sent.submission.detail.account);
	CHECK_TEXT(got.submission.detail.output.path, "");
	CHECK_TEXT(text_join(arena, &got.names, "|"), "|41.head");
	CHECK_INT(got.submission.tasks.n, 2);
	CHECK_INT(got.submission.tasks.at[1].last, 9);
}

/* Spools hold these bytes. */
static void fixed_format(void)
{
	struct ending ending = { .cause = END_WALLTIME, .signal = -2, .text = "hi" };

	CHECK(bytes_equal(encoded(&ending_schema, &ending),
			  (struct bytes){ "\x02\x06\x06\x03\x09\x03hi\0", 9 }));
}

#define DECODES(literal) \
	codec_decode(arena, &ending_schema, (struct bytes){ literal, sizeof(literal) - 1 }, \
		     &ending, err)

static void unknown_and_bad_fields(void)
{
	struct ending ending;

	CHECK(DECODES("\x7e\x05\x7f\x02zz\x04\x0e"));
	CHECK_INT(ending.exit_code, 7);
	CHECK(!DECODES("\x02\x7e"));					 /* no such cause */
	CHECK(!DECODES("\x09\x02hi"));					 /* text without its NUL */
	CHECK(!DECODES("\x09\x03h\0\0"));				 /* text with one inside */
	CHECK(!DECODES("\x09\x7fh\0"));					 /* longer than the input */
	CHECK(!DECODES("\x08\x01"));					 /* a number for text */
	CHECK(!DECODES("\x04\xff\xff\xff\xff\xff\xff\xff\xff\xff\x7f")); /* over 64 bits */
}

static void damaged_input(void)
{
	struct request sent = sample_request(), got;
	struct bytes whole = encoded(&request_schema, &sent);
	int refused = 0;

	for (int round = 0; round < 5000; round++) {
		size_t size =
			round % 2 ? whole.size : 1 + (size_t)random_below((int64_t)whole.size);
		char *copy = arena_alloc(arena, size, 1);

		CHECK(copy);
		memcpy(copy, whole.data, size);
		copy[random_below((int64_t)size)] = (char)random_below(256);
		if (!codec_decode(arena, &request_schema, (struct bytes){ copy, size }, &got,
				  err)) {
			refused++;
			continue;
		}
		struct bytes once = encoded(&request_schema, &got);
		CHECK(codec_decode(arena, &request_schema, once, &got, err));
		CHECK(bytes_equal(once, encoded(&request_schema, &got)));
	}
	CHECK(refused > 0 && refused < 5000);
}

static void packs(void)
{
	struct buf pack = { .arena = arena };
	struct reply reply = { 0 };

	for (int64_t number = 1; number <= 300; number++)
		codec_pack(&pack, encoded(&job_schema,
					  &(struct job){ .id.number = number,
							 .name = arena_printf(arena, "%*s",
									      (int)number, "") }));
	reply.packed_jobs = buf_bytes(&pack);
	CHECK(reply_unpack(arena, &reply, err));
	CHECK_INT(reply.jobs.n, 300);
	list_each (job, &reply.jobs)
		CHECK_INT(strlen(job->name), job - reply.jobs.at + 1);
	reply = (struct reply){ .packed_jobs = { pack.data, pack.size - 1 } };
	CHECK(!reply_unpack(arena, &reply, err));
}

static void check_tags(const struct schema *schema)
{
	for (size_t i = 0; i < schema->count; i++) {
		for (size_t earlier = 0; earlier < i; earlier++)
			if (schema->fields[earlier].tag == schema->fields[i].tag)
				CHECK_TEXT(schema->name, "a schema that uses each tag once");
		if (schema->fields[i].schema)
			check_tags(schema->fields[i].schema);
	}
}

static void distinct_tags(void)
{
	check_tags(&request_schema);
	check_tags(&reply_schema);
}

const struct test tests[] = {
	{ "a request comes back as it was sent", round_trip },
	{ "the format is fixed", fixed_format },
	{ "packed jobs come back, unless they are cut short", packs },
	{ "unknown fields are skipped and bad ones refused", unknown_and_bad_fields },
	{ "damaged input is refused, or decodes to something stable", damaged_input },
	{ "no two fields of a record share a tag", distinct_tags },
	{ 0 },
};
