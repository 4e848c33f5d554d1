/*
 * A JSON writer: `struct json json = { .out = buf };`. Each call takes the member's key, or NULL
 * at the top and inside an array. Any bytes give valid JSON; those that are not UTF-8 become
 * U+FFFD.
 */
#ifndef TICKQ_BASE_JSON_H
#define TICKQ_BASE_JSON_H

#include "libcore/base/buf.h"

struct json {
	struct buf *out;
	size_t depth;
	bool has_members;
};

/* The bracket is '{' or '[' to open, and '}' or ']' to close. */
void json_open(struct json *json, const char *key, char bracket);
void json_close(struct json *json, char bracket);

void json_text(struct json *json, const char *key, const char *value);
void json_texts(struct json *json, const char *key, const struct text_list *values);
void json_int(struct json *json, const char *key, int64_t value);
/* null for empty text, or for 0. */
void json_text_or_null(struct json *json, const char *key, const char *value);
void json_int_or_null(struct json *json, const char *key, int64_t value);
/* To so many decimal places; null if it is not finite. */
void json_real(struct json *json, const char *key, double value, int decimals);

/* A value that is JSON already, such as null or a number. */
void json_literal(struct json *json, const char *key, const char *literal);

#endif
