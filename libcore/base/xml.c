#include "libcore/base/xml.h"

#include "libcore/base/display.h"

#define REPLACEMENT 0xfffd

void xml_text(struct buf *out, const char *text)
{
	static const char *const entities[] = {
		['<'] = "&lt;",	   ['>'] = "&gt;",   ['&'] = "&amp;", ['"'] = "&quot;",
		['\''] = "&apos;", ['\n'] = "&#10;", ['\t'] = "&#9;", ['\r'] = "&#13;"
	};

	while (*text) {
		int32_t character = utf8_next(&text);

		if (character >= 0 && character < (int32_t)COUNT_OF(entities) &&
		    entities[character])
			buf_puts(out, entities[character]);
		else
			utf8_add(out, character_is_inert(character) && character != 0xfffe &&
						      character != 0xffff ?
					      character :
					      REPLACEMENT);
	}
}

void xml_element(struct buf *out, const char *name, const char *text)
{
	buf_printf(out, "<%s>", name);
	xml_text(out, text);
	buf_printf(out, "</%s>", name);
}
