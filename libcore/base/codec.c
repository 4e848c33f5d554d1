#include "libcore/base/codec.h"

#define VARINT_MAX 10
#define HEAD_MAX ((size_t)2 * VARINT_MAX)

_Static_assert(sizeof(enum field_type) == sizeof(unsigned), "enumerations are read as unsigned");
_Static_assert(sizeof(double) == sizeof(int64_t), "a real travels as its 64 bits");

static bool is_sized(const struct field *field)
{
	return field->type >= FIELD_TEXT;
}

static const void *blank_of(const struct schema *schema)
{
	if (*schema->has_blank)
		return schema->blank;
	for (const struct field *field = schema->fields; field < schema->fields + schema->count;
	     field++) {
		void *member = (char *)schema->blank + field->offset;

		if (field->is_list)
			continue;
		if (field->type == FIELD_TEXT)
			*(const char **)member = "";
		else if (field->type == FIELD_BYTES)
			((struct bytes *)member)->data = "";
		else if (field->type == FIELD_RECORD)
			codec_clear(field->schema, member);
	}
	*schema->has_blank = true;
	return schema->blank;
}

void codec_clear(const struct schema *schema, void *record)
{
	memcpy(record, blank_of(schema), schema->size);
}

static size_t spell_varint(char digits[VARINT_MAX], uint64_t value)
{
	size_t size = 0;

	for (; value >= 0x80; value >>= 7)
		digits[size++] = (char)(value | 0x80);
	digits[size++] = (char)value;
	return size;
}

/* Leaves the buffer without its closing NUL, for speed; codec_encode adds that. */
static inline void put_head(struct buf *out, const struct field *field, uint64_t value)
{
	if (out->room - out->size <= HEAD_MAX && !buf_reserve(out, HEAD_MAX))
		return;
	out->size += spell_varint(out->data + out->size, field->tag * 2 + is_sized(field));
	out->size += spell_varint(out->data + out->size, value);
}

static void encode(struct buf *out, const struct schema *schema, const char *record);

static void put_record(struct buf *out, const struct field *field, const void *item)
{
	size_t before = out->size;
	char digits[VARINT_MAX];

	/* Most records need one byte for their length; a longer one is moved up afterwards. */
	put_head(out, field, 0);
	size_t start = out->size;
	encode(out, field->schema, item);
	size_t length = out->size - start, size = spell_varint(digits, length);
	if (!length && !field->is_list) {
		out->size = before;
		return;
	}
	if (size > 1)
		buf_fill(out, 0, size - 1);
	if (out->arena->exhausted)
		return;
	if (size > 1)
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

/* Most members are, so this is the quick way past them. It may miss a record that is. */
static inline bool is_empty(const struct field *field, const void *member)
{
	if (field->type == FIELD_INT)
		return !*(const int64_t *)member;
	if (field->type == FIELD_TEXT)
		return !*(const char *const *)member || !**(const char *const *)member;
	if (field->type == FIELD_BOOL)
		return !*(const bool *)member;
	return field->type == FIELD_RECORD &&
	       memcmp(member, blank_of(field->schema), field->size) == 0;
}

static void encode(struct buf *out, const struct schema *schema, const char *record)
{
	const struct field *end = schema->fields + schema->count;

	for (const struct field *field = schema->fields; field < end; field++) {
		const char *member = record + field->offset;
		struct any_list list;

		if (!field->is_list) {
			if (!is_empty(field, member))
				put_item(out, field, member);
			continue;
		}
		memcpy(&list, member, sizeof list);
		for (size_t i = 0; i < list.n; i++)
			put_item(out, field, (const char *)list.at + i * field->size);
	}
}

void codec_encode(struct buf *out, const struct schema *schema, const void *record)
{
	encode(out, schema, record);
	buf_truncate(out, out->size);
}

void codec_pack(struct buf *pack, struct bytes record)
{
	char digits[VARINT_MAX];

	buf_add(pack, digits, spell_varint(digits, record.size));
	buf_add(pack, record.data, record.size);
}

struct wire_field {
	uint64_t key, value;
	struct bytes content;
};

static inline bool take_varint(struct bytes *input, uint64_t *value)
{
	if (input->size && (*value = (unsigned char)*input->data) < 0x80) {
		*input = (struct bytes){ input->data + 1, input->size - 1 };
		return true;
	}
	uint64_t sum = 0;
	for (size_t i = 0; i < MIN(input->size, (size_t)VARINT_MAX); i++) {
		unsigned char digit = (unsigned char)input->data[i];

		sum |= (uint64_t)(digit & 0x7f) << 7 * i;
		if (digit < 0x80) {
			*value = sum;
			*input = (struct bytes){ input->data + i + 1, input->size - i - 1 };
			return i < VARINT_MAX - 1 || digit <= 1;
		}
	}
	return false;
}

static inline bool take_field(struct bytes *input, struct wire_field *wire)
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

bool codec_unpack(struct bytes *pack, struct bytes *record)
{
	struct bytes rest = *pack;
	uint64_t size;

	if (!take_varint(&rest, &size) || size > rest.size)
		return false;
	*record = (struct bytes){ rest.data, (size_t)size };
	*pack = (struct bytes){ rest.data + size, rest.size - (size_t)size };
	return true;
}

static bool decode(struct arena *arena, const struct schema *schema, struct bytes input,
		   uint64_t skipped, char *record);

static bool decode_item(struct arena *arena, const struct field *field,
			const struct wire_field *wire, void *item)
{
	struct bytes content = wire->content;
	int64_t number = (int64_t)(wire->value & 1 ? ~(wire->value >> 1) : wire->value >> 1);

	switch (field->type) {
	case FIELD_RECORD:
		return decode(arena, field->schema, content, 0, item);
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
		codec_clear(field->schema, element);
	return element;
}

/* Nearly all schemas number their fields from 1, in order. */
static inline const struct field *find_field(const struct schema *schema, uint64_t tag)
{
	if (tag - 1 < schema->count && schema->fields[tag - 1].tag == tag)
		return &schema->fields[tag - 1];
	for (const struct field *field = schema->fields + schema->count; field > schema->fields;)
		if ((--field)->tag == tag)
			return field;
	return NULL;
}

static bool decode(struct arena *arena, const struct schema *schema, struct bytes input,
		   uint64_t skipped, char *record)
{
	while (input.size) {
		struct wire_field wire;

		if (!take_field(&input, &wire))
			return false;
		if (wire.key < 128 && skipped >> wire.key / 2 & 1)
			continue;
		const struct field *field = find_field(schema, wire.key / 2);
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
	return codec_decode_without(arena, schema, input, 0, record, err);
}

bool codec_decode_without(struct arena *arena, const struct schema *schema, struct bytes input,
			  uint64_t tags, void *record, struct error *err)
{
	codec_clear(schema, record);
	if (decode(arena, schema, input, tags, record))
		return true;
	return arena_check(arena, err) &&
	       fail(err, ERROR_SYSTEM, "a record of type %s is damaged, or is from a newer tickq",
		    schema->name);
}
