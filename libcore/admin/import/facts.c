#include "libcore/admin/import/facts.h"

#include "libcore/base/text.h"

#include <fnmatch.h>
#include <strings.h>

struct object *facts_find(const struct facts *facts, const char *kind, const char *name)
{
	return namemap_get(&facts->by_name, arena_printf(facts->arena, "%s %s", kind, name));
}

struct object *facts_object(struct facts *facts, const char *kind, const char *name,
			    struct origin origin)
{
	struct object *object = facts_find(facts, kind, name);

	if (object)
		return object;
	object = arena_alloc(facts->arena, 1, sizeof *object);
	if (!object) {
		facts->spare = (struct object){ kind, name, origin };
		return &facts->spare;
	}
	*object = (struct object){ kind, name, origin };
	namemap_put(facts->arena, &facts->by_name, arena_printf(facts->arena, "%s %s", kind, name),
		    object);
	list_add(facts->arena, &facts->objects, object);
	return object;
}

struct object_list facts_of_kind(const struct facts *facts, const char *kind)
{
	struct object_list found = { 0 };

	list_each (object, &facts->objects)
		if (text_is((*object)->kind, kind))
			list_add(facts->arena, &found, *object);
	return found;
}

void facts_add(struct facts *facts, struct object *object, const char *key, const char *value,
	       struct origin origin)
{
	struct fact *fact = arena_alloc(facts->arena, 1, sizeof *fact);

	if (!fact)
		return;
	*fact = (struct fact){ key, value, origin, object };
	list_add(facts->arena, &object->facts, fact);
}

struct fact *fact_peek(const struct object *object, const char *key)
{
	for (size_t i = object ? object->facts.n : 0; i--;)
		if (strcasecmp(object->facts.at[i]->key, key) == 0)
			return object->facts.at[i];
	return NULL;
}

struct fact_list fact_take_all(struct facts *facts, const struct object *object, const char *key)
{
	struct fact_list found = { 0 };

	for (size_t i = 0; object && i < object->facts.n; i++) {
		struct fact *fact = object->facts.at[i];

		if (strcasecmp(fact->key, key) != 0)
			continue;
		fact->is_settled = true;
		list_add(facts->arena, &found, fact);
	}
	return found;
}

struct fact *fact_take(struct facts *facts, const struct object *object, const char *key)
{
	struct fact_list all = fact_take_all(facts, object, key);
	struct fact *last = fact_peek(object, key);

	list_each (fact, &all)
		if (!text_is((*fact)->value, last->value))
			omit(facts, *fact, "A later line gives another value, which was taken.");
	return last;
}

bool fact_is_true(const struct fact *fact)
{
	return fact && matches_any("true t yes y on 1", fact->value);
}

/* Omissions with the same `likeness` and advice are one. */
static void add_omission(struct facts *facts, struct origin origin, const char *advice,
			 const char *likeness, const char *node)
{
	struct arena *arena = facts->arena;
	const char *key = arena_printf(arena, "%s\n%s", likeness, advice);
	struct omission *omission = namemap_get(&facts->omitted, key);
	struct topic *topic = namemap_get(&facts->by_advice, advice);

	if (omission) {
		if (node && !text_is(omission->origin.where, origin.where))
			list_add(arena, &omission->nodes, node);
		return;
	}
	if (!topic && (topic = arena_alloc(arena, 1, sizeof *topic))) {
		topic->advice = advice;
		namemap_put(arena, &facts->by_advice, advice, topic);
		list_add(arena, &facts->topics, topic);
	}
	omission = arena_alloc(arena, 1, sizeof *omission);
	if (!topic || !omission)
		return;
	omission->origin = origin;
	namemap_put(arena, &facts->omitted, key, omission);
	list_add(arena, &topic->omissions, omission);
}

void omit_line(struct facts *facts, struct origin origin, const char *advice)
{
	add_omission(facts, origin, advice,
		     arena_printf(facts->arena, "%s %s", origin.where, origin.line), NULL);
}

void omit(struct facts *facts, struct fact *fact, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	const char *advice = arena_vprintf(facts->arena, format, args);
	va_end(args);
	fact->is_settled = true;
	if (text_is(fact->object->kind, "node"))
		add_omission(facts, fact->origin, advice, fact->key, fact->object->name);
	else
		omit_line(facts, fact->origin, advice);
}

void omit_object(struct facts *facts, const struct object *object, const char *advice)
{
	list_each (fact, &object->facts)
		(*fact)->is_settled = true;
	omit_line(facts, object->origin, advice);
}

static const char *advice_on(struct arena *arena, const struct fact *fact, const struct hint *table)
{
	const char *key = arena_printf(arena, "%s:%s", fact->object->kind, fact->key);
	const char *whole = arena_printf(arena, "%s=%.200s", key, fact->value);

	for (; table->patterns; table++)
		if (matches_any(table->patterns, key) || matches_any(table->patterns, whole))
			return table->text;
	return "tickq has no such setting.";
}

void omit_the_rest(struct facts *facts, const struct hint *table)
{
	list_each (object, &facts->objects) {
		list_each (fact, &(*object)->facts) {
			const char *advice =
				(*fact)->is_settled ? NULL : advice_on(facts->arena, *fact, table);

			if (advice)
				omit(facts, *fact, "%s", advice);
		}
	}
}

bool matches_any(const char *patterns, const char *text)
{
	char pattern[80];

	while (*patterns) {
		size_t length = strcspn(patterns, " ");

		BEST_EFFORT(snprintf(pattern, sizeof pattern, "%.*s", (int)length, patterns));
		if (fnmatch(pattern, text, FNM_CASEFOLD) == 0)
			return true;
		patterns += length + (patterns[length] == ' ');
	}
	return false;
}

struct text_list words_of(struct arena *arena, const char *text, const char *separators)
{
	struct text_list words = { 0 };

	while (*text) {
		size_t length = strcspn(text, separators);
		const char *word = text_trimmed(arena, arena_text(arena, text, length));

		if (*word)
			list_add(arena, &words, word);
		text += length + (text[length] != '\0');
	}
	return words;
}
