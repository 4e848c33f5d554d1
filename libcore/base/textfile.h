/* Text files as editors and word processors really save them. */
#ifndef TICKQ_BASE_TEXTFILE_H
#define TICKQ_BASE_TEXTFILE_H

#include "libcore/base/buf.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/*
 * Returns the text as UTF-8 with no byte-order mark and with LF line ends, given UTF-16, CR LF or
 * CR. Anything else that holds NUL is not text, and comes back as it was.
 */
struct bytes textfile_normalise(struct arena *arena, struct bytes file);

/*
 * If the text starts with a typographic dash, blank or quote, returns its length and sets `plain`
 * to the ASCII that was meant; otherwise returns 0. Knows UTF-8, and the lone bytes of
 * Windows-1252: call it only at the start of a character.
 */
size_t textfile_lookalike(const char *text, char *plain);

/* The length of the character at the start of the text; 1 for a byte that is not UTF-8. */
size_t textfile_character_size(const char *text);

#endif
