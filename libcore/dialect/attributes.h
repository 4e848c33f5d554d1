/* A job, queue or node as a list of named values, and its forms as text, JSON and XML. */
#ifndef TICKQ_DIALECT_ATTRIBUTES_H
#define TICKQ_DIALECT_ATTRIBUTES_H

#include "libcore/base/json.h"

enum attribute_kind {
	ATTRIBUTE_VALUE,     /* in JSON a number, if it reads as one */
	ATTRIBUTE_TEXT,	     /* always a string */
	ATTRIBUTE_VARIABLES, /* `items` are NAME=VALUE; in JSON an object */
	ATTRIBUTE_LIST,	     /* in JSON an array of `items` */
};

/* In JSON, neighbours named GROUP.MEMBER make one object. */
struct attribute {
	const char *name, *value;
	enum attribute_kind kind;
	struct text_list items;
};

struct attributes {
	struct arena *arena;
	struct LIST_OF(struct attribute) list;
};

/* An empty value is left out. */
void attribute_add(struct attributes *attributes, const char *name, const char *value);
void attribute_add_text(struct attributes *attributes, const char *name, const char *value);
void attribute_add_int(struct attributes *attributes, const char *name, int64_t value);

/* If it is there. NULL leaves the name or the value as it is; an empty value removes it. */
void attribute_change(struct attributes *attributes, const char *name, const char *new_name,
		      const char *value);

/*
 * One `NAME = VALUE` a line, then an empty line. A folded value goes on after a newline and a tab.
 */
void attributes_as_text(const struct attributes *attributes, size_t indent, bool fold,
			struct buf *out);
void attributes_as_json(const struct attributes *attributes, const char *key, struct json *json);

/* One element, on one line, that starts with <KEY>ID</KEY>. Groups nest as in JSON. */
void attributes_as_xml(const struct attributes *attributes, const char *element, const char *key,
		       const char *id, struct buf *out);

#endif
