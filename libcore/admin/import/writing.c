/* A sketch as text: like nodes are joined into ranges, and the omissions follow as comments. */
#include "libcore/admin/import/sketch.h"
#include "libcore/base/display.h"
#include "libcore/base/text.h"
#include "libcore/base/units.h"
#include "libcore/config/config.h"

#define WIDTH 100
#define SHOWN_BYTES 400	   /* of a source line */
#define RANGE_BYTES 200	   /* after which a range is closed, and another begun */
#define ORDERED_NODES 2000 /* past that, like nodes are gathered, as sections are limited */

/* A name around its last number, which is -1 if it has none. */
struct numbered {
	const char *name, *tail;
	int head_length, digits;
	int64_t number;
};

static struct numbered split_name(const char *name)
{
	const char *end = name + strlen(name);
	int64_t number;

	while (end > name && !char_in(end[-1], DIGITS))
		end--;
	const char *start = end;
	while (start > name && char_in(start[-1], DIGITS))
		start--;
	const char *at = start;
	if (end - start > 9 || !scan_digits(&at, &number))
		number = -1;
	return (struct numbered){ name, end, (int)(start - name), (int)(end - start), number };
}

static bool are_kin(struct numbered a, struct numbered b)
{
	return a.number >= 0 && b.number >= 0 && a.head_length == b.head_length &&
	       strncmp(a.name, b.name, (size_t)a.head_length) == 0 && text_is(a.tail, b.tail);
}

/* Whether the range that begins at `first` would spell it so, as the one after `last`. */
static bool continues(struct numbered first, struct numbered last, struct numbered next)
{
	bool is_padded = first.name[first.head_length] == '0';

	return are_kin(first, next) && next.number == last.number + 1 &&
	       (is_padded ? next.digits == first.digits : next.name[next.head_length] != '0');
}

/* Joins neighbours only, and so keeps the order. */
static struct text_list as_ranges(struct arena *arena, const struct text_list *names)
{
	struct text_list ranges = { 0 };

	for (size_t i = 0; i < names->n;) {
		struct numbered opening = split_name(names->at[i]);
		struct buf runs = { .arena = arena };
		size_t start = i;

		do {
			struct numbered first = split_name(names->at[i++]), last = first;

			while (i < names->n && continues(first, last, split_name(names->at[i])))
				last = split_name(names->at[i++]);
			buf_join(&runs, ",",
				 arena_text(arena, first.name + first.head_length,
					    (size_t)first.digits));
			if (last.name != first.name)
				buf_printf(&runs, "-%.*s", last.digits,
					   last.name + last.head_length);
		} while (i < names->n && runs.size < RANGE_BYTES &&
			 are_kin(opening, split_name(names->at[i])));
		list_add(arena, &ranges,
			 i - start == 1 ?
				 opening.name :
				 arena_printf(arena, "%.*s[%s]%s", opening.head_length,
					      opening.name, buf_text(&runs), opening.tail));
	}
	return ranges;
}

static struct text_list without_repeats(struct arena *arena, const struct text_list *list)
{
	struct text_list kept = { 0 };
	struct namemap seen = { 0 };

	list_each (item, list) {
		if (namemap_get(&seen, *item))
			continue;
		namemap_put(arena, &seen, *item, arena);
		list_add(arena, &kept, *item);
	}
	return kept;
}

static const char *entry_text(struct arena *arena, const struct entry *entry)
{
	struct text_list values = without_repeats(arena, &entry->values);
	struct buf out = { .arena = arena };
	size_t line_start = 0;

	if (text_is(entry->key, "nodes"))
		values = as_ranges(arena, &values);
	buf_printf(&out, "%s = %s", entry->key, entry->is_list ? "{" : "");
	list_each (value, &values) {
		bool is_full = out.size - line_start + strlen(*value) > WIDTH - 10;

		if (value != values.at) {
			line_start = is_full ? out.size : line_start;
			buf_puts(&out, is_full ? ",\n        " : ", ");
		}
		buf_puts(&out, sketch_quoted(arena, *value));
	}
	buf_puts(&out, entry->is_list ? "}" : "");
	return buf_text(&out);
}

static struct text_list entry_texts(struct arena *arena, const struct stanza *stanza)
{
	struct text_list texts = { 0 };

	list_each (entry, &stanza->entries)
		if (entry->values.n)
			list_add(arena, &texts, entry_text(arena, entry));
	return texts;
}

static const char *body_of(struct arena *arena, const struct stanza *stanza)
{
	struct text_list texts = entry_texts(arena, stanza);
	const char *line = text_join(arena, &texts, "  ");

	if (!texts.n)
		return "{}";
	return strlen(line) <= WIDTH - 25 ?
		       arena_printf(arena, "{ %s }", line) :
		       arena_printf(arena, "{\n    %s\n}", text_join(arena, &texts, "\n    "));
}

/* Sections that have the same settings. */
struct kindred {
	const char *body;
	struct text_list names;
};

static int64_t write_sections(const struct sketch *sketch, const char *kind, struct buf *out)
{
	struct stanza_list stanzas = sketch_of_kind(sketch, kind);
	struct arena *arena = sketch->arena;
	struct kindred *groups = arena_alloc(arena, stanzas.n + 1, sizeof *groups);
	struct namemap by_body = { 0 };
	size_t count = 0;

	for (size_t i = 0; groups && i < stanzas.n; i++) {
		const char *body = body_of(arena, stanzas.at[i]);
		struct kindred *group = namemap_get(&by_body, body);

		if (!group && stanzas.n > ORDERED_NODES)
			namemap_put(arena, &by_body, body, &groups[count]);
		if (!group && count && text_is(body, groups[count - 1].body))
			group = &groups[count - 1];
		if (!group || !text_is(kind, "node"))
			group = &groups[count++];
		group->body = body;
		list_add(arena, &group->names, stanzas.at[i]->name);
	}
	buf_puts(out, count ? "\n" : "");
	for (size_t i = 0; i < count; i++) {
		struct text_list ranges = as_ranges(arena, &groups[i].names);

		list_each (range, &ranges)
			buf_printf(out, "%s %s %s\n", kind, sketch_quoted(arena, *range),
				   groups[i].body);
	}
	return (int64_t)stanzas.n;
}

static void write_comment(struct buf *out, const char *lead, const char *text, size_t most)
{
	buf_printf(out, "# %s", lead);
	display_escaped(out, arena_text(out->arena, text, MIN(strlen(text), most)));
	buf_puts(out, strlen(text) > most ? "...\n" : "\n");
}

static int64_t write_omissions(const struct facts *facts, struct buf *out)
{
	struct arena *arena = facts->arena;
	int64_t count = 0;

	if (facts->topics.n)
		buf_puts(out, "\n# Not carried over, or not exactly:\n");
	list_each (topic, &facts->topics) {
		buf_puts(out, "#\n");
		list_each (each, &(*topic)->omissions) {
			const struct origin *origin = &(*each)->origin;
			struct text_list nodes = without_repeats(arena, &(*each)->nodes);

			write_comment(out, "",
				      arena_printf(arena, "%s: %s", origin->where, origin->line),
				      strlen(origin->where) + SHOWN_BYTES);
			nodes = as_ranges(arena, &nodes);
			if (nodes.n)
				write_comment(out, "    and likewise for ",
					      text_join(arena, &nodes, " "), SIZE_MAX);
			count++;
		}
		write_comment(out, "  -> ", (*topic)->advice, SIZE_MAX);
	}
	return count;
}

bool sketch_write(struct sketch *sketch, struct imported *result, struct error *err)
{
	static const char *const further[] = { "resource", "project", "user", "limit" };
	struct text_list settings = entry_texts(sketch->arena, &sketch->top);
	struct buf *out = &result->text;
	struct config config;
	struct error cause;

	*result = (struct imported){ .text.arena = sketch->arena };
	buf_printf(out, "# Made by qadm import; see tickq.conf(5).\n\n%s\n",
		   text_join(sketch->arena, &settings, "\n"));
	result->nodes = write_sections(sketch, "node", out);
	result->queues = write_sections(sketch, "queue", out);
	for (size_t i = 0; i < COUNT_OF(further); i++)
		write_sections(sketch, further[i], out);
	result->omissions = write_omissions(&sketch->facts, out);
	if (!arena_check(sketch->arena, err))
		return false;
	if (out->size > CONFIG_LIMIT)
		return fail(err, ERROR_VALUE,
			    "the result would be larger than the 4mb that tickq.conf may be; "
			    "import fewer files at once");
	return config_parse(sketch->arena, "", buf_bytes(out), &config, &cause) ||
	       fail(err, ERROR_VALUE, "tickq would refuse the result, so there is none: %s",
		    cause.text);
}
