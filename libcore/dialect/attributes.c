#include "libcore/dialect/attributes.h"

#include "libcore/base/display.h"
#include "libcore/base/text.h"
#include "libcore/base/textfile.h"
#include "libcore/base/units.h"
#include "libcore/base/xml.h"

#define FOLD_COLUMN 78
#define TAB_WIDTH 8
#define EXACT_DIGITS 15 /* what every JSON reader keeps */

static void add(struct attributes *attributes, const char *name, const char *value,
		enum attribute_kind kind)
{
	if (*value)
		list_add(attributes->arena, &attributes->list,
			 (struct attribute){ .name = name, .value = value, .kind = kind });
}

void attribute_add(struct attributes *attributes, const char *name, const char *value)
{
	add(attributes, name, value, ATTRIBUTE_VALUE);
}

void attribute_add_text(struct attributes *attributes, const char *name, const char *value)
{
	add(attributes, name, value, ATTRIBUTE_TEXT);
}

void attribute_add_int(struct attributes *attributes, const char *name, int64_t value)
{
	attribute_add(attributes, name, format_integer(attributes->arena, value));
}

void attribute_change(struct attributes *attributes, const char *name, const char *new_name,
		      const char *value)
{
	size_t kept = 0;

	list_each (attribute, &attributes->list) {
		if (text_is(attribute->name, name)) {
			if (value && !*value)
				continue;
			attribute->name = text_or(new_name, name);
			attribute->value = text_or(value, attribute->value);
		}
		attributes->list.at[kept++] = *attribute;
	}
	attributes->list.n = kept;
}

/* Folds as PBS does, but never inside a character. */
static void add_folded(struct buf *out, const char *value, size_t column)
{
	for (bool first = true;; first = false) {
		size_t length = strcspn(value, ",");
		const char *end = value + length;

		if (column + length < FOLD_COLUMN) {
			buf_add(out, value, length);
			column += length;
			value = end;
		} else if (!first) {
			buf_puts(out, "\n\t");
			column = TAB_WIDTH + 1;
		}
		for (size_t size; value < end; value += size) {
			size = textfile_character_size(value);
			buf_add(out, value, size);
			if (++column > FOLD_COLUMN) {
				buf_puts(out, "\n\t");
				column = TAB_WIDTH;
			}
		}
		if (!*value++)
			return;
		buf_char(out, ',');
	}
}

static const char *shown_value(struct arena *arena, const struct attribute *attribute)
{
	struct buf shown = { .arena = arena };

	if (attribute->kind != ATTRIBUTE_VARIABLES) {
		display_escaped(&shown, attribute->value);
		return buf_text(&shown);
	}
	list_each (variable, &attribute->items) {
		struct text_list pieces = text_split(arena, *variable, ',');

		buf_join(&shown, ",", "");
		display_escaped(&shown, text_join(arena, &pieces, "\\,"));
	}
	return buf_text(&shown);
}

void attributes_as_text(const struct attributes *attributes, size_t indent, bool fold,
			struct buf *out)
{
	list_each (attribute, &attributes->list) {
		const char *value = shown_value(attributes->arena, attribute);

		buf_fill(out, ' ', indent);
		buf_puts(out, attribute->name);
		buf_puts(out, " = ");
		if (fold)
			add_folded(out, value, indent + strlen(attribute->name) + 3);
		else
			buf_puts(out, value);
		buf_char(out, '\n');
	}
	buf_char(out, '\n');
}

/* Only what would come back from a JSON reader spelled the same. */
static void add_json_value(struct json *json, const char *key, const char *value)
{
	const char *digits = value + (*value == '-');

	if (text_only(digits, DIGITS) && strlen(digits) <= EXACT_DIGITS &&
	    (*digits != '0' || text_is(value, "0")))
		json_literal(json, key, value);
	else
		json_text(json, key, value);
}

static void add_json_member(struct arena *arena, const struct attribute *attribute, const char *key,
			    struct json *json)
{
	switch (attribute->kind) {
	case ATTRIBUTE_VALUE:
		add_json_value(json, key, attribute->value);
		break;
	case ATTRIBUTE_TEXT:
		json_text(json, key, attribute->value);
		break;
	case ATTRIBUTE_LIST:
		json_texts(json, key, &attribute->items);
		break;
	case ATTRIBUTE_VARIABLES:
		json_open(json, key, '{');
		list_each (variable, &attribute->items) {
			const char *equals = strchrnul(*variable, '=');

			add_json_value(json,
				       arena_text(arena, *variable, (size_t)(equals - *variable)),
				       equals + (*equals != '\0'));
		}
		json_close(json, '}');
		break;
	}
}

static const char *group_of(struct arena *arena, const struct attribute *attribute)
{
	const char *dot = strchr(attribute->name, '.');

	return dot ? arena_text(arena, attribute->name, (size_t)(dot - attribute->name)) : "";
}

static const char *member_of(const struct attribute *attribute, const char *group)
{
	return attribute->name + strlen(group) + (*group != '\0');
}

void attributes_as_json(const struct attributes *attributes, const char *key, struct json *json)
{
	const char *open_group = "";

	json_open(json, key, '{');
	list_each (attribute, &attributes->list) {
		const char *group = group_of(attributes->arena, attribute);

		if (*open_group && !text_is(group, open_group))
			json_close(json, '}');
		if (*group && !text_is(group, open_group))
			json_open(json, group, '{');
		open_group = group;
		add_json_member(attributes->arena, attribute, member_of(attribute, group), json);
	}
	if (*open_group)
		json_close(json, '}');
	json_close(json, '}');
}

/* A site may give a resource a name that no element can have. */
static const char *as_xml_name(struct arena *arena, const char *name)
{
	struct buf mended = { .arena = arena };

	if (!char_in(*name, LETTERS "_"))
		buf_char(&mended, '_');
	for (; *name; name++)
		buf_add(&mended, char_in(*name, LETTERS DIGITS "-.") ? name : "_", 1);
	return buf_text(&mended);
}

void attributes_as_xml(const struct attributes *attributes, const char *element, const char *key,
		       const char *id, struct buf *out)
{
	struct arena *arena = attributes->arena;
	const char *open_group = "";

	buf_printf(out, "<%s>", element);
	xml_element(out, key, id);
	list_each (attribute, &attributes->list) {
		const char *group = group_of(arena, attribute);

		if (*open_group && !text_is(group, open_group))
			buf_printf(out, "</%s>", open_group);
		if (*group && !text_is(group, open_group))
			buf_printf(out, "<%s>", group);
		open_group = group;
		xml_element(out, as_xml_name(arena, member_of(attribute, group)),
			    attribute->kind == ATTRIBUTE_VARIABLES ? shown_value(arena, attribute) :
								     attribute->value);
	}
	if (*open_group)
		buf_printf(out, "</%s>", open_group);
	buf_printf(out, "</%s>", element);
}
