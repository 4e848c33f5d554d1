/* Text in XML. Any bytes give a well-formed document; those that XML cannot hold become U+FFFD. */
#ifndef TICKQ_BASE_XML_H
#define TICKQ_BASE_XML_H

#include "libcore/base/buf.h"

/* For an element's contents, or for an attribute's value in either kind of quotes. It stays on one
 * line. */
void xml_text(struct buf *out, const char *text);

/* <NAME>TEXT</NAME> */
void xml_element(struct buf *out, const char *name, const char *text);

#endif
