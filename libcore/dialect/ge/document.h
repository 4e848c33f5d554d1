/* XML as Grid Engine's qstat lays it out: an element to a line, indented by two for each level. */
#ifndef TICKQ_DIALECT_GE_DOCUMENT_H
#define TICKQ_DIALECT_GE_DOCUMENT_H

#include "libcore/base/buf.h"

struct document {
	struct buf *out;
	size_t depth;
};

/* The declaration and the root, which names one of qstat's schemas unless that is NULL. */
struct document document_begin(struct buf *out, const char *root, const char *schema);

/* A tag may have attributes after its name, which must be escaped already. */
void document_open(struct document *document, const char *tag);
void document_close(struct document *document, const char *tag);
void document_text(struct document *document, const char *tag, const char *text);
void document_number(struct document *document, const char *tag, int64_t number);
void document_texts(struct document *document, const char *tag, const struct text_list *texts);

/* TAG name="NAME" */
const char *document_named(struct arena *arena, const char *tag, const char *name);

#endif
