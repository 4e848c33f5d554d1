/*
 * Reading a configuration by tables of settings. This is the only user of libconfuse. Every
 * error, be it of syntax or of a value, is ERROR_CONFIG with the file and the line.
 */
#ifndef TICKQ_CONFIG_SETTINGS_H
#define TICKQ_CONFIG_SETTINGS_H

#include "libcore/base/arena.h"

enum setting_type {
	SETTING_TEXT,
	SETTING_PATH,	/* absolute */
	SETTING_WORDS,	/* struct text_list */
	SETTING_PEOPLE, /* the same, of users and @groups; in a section, never empty */
	SETTING_SWITCH,
	SETTING_NUMBER,
	SETTING_LIMIT,	/* a number, or "all" or "unlimited" for INT64_MAX */
	SETTING_REAL,	/* double */
	SETTING_FACTOR, /* double: 0, or from 1 up */
	SETTING_SIZE,
	SETTING_DURATION,
	SETTING_POINTS,	    /* in thousandths */
	SETTING_ALLOCATION, /* the same, or INT64_MAX for "unlimited" */
};

/* Tables end with an entry that has no name. */
struct setting {
	const char *name;
	enum setting_type type;
	size_t offset;
	int64_t least, most; /* of a number; a size and a duration have only the first */
};

struct section;

/* `read` gets each section of the kind, in order, after the settings at the top are stored. */
struct section_kind {
	const char *keyword;
	const struct setting *settings;
	bool (*read)(const struct section *section, const char *title, void *top,
		     struct error *err);
};

struct grammar {
	const struct setting *settings;
	const struct section_kind *sections;

	/* Checks the whole. On failure it sets `blamed` to the name of a setting at the top. */
	bool (*finish)(void *top, const char **blamed, struct error *err);
};

MUST_CHECK bool settings_parse(struct arena *arena, const char *path, struct bytes file,
			       const struct grammar *grammar, void *top, struct error *err);

/* Stores the settings that the section gives, and leaves the other members alone. */
MUST_CHECK bool section_store(const struct section *section, void *target, struct error *err);

#endif
