#include "libcore/admin/import/sketch.h"

#include "libcore/base/display.h"
#include "libcore/base/hostrange.h"
#include "libcore/base/text.h"
#include "libcore/base/units.h"
#include "libcore/config/config.h"

const char *sketch_quoted(struct arena *arena, const char *value)
{
	struct buf out = { .arena = arena };

	if (text_only(value, DIGITS) || text_is(value, "true") || text_is(value, "false"))
		return value;
	buf_char(&out, '"');
	for (; *value; value++) {
		if (char_in(*value, "\"\\$"))
			buf_char(&out, '\\');
		buf_char(&out, *value);
	}
	buf_char(&out, '"');
	return buf_text(&out);
}

/* What the parser has against the text, or "". Most nodes are alike, so it is remembered. */
static const char *objection_to(struct sketch *sketch, const char *text)
{
	const char **verdict = namemap_get(&sketch->verdicts, text);
	struct arena scratch = { 0 };
	struct config config;
	struct error err;

	if (verdict)
		return *verdict;
	verdict = arena_alloc(sketch->arena, 1, sizeof *verdict);
	if (!verdict)
		return "out of memory";
	*verdict = config_parse(&scratch, "", text_bytes(text), &config, &err) ?
			   "" :
			   arena_printf(sketch->arena, "%s", err.text);
	arena_free(&scratch);
	namemap_put(sketch->arena, &sketch->verdicts, text, verdict);
	return *verdict;
}

static bool is_printable(const char *text)
{
	while (*text)
		if (!character_is_inert(utf8_next(&text)))
			return false;
	return true;
}

static bool accepts(struct sketch *sketch, const struct stanza *stanza, const char *key,
		    const char *value, struct fact *from)
{
	struct arena *arena = sketch->arena;

	if (!stanza || !from)
		return false;
	const char *text = arena_printf(arena, "%s = %s", key, sketch_quoted(arena, value));
	/* "user" is a good title for a section of any kind. */
	if (stanza->kind)
		text = arena_printf(arena, "%s \"user\" { %s }", stanza->kind, text);
	const char *objection =
		is_printable(value) ? objection_to(sketch, text) : "it is not printable text";
	if (*objection)
		omit(&sketch->facts, from, "Not taken as %s (%s).", key, objection);
	return !*objection;
}

/* The parser takes titles that differ only in case for the same. */
static const char *folded_name(struct arena *arena, const char *kind, const char *name)
{
	struct buf out = { .arena = arena };

	buf_printf(&out, "%s ", kind);
	for (; *name; name++)
		buf_char(&out, (char)(*name >= 'A' && *name <= 'Z' ? *name - 'A' + 'a' : *name));
	return buf_text(&out);
}

struct stanza *sketch_find(const struct sketch *sketch, const char *kind, const char *name)
{
	struct stanza *stanza =
		namemap_get(&sketch->by_name, folded_name(sketch->arena, kind, name));

	return stanza && text_is(stanza->name, name) ? stanza : NULL;
}

static const char *objection_to_name(struct sketch *sketch, const char *kind, const char *name)
{
	struct arena *arena = sketch->arena;
	struct error err;

	if (namemap_get(&sketch->by_name, folded_name(arena, kind, name)))
		return "its name differs from another only in case; rename it";
	if (text_is(kind, "node"))
		return *name && host_name_is_valid(name) ? "" : "its name is not a host name";
	if (!label_check(kind, name, &err))
		return arena_printf(arena, "%s", err.text);
	if (!text_is(kind, "resource"))
		return "";
	return objection_to(sketch, arena_printf(arena, "resource %s { count = 1 }",
						 sketch_quoted(arena, name)));
}

struct stanza *sketch_section(struct sketch *sketch, const char *kind, const char *name,
			      struct origin origin)
{
	struct arena *arena = sketch->arena;
	struct stanza *stanza = sketch_find(sketch, kind, name);

	if (stanza)
		return stanza;
	const char *objection = objection_to_name(sketch, kind, name);
	if (*objection) {
		omit_line(&sketch->facts, origin,
			  arena_printf(arena, "The %s is left out: %s.", kind, objection));
		return NULL;
	}
	stanza = arena_alloc(arena, 1, sizeof *stanza);
	if (!stanza)
		return NULL;
	*stanza = (struct stanza){ kind, name };
	namemap_put(arena, &sketch->by_name, folded_name(arena, kind, name), stanza);
	list_add(arena, &sketch->stanzas, stanza);
	return stanza;
}

struct stanza_list sketch_of_kind(const struct sketch *sketch, const char *kind)
{
	struct stanza_list found = { 0 };

	list_each (stanza, &sketch->stanzas)
		if (text_is((*stanza)->kind, kind))
			list_add(sketch->arena, &found, *stanza);
	return found;
}

static struct entry *find_entry(const struct stanza *stanza, const char *key)
{
	for (size_t i = 0; stanza && i < stanza->entries.n; i++)
		if (text_is(stanza->entries.at[i].key, key))
			return &stanza->entries.at[i];
	return NULL;
}

const struct text_list *stanza_values(const struct stanza *stanza, const char *key)
{
	const struct entry *entry = find_entry(stanza, key);

	return entry && entry->values.n ? &entry->values : NULL;
}

const char *stanza_value(const struct stanza *stanza, const char *key)
{
	const struct text_list *values = stanza_values(stanza, key);

	return values ? values->at[0] : NULL;
}

static void put(struct sketch *sketch, struct stanza *stanza, const char *key, const char *value,
		bool is_list)
{
	if (stanza && !find_entry(stanza, key))
		list_add(sketch->arena, &stanza->entries,
			 (struct entry){ key, .is_list = is_list });
	struct entry *entry = find_entry(stanza, key);
	if (!entry)
		return;
	if (!is_list)
		entry->values.n = 0;
	list_add(sketch->arena, &entry->values, value);
}

void sketch_put(struct sketch *sketch, struct stanza *stanza, const char *key, const char *value)
{
	put(sketch, stanza, key, value, false);
}

void sketch_put_item(struct sketch *sketch, struct stanza *stanza, const char *key,
		     const char *item)
{
	put(sketch, stanza, key, item, true);
}

bool sketch_set(struct sketch *sketch, struct stanza *stanza, const char *key, const char *value,
		struct fact *from)
{
	if (!accepts(sketch, stanza, key, value, from))
		return false;
	sketch_put(sketch, stanza, key, value);
	return true;
}

bool sketch_add(struct sketch *sketch, struct stanza *stanza, const char *key, const char *item,
		struct fact *from)
{
	if (!accepts(sketch, stanza, key, item, from))
		return false;
	sketch_put_item(sketch, stanza, key, item);
	return true;
}

bool sketch_carry(struct sketch *sketch, struct stanza *stanza, const char *key, struct fact *from)
{
	return from && sketch_set(sketch, stanza, key, from->value, from);
}

static int64_t limit_in(const char *text)
{
	int64_t count;

	return text && scan_digits(&text, &count) ? count : NO_LIMIT;
}

void sketch_limit(struct sketch *sketch, const char *kind, const char *holder, const char *key,
		  const char *count, struct fact *from)
{
	struct arena *arena = sketch->arena;
	const char *hard = text_after(key, "soft_");

	if (!accepts(sketch, &(struct stanza){ "limit" }, key, count, from))
		return;
	bool needs_section = text_is(kind, "queue") ||
			     (text_is(kind, "project") && sketch_of_kind(sketch, kind).n);
	if (char_in(*holder, BLANKS) ||
	    (*holder && needs_section && !sketch_find(sketch, kind, holder))) {
		omit(&sketch->facts, from, "There is no such %s to limit.", kind);
		return;
	}
	struct stanza *stanza = sketch_section(
		sketch, "limit", *holder ? arena_printf(arena, "%s:%s", kind, holder) : kind,
		from->origin);
	if (hard && limit_in(count) > limit_in(stanza_value(stanza, hard)))
		omit(&sketch->facts, from, "A soft limit above the hard one has no effect.");
	else if (limit_in(count) <= limit_in(stanza_value(stanza, key)))
		sketch_put(sketch, stanza, key, count);
}

void sketch_count(struct sketch *sketch, const char *name, const char *count, struct fact *from)
{
	if (accepts(sketch, &(struct stanza){ "resource" }, "count", count, from))
		sketch_put(sketch, sketch_section(sketch, "resource", name, from->origin), "count",
			   count);
}
