#include "tests/fuzz/mutate.h"

#include "libcore/base/units.h"
#include "tests/fuzz/fence.h"
#include "tests/fuzz/fuzz.h"

#define TEXT_GROWTH 40

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);

static unsigned state;

static size_t pick(size_t limit)
{
	REQUIRE(limit);
	return (size_t)rand_r(&state) % limit;
}

static int64_t mutated_number(int64_t number)
{
	static const int64_t edges[] = { 0,	     HOUR_S,	     GIB,	 INT32_MAX,
					 SIZE_LIMIT, DURATION_LIMIT, FENCE_DATE, INT64_MAX / 2,
					 INT64_MAX,  INT64_MIN };
	uint64_t bits = (uint64_t)number;

	switch (pick(4)) {
	case 0:
		return (int64_t)pick(10);
	case 1:
		return (int64_t)((uint64_t)edges[pick(COUNT_OF(edges))] + pick(3) - 1);
	case 2:
		return (int64_t)(bits ^ UINT64_C(1) << pick(21));
	default:
		LLVMFuzzerMutate((uint8_t *)&number, sizeof number, sizeof number);
		return number;
	}
}

static struct bytes mutated_bytes(struct bytes old)
{
	size_t kept = pick(4) ? old.size : 0, room = kept + TEXT_GROWTH;
	char *new = arena_alloc(arena, room + 1, 1);

	memcpy(new, old.data, kept);
	size_t size = LLVMFuzzerMutate((uint8_t *)new, kept, room);
	new[size] = '\0';
	return (struct bytes){ new, size };
}

/* An element to change: one that is there, a copy of one, or an empty one. NULL if one went. */
static void *mutated_list(const struct field *field, void *member)
{
	struct any_list list;
	char *element = NULL;

	memcpy(&list, member, sizeof list);
	REQUIRE(list_make_room(arena, &list, field->size, 1) && list.at);
	char *old = list.n ? (char *)list.at + pick(list.n) * field->size : NULL,
	     *end = (char *)list.at + list.n * field->size;
	if (old && pick(4))
		return old;
	if (old && pick(2)) {
		memmove(old, end - field->size, field->size);
		list.n--;
	} else {
		element = end;
		list.n++;
		if (old)
			memcpy(element, old, field->size);
		else if (field->type == FIELD_RECORD)
			codec_clear(field->schema, element);
		else
			memset(element, 0, field->size);
	}
	memcpy(member, &list, sizeof list);
	return element;
}

/* A member's chance follows its size, so that those of a large inner record get their turn. */
static const struct field *pick_field(const struct schema *schema)
{
	size_t total = 0;

	for (size_t i = 0; i < schema->count; i++)
		total += MAX(schema->fields[i].size, sizeof(int64_t));
	const struct field *field = schema->fields;
	for (size_t left = pick(total); left >= MAX(field->size, sizeof(int64_t)); field++)
		left -= MAX(field->size, sizeof(int64_t));
	return field;
}

static void mutate(const struct schema *schema, void *record)
{
	const struct field *field = pick_field(schema);
	void *item = (char *)record + field->offset;
	int64_t number;

	if (field->is_list && !(item = mutated_list(field, item)))
		return;
	if (field->type == FIELD_RECORD) {
		mutate(field->schema, item);
	} else if (field->type == FIELD_BOOL) {
		*(bool *)item = !*(bool *)item;
	} else if (field->type == FIELD_ENUM) {
		*(unsigned *)item = (unsigned)pick(field->enum_count);
	} else if (field->type == FIELD_TEXT) {
		const char **text = item;

		*text = mutated_bytes(text_bytes(text_or(*text, ""))).data;
	} else if (field->type == FIELD_BYTES) {
		struct bytes *bytes = item;

		*bytes = mutated_bytes(bytes->size ? *bytes : text_bytes(""));
	} else {
		memcpy(&number, item, sizeof number);
		number = mutated_number(number);
		memcpy(item, &number, sizeof number);
	}
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed)
{
	struct bytes old = { arena_text(arena, (const char *)data, size), size };
	struct buf sample = { .arena = arena }, out = { .arena = arena };
	void *record = arena_alloc(arena, 1, input_schema->size);

	state = seed;
	if (!pick(20) || !size || !codec_decode(arena, input_schema, old, record, err)) {
		input_sample((unsigned)pick(RAND_MAX), &sample);
		REQUIRE(codec_decode(arena, input_schema, buf_bytes(&sample), record, err));
	}
	for (size_t count = 1 + pick(3); count; count--)
		mutate(input_schema, record);
	codec_encode(&out, input_schema, record);
	if (out.size <= room)
		memcpy(data, buf_text(&out), size = out.size);
	arena_free(arena);
	return pick(10) ? size : LLVMFuzzerMutate(data, size, room);
}
