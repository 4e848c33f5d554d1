/*
 * The one encoding of spool records, requests and node messages. A schema lists a struct's
 * members, each with a tag; the same table drives both directions.
 *
 * A record is a run of fields. A field is a varint key, tag * 2 + sized, then a zigzag varint
 * or, if sized, a length and that many bytes. Text includes its NUL. A list repeats its tag.
 * Zero and empty values are left out and unknown tags are skipped, so a schema may gain members.
 * A tag that has been released keeps its meaning for ever.
 *
 * Decoding distrusts its input, gives "" for absent text, and leaves text pointing into the input.
 */
#ifndef TICKQ_BASE_CODEC_H
#define TICKQ_BASE_CODEC_H

#include "libcore/base/buf.h"

enum field_type {
	FIELD_INT,
	FIELD_BOOL,
	FIELD_ENUM,
	FIELD_REAL,
	FIELD_TEXT,
	FIELD_BYTES,
	FIELD_RECORD
};

struct field {
	unsigned tag;
	enum field_type type;
	bool is_list;
	unsigned enum_count;
	size_t offset, size;
	const struct schema *schema;
};

struct schema {
	const char *name;
	size_t size;
	const struct field *fields;
	size_t count;
	void *blank; /* room for what an empty input decodes to, which is worked out on first use */
	bool *has_blank;
};

/* clang-format off */
#define MEMBER_(owner, member) (((struct owner *)0)->member)
#define TYPE_(value) _Generic((value), int64_t: FIELD_INT, bool: FIELD_BOOL, double: FIELD_REAL, \
			      const char *: FIELD_TEXT, struct bytes: FIELD_BYTES)
#define FIELD_(tag, owner, member, item, type, is_list, count, schema) \
	{ tag, type, is_list, count, offsetof(struct owner, member), sizeof(item), schema }

#define VALUE(tag, owner, member) \
	FIELD_(tag, owner, member, MEMBER_(owner, member), TYPE_(MEMBER_(owner, member)), false, 0, NULL)
#define VALUES(tag, owner, member) \
	FIELD_(tag, owner, member, *MEMBER_(owner, member).at, TYPE_(*MEMBER_(owner, member).at), true, 0, NULL)
#define CHOICE(tag, owner, member, count) \
	FIELD_(tag, owner, member, MEMBER_(owner, member), FIELD_ENUM, false, count, NULL)
#define RECORD(tag, owner, member, type) \
	FIELD_(tag, owner, member, struct type, FIELD_RECORD, false, 0, &type##_schema)
#define RECORDS(tag, owner, member, type) \
	FIELD_(tag, owner, member, struct type, FIELD_RECORD, true, 0, &type##_schema)

/* Defines TYPE_schema for struct TYPE. */
#define SCHEMA(type, ...) \
	static const struct field type##_fields[] = { __VA_ARGS__ }; \
	static struct { bool is_made; struct type record; } type##_blank; \
	const struct schema type##_schema = { #type, sizeof(struct type), type##_fields, COUNT_OF(type##_fields), \
					      &type##_blank.record, &type##_blank.is_made }
/* clang-format on */

/* Appends. NULL text counts as empty. */
void codec_encode(struct buf *out, const struct schema *schema, const void *record);
MUST_CHECK bool codec_decode(struct arena *arena, const struct schema *schema, struct bytes input,
			     void *record, struct error *err);

/* Quicker, as it leaves some members empty: those whose CODEC_TAG is in `tags`. */
#define CODEC_TAG(tag) (UINT64_C(1) << (tag))
MUST_CHECK bool codec_decode_without(struct arena *arena, const struct schema *schema,
				     struct bytes input, uint64_t tags, void *record,
				     struct error *err);

/* Makes the record what an empty input decodes to. */
void codec_clear(const struct schema *schema, void *record);

/* A pack is encoded records, each after its length, so that a reader can take one at a time. */
void codec_pack(struct buf *pack, struct bytes record);
/* Takes the first off a pack. False at its end, or if it is cut short; then it is not empty. */
MUST_CHECK bool codec_unpack(struct bytes *pack, struct bytes *record);

#endif
