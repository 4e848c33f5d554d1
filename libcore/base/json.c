#include "libcore/base/json.h"

#include "libcore/base/display.h"

#include <math.h>

static void add_quoted(struct buf *out, const char *text)
{
	buf_char(out, '"');
	while (*text) {
		int32_t character = utf8_next(&text);

		if (character == '"' || character == '\\')
			buf_printf(out, "\\%c", (char)character);
		else if (character == '\n')
			buf_puts(out, "\\n");
		else if (character == NOT_A_CHARACTER)
			buf_puts(out, "\\ufffd");
		else if (!character_is_inert(character))
			buf_printf(out, "\\u%04x", (unsigned)character);
		else
			utf8_add(out, character);
	}
	buf_char(out, '"');
}

static void new_line(const struct json *json)
{
	buf_char(json->out, '\n');
	buf_fill(json->out, ' ', 4 * json->depth);
}

static void begin_member(struct json *json, const char *key)
{
	if (json->has_members)
		buf_char(json->out, ',');
	if (json->depth)
		new_line(json);
	if (key) {
		add_quoted(json->out, key);
		buf_char(json->out, ':');
	}
	json->has_members = true;
}

void json_open(struct json *json, const char *key, char bracket)
{
	begin_member(json, key);
	buf_char(json->out, bracket);
	json->depth++;
	json->has_members = false;
}

void json_close(struct json *json, char bracket)
{
	json->depth--;
	if (json->has_members)
		new_line(json);
	buf_char(json->out, bracket);
	json->has_members = true;
	if (!json->depth)
		buf_char(json->out, '\n');
}

void json_text(struct json *json, const char *key, const char *value)
{
	begin_member(json, key);
	add_quoted(json->out, value);
}

void json_texts(struct json *json, const char *key, const struct text_list *values)
{
	json_open(json, key, '[');
	list_each (value, values)
		json_text(json, NULL, *value);
	json_close(json, ']');
}

void json_int(struct json *json, const char *key, int64_t value)
{
	begin_member(json, key);
	buf_printf(json->out, "%" PRId64, value);
}

void json_literal(struct json *json, const char *key, const char *literal)
{
	begin_member(json, key);
	buf_puts(json->out, literal);
}

void json_text_or_null(struct json *json, const char *key, const char *value)
{
	if (value && *value)
		json_text(json, key, value);
	else
		json_literal(json, key, "null");
}

void json_int_or_null(struct json *json, const char *key, int64_t value)
{
	if (value)
		json_int(json, key, value);
	else
		json_literal(json, key, "null");
}

void json_real(struct json *json, const char *key, double value, int decimals)
{
	json_literal(json, key,
		     isfinite(value) ?
			     arena_printf(json->out->arena, "%.*f", decimals, value + 0.0) :
			     "null");
}
