/*
 * A route as a list of keywords with their options. Gaussian takes any unique start of a word, so
 * names are matched against patterns such as "freq|uency": what follows the bar may be cut short.
 * A pattern may list several, with blanks between them. Case is ignored.
 */
#ifndef TICKQ_GAUSSIAN_ROUTE_H
#define TICKQ_GAUSSIAN_ROUTE_H

#include "libcore/base/arena.h"

struct keyword {
	const char *name;
	const char *written;	  /* with its options */
	const char *joint;	  /* the slashes that tie it to the one before, or "" */
	struct text_list options; /* as written */
};

struct route {
	struct LIST_OF(struct keyword) keywords;
	bool is_unbalanced;
};

/* `text` is the route's lines, without their # signs, joined by blanks. */
struct route route_parse(struct arena *arena, const char *text);

/* Of an option, only the name before its = or bracket counts. */
bool word_matches(const char *word, const char *pattern);

/* NULL if there is none. With `option`, the first that also has that; `name` may then be NULL. */
const struct keyword *route_find(const struct route *route, const char *name, const char *option);
bool keyword_has(const struct keyword *keyword, const char *option);

/* Whether the word is anywhere in it, also within the layers of ONIOM. */
bool route_mentions(const struct route *route, const char *pattern);

/* Whether it calls for a basis in the input, for the whole or for a layer. */
bool keyword_is_gen(const struct keyword *keyword);

/* The first that names a basis, built in or not; NULL if none is known for one. */
const struct keyword *route_basis(const struct route *route);

/* The keyword for which the step needs a checkpoint that exists already, or NULL. */
const struct keyword *route_checkpoint_reader(const struct route *route);

/* Whether it goes on with a run that was stopped, and so takes nothing else from the input. */
bool route_is_restart(const struct route *route);

#define ROUTE_OPT "opt|imization opt|imize fopt popt"
#define ROUTE_FREQ "fre|quency"
#define ROUTE_GEOM "geo|metry"
#define ROUTE_GUESS "gue|ss"
#define ROUTE_OLD_BASIS "chkbas|is checkbas|is readbas|is rdbas|is"
#define ROUTE_GEN "gen genecp"
#define OPTION_RESTART "rest|art"
#define OPTION_CHECK "check|point chk|point chkpt"
#define OPTION_ALL_CHECK "allch|eckpoint allchk|point"
#define OPTION_CONNECTIVITY "conn|ectivity"
#define OPTION_MODIFY "modr|edundant addr|edundant"

#endif
