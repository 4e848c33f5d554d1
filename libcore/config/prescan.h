/*
 * Makes a configuration file safe for libconfuse, which miscounts lines after a comment, fails
 * on a comment in a list, and says nothing of a missing last brace, an unclosed comment or a key
 * that is set twice.
 * The text that comes out has the same lines, with no comments, and plain blanks and quotes.
 */
#ifndef TICKQ_CONFIG_PRESCAN_H
#define TICKQ_CONFIG_PRESCAN_H

#include "libcore/base/buf.h"

struct section_start {
	const char *keyword;
	int line;
};

struct prescan {
	const char *text;
	struct LIST_OF(struct section_start) sections;
};

MUST_CHECK bool prescan_config(struct arena *arena, const char *path, struct bytes file,
			       struct prescan *result, struct error *err);

#endif
