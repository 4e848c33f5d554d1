/*
 * The cluster's hosts and their pinned keys, as the text of a known_hosts file. Each line starts
 * with the name that the host was added by, and then its other names. No file is touched here.
 */
#ifndef TICKQ_ADMIN_ROSTER_H
#define TICKQ_ADMIN_ROSTER_H

#include "libcore/base/arena.h"

/*
 * Replaces the host's lines. A host speaks only for itself: of `aliases`, those that are malformed
 * or another's are left out. Each key is "TYPE BASE64", perhaps with a comment.
 */
const char *roster_put(struct arena *arena, const char *roster, const char *name,
		       const struct text_list *aliases, const struct text_list *keys);

/* The names that they were added by; or, with `aliases`, all names. */
struct text_list roster_names(struct arena *arena, const char *roster, bool aliases);

/* The file's text with our marked block set to `block`, and all else as it was. */
const char *roster_splice(struct arena *arena, const char *file, const char *block);

#endif
