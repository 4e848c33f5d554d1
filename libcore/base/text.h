/* Small operations on C strings and on lists of them. None depends on the locale. */
#ifndef TICKQ_BASE_TEXT_H
#define TICKQ_BASE_TEXT_H

#include "libcore/base/arena.h"

#define DIGITS "0123456789"
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define BLANKS " \t"

/* Whether the text is neither NULL nor empty. */
bool text_given(const char *text);
const char *text_or(const char *text, const char *fallback);
bool text_is(const char *a, const char *b);
bool bytes_equal(struct bytes a, struct bytes b);
struct bytes text_bytes(const char *text);
bool text_only(const char *text, const char *allowed);
bool char_in(char c, const char *set);

/* What follows the prefix, or NULL if the text does not start with it. */
const char *text_after(const char *text, const char *prefix);

/* Without the blanks and newlines at either end. */
const char *text_trimmed(struct arena *arena, const char *text);

/* What follows the last slash. */
const char *path_base(const char *path);
const char *path_folder(struct arena *arena, const char *path);

/* The path itself, if it is absolute. */
const char *path_within(struct arena *arena, const char *folder, const char *path);

/* One word for any shell, or for a directive: in single quotes, unless it needs none. */
const char *text_quoted(struct arena *arena, const char *text);

/* Whether it names one of the usual Unix shells. */
bool path_is_shell(const char *path);

/* Keeps empty pieces; "" gives one. */
struct text_list text_split(struct arena *arena, const char *text, char separator);
const char *text_join(struct arena *arena, const struct text_list *list, const char *separator);
bool text_listed(const struct text_list *list, const char *text);
/* Appends words up to a NULL. */
void text_add(struct arena *arena, struct text_list *list, ...) __attribute__((sentinel));
void text_add_all(struct arena *arena, struct text_list *list, const struct text_list *more);
bool text_all_listed(const struct text_list *list, const struct text_list *texts);

/* Edits from one word to the other, a swap of neighbours counting as one. Case is ignored. */
size_t text_distance(const char *a, const char *b);

/* The error's text, after its file and line if it has them. */
const char *error_line(struct arena *arena, const struct error *err);

/* "s", unless the count is 1. */
const char *plural(int64_t count);

/* Lists of NAME=VALUE. Getting gives the value or NULL; putting replaces the same name. */
const char *variable_get(const struct text_list *variables, const char *name);
void variable_put(struct arena *arena, struct text_list *variables, const char *assignment);
/* As if each had been put in turn, but in linear time. */
struct text_list variables_merged(struct arena *arena, const struct text_list *assignments);
void variable_set(struct arena *arena, struct text_list *variables, const char *name,
		  const char *value);

#endif
