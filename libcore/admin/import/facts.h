/* What the old system says of itself, and the account of what was not carried over. */
#ifndef TICKQ_ADMIN_IMPORT_FACTS_H
#define TICKQ_ADMIN_IMPORT_FACTS_H

#include "libcore/base/namemap.h"

struct origin {
	const char *where, *line;
};

/* One attribute, or one item of an attribute that is a list. */
struct fact {
	const char *key, *value;
	struct origin origin;
	struct object *object;
	bool is_settled; /* carried over, or listed */
};
struct fact_list LIST_OF(struct fact *);

/* A server, a queue, a node and so on. */
struct object {
	const char *kind, *name;
	struct origin origin;
	struct fact_list facts;
};
struct object_list LIST_OF(struct object *);

struct omission {
	struct origin origin;
	struct text_list nodes; /* further ones that have a line of the same kind */
};

/* The omissions that have the same advice. */
struct topic {
	const char *advice;
	struct LIST_OF(struct omission *) omissions;
};

struct facts {
	struct arena *arena;
	struct object_list objects;
	struct LIST_OF(struct topic *) topics;
	struct namemap by_name, by_advice, omitted;
	struct object spare; /* stands in when memory has run out */
};

/* A table of these ends with no patterns. The first that matches counts. */
struct hint {
	const char *patterns; /* of fnmatch, between blanks, for KIND:KEY or KIND:KEY=VALUE */
	const char *text;     /* NULL for passing state, and for what tickq does anyway */
};

/* NULL if there is none. */
struct object *facts_find(const struct facts *facts, const char *kind, const char *name);
/* Finds or makes it. */
struct object *facts_object(struct facts *facts, const char *kind, const char *name,
			    struct origin origin);
struct object_list facts_of_kind(const struct facts *facts, const char *kind);
void facts_add(struct facts *facts, struct object *object, const char *key, const char *value,
	       struct origin origin);

/* Keys ignore case. Both give the last of that key, or NULL; taking settles it. */
struct fact *fact_peek(const struct object *object, const char *key);
struct fact *fact_take(struct facts *facts, const struct object *object, const char *key);
struct fact_list fact_take_all(struct facts *facts, const struct object *object, const char *key);
bool fact_is_true(const struct fact *fact);

void omit_line(struct facts *facts, struct origin origin, const char *advice);
void omit(struct facts *facts, struct fact *fact, const char *format, ...) PRINTF_LIKE(3, 4);
/* Lists the object in place of all its facts. */
void omit_object(struct facts *facts, const struct object *object, const char *advice);
/* Lists every fact that is not settled. */
void omit_the_rest(struct facts *facts, const struct hint *table);

bool matches_any(const char *patterns, const char *text);
/* The pieces between any of the separators, trimmed, without the empty ones. */
struct text_list words_of(struct arena *arena, const char *text, const char *separators);

#endif
