/*
 * A tickq.conf in the making. Each name and value is tried on the configuration's own parser as it
 * comes; one that is refused is listed, in the parser's words, against the fact that it came from.
 * What refers to another section is the translator's to get right.
 *
 * A section or a fact that is NULL makes a call do nothing, and return false or NULL.
 */
#ifndef TICKQ_ADMIN_IMPORT_SKETCH_H
#define TICKQ_ADMIN_IMPORT_SKETCH_H

#include "libcore/admin/import/facts.h"
#include "libcore/admin/import/import.h"

struct entry {
	const char *key;
	struct text_list values;
	bool is_list;
};

struct stanza {
	const char *kind, *name; /* NULL for the general settings */
	struct LIST_OF(struct entry) entries;
};
struct stanza_list LIST_OF(struct stanza *);

struct sketch {
	struct arena *arena;
	struct facts facts;
	struct stanza top;
	struct stanza_list stanzas;
	struct namemap by_name, verdicts;
};

struct stanza *sketch_find(const struct sketch *sketch, const char *kind, const char *name);
/* Finds or makes it. If the name will not do, it lists the origin and gives NULL. */
struct stanza *sketch_section(struct sketch *sketch, const char *kind, const char *name,
			      struct origin origin);
struct stanza_list sketch_of_kind(const struct sketch *sketch, const char *kind);

/* The setting's values, or NULL. */
const struct text_list *stanza_values(const struct stanza *stanza, const char *key);
const char *stanza_value(const struct stanza *stanza, const char *key);

/* These two trust the value. */
void sketch_put(struct sketch *sketch, struct stanza *stanza, const char *key, const char *value);
void sketch_put_item(struct sketch *sketch, struct stanza *stanza, const char *key,
		     const char *item);

bool sketch_set(struct sketch *sketch, struct stanza *stanza, const char *key, const char *value,
		struct fact *from);
bool sketch_add(struct sketch *sketch, struct stanza *stanza, const char *key, const char *item,
		struct fact *from);
/* Sets the fact's own value. */
bool sketch_carry(struct sketch *sketch, struct stanza *stanza, const char *key, struct fact *from);

/* Sets a limit of the holder, which is "" for each of that kind. Of two, the lower stays. */
void sketch_limit(struct sketch *sketch, const char *kind, const char *holder, const char *key,
		  const char *count, struct fact *from);

/* Makes a counted resource. */
void sketch_count(struct sketch *sketch, const char *name, const char *count, struct fact *from);

/* In double quotes, unless it is a number or a switch. */
const char *sketch_quoted(struct arena *arena, const char *value);

/* In writing.c. */
MUST_CHECK bool sketch_write(struct sketch *sketch, struct imported *result, struct error *err);

#endif
