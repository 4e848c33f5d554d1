#include "libcore/base/codec.h"

#define VARINT_MAX 10

_Static_assert(sizeof(enum field_type) == sizeof(unsigned), "enumerations are read as unsigned");
_Static_assert(sizeof(double) == sizeof(int64_t), "a real travels as its 64 bits");

static bool is_sized(const struct field *field)
{
	return field->type >= FIELD_TEXT;
}

static size_t spell_varint(char digits[VARINT_MAX], uint64_t value)
{
	size_t size = 0;

	for (; value >= 0x80; value >>= 7)
		digits[size++] = (char)(value | 0x80);
	digits[size++] = (char)value;
	return size;
}

static void put_head(struct buf *out, const struct field *field, uint64_t value)
{
	char head[2 * VARINT_MAX];
	size_t size = spell_varint(head, field->tag * 2 + is_sized(field));

	buf_add(out, head, size + spell_varint(head + size, value));
}

static void put_record(struct buf *out, const struct field *field, const void *item)
{
	size_t before = out->size;
	char digits[VARINT_MAX];

	/* Most records need one byte for their length; a longer one is moved up afterwards. */
	put_head(out, field, 0);
	size_t start = out->size;
	codec_encode(out, field->schema, item);
	size_t length = out->size - start, size = spell_varint(digits, length);
	if (!length && !field->is_list) {
		buf_truncate(out, before);
		return;
	}
	buf_fill(out, 0, size - 1);
	if (out->arena->exhausted)
		return;
	memmove(out->data + start + size - 1, out->data + start, length);
	memcpy(out->data + start - 1, digits, size);
}

static void put_text(struct buf *out, const struct field *field, struct bytes text)
{
	if (!text.size && !field->is_list)
		return;
	put_head(out, field, text.size + 1);
	buf_add(out, text.data, text.size);
	buf_char(out, '\0');
}

static void put_item(struct buf *out, const struct field *field, const void *item)
{
	int64_t number = 0;

	switch (field->type) {
	case FIELD_RECORD:
		put_record(out, field, item);
		return;
	case FIELD_BYTES:
		put_text(out, field, *(const struct bytes *)item);
		return;
	case FIELD_TEXT: {
		const char *text = *(const char *const *)item;

		put_text(out, field, (struct bytes){ text, text ? strlen(text) : 0 });
		return;
	}
	case FIELD_BOOL:
		number = *(const bool *)item;
		break;
	case FIELD_ENUM:
		number = *(const unsigned *)item;
		break;
	case FIELD_INT:
	case FIELD_REAL:
		memcpy(&number, item, sizeof number);
		break;
	}
	if (number || field->is_list)
		put_head(out, field, number < 0 ? ~((uint64_t)number << 1) : (uint64_t)number << 1);
}

void codec_encode(struct buf *out, const struct schema *schema, const void *record)
{
	for (const struct field *field = schema->fields; field < schema->fields + schema->count;
	     field++) {
		const char *member = (const char *)record + field->offset;
		struct any_list list;

		if (!field->is_list) {
			put_item(out, field, member);
			continue;
		}
		memcpy(&list, member, sizeof list);
		for (size_t i = 0; i < list.n; i++)
			put_item(out, field, (const char *)list.at + i * field->size);
	}
}

static void empty_texts(const struct schema *schema, char *record)
{
	for (const struct field *field = schema->fields; field < schema->fields + schema->count;
	     field++) {
		void *member = record + field->offset;

		if (field->is_list)
			continue;
		if (field->type == FIELD_TEXT)
			*(const char **)member = "";
		else if (field->type == FIELD_BYTES)
			((struct bytes *)member)->data = "";
		else if (field->type == FIELD_RECORD)
			empty_texts(field->schema, member);
	}
}

void codec_clear(const struct schema *schema, void *record)
{
	memset(record, 0, schema->size);
	empty_texts(schema, record);
}

struct wire_field {
	uint64_t key, value;
	struct bytes content;
};

static bool take_varint(struct bytes *input, uint64_t *value)
{
	*value = 0;
	for (unsigned shift = 0; input->size && shift < 64; shift += 7) {
		unsigned char digit = (unsigned char)*input->data++;

		input->size--;
		*value |= (uint64_t)(digit & 0x7f) << shift;
		if (digit < 0x80)
			return shift < 63 || digit <= 1;
	}
	return false;
}

static bool take_field(struct bytes *input, struct wire_field *wire)
{
	if (!take_varint(input, &wire->key) || !take_varint(input, &wire->value))
		return false;
	if (wire->key % 2 && wire->value > input->size)
		return false;
	wire->content = (struct bytes){ input->data, wire->key % 2 ? (size_t)wire->value : 0 };
	input->data += wire->content.size;
	input->size -= wire->content.size;
	return true;
}

static bool decode(struct arena *arena, const struct schema *schema, struct bytes input,
		   char *record);

static bool decode_item(struct arena *arena, const struct field *field,
			const struct wire_field *wire, void *item)
{
	struct bytes content = wire->content;
	int64_t number = (int64_t)(wire->value & 1 ? ~(wire->value >> 1) : wire->value >> 1);

	switch (field->type) {
	case FIELD_RECORD:
		return decode(arena, field->schema, content, item);
	case FIELD_BYTES:
		*(struct bytes *)item = (struct bytes){ content.data, content.size - 1 };
		return content.size && !content.data[content.size - 1];
	case FIELD_TEXT:
		*(const char **)item = content.data;
		return content.size && strnlen(content.data, content.size) == content.size - 1;
	case FIELD_BOOL:
		*(bool *)item = number != 0;
		return true;
	case FIELD_ENUM:
		*(unsigned *)item = (unsigned)number;
		return number >= 0 && number < field->enum_count;
	case FIELD_INT:
	case FIELD_REAL:
		memcpy(item, &number, sizeof number);
		return true;
	}
	return false;
}

/* Appends an element, making room at once for those that follow it in the input. */
static void *new_element(struct arena *arena, const struct field *field, uint64_t key,
			 struct bytes rest, void *member)
{
	struct any_list list;
	struct wire_field next;
	size_t count = 1;

	memcpy(&list, member, sizeof list);
	if (list.n == list.room) {
		while (take_field(&rest, &next) && next.key == key)
			count++;
		if (!list_make_room(arena, &list, field->size, count))
			return NULL;
	}
	char *element = (char *)list.at + list.n++ * field->size;
	memcpy(member, &list, sizeof list);
	if (field->type == FIELD_RECORD)
		empty_texts(field->schema, element);
	return element;
}

/* Fields come in the schema's order as a rule, so the search starts where the last one ended. */
static const struct field *find_field(const struct schema *schema, uint64_t tag, size_t *position)
{
	for (size_t tries = 0; tries < schema->count; tries++) {
		if (schema->fields[*position].tag == tag)
			return &schema->fields[*position];
		if (++*position == schema->count)
			*position = 0;
	}
	return NULL;
}

static bool decode(struct arena *arena, const struct schema *schema, struct bytes input,
		   char *record)
{
	size_t position = 0;

	while (input.size) {
		struct wire_field wire;

		if (!take_field(&input, &wire))
			return false;
		const struct field *field = find_field(schema, wire.key / 2, &position);
		if (!field)
			continue;
		if (wire.key % 2 != is_sized(field))
			return false;
		void *item = record + field->offset;
		if (field->is_list)
			item = new_element(arena, field, wire.key, input, item);
		if (!item || !decode_item(arena, field, &wire, item))
			return false;
	}
	return true;
}

bool codec_decode(struct arena *arena, const struct schema *schema, struct bytes input,
		  void *record, struct error *err)
{
	codec_clear(schema, record);
	if (decode(arena, schema, input, record))
		return true;
	return arena_check(arena, err) &&
	       fail(err, ERROR_SYSTEM, "a record of type %s is damaged, or is from a newer tickq",
		    schema->name);
}
