#include "libcore/dialect/ge/document.h"

#include "libcore/base/xml.h"

/* Only a name, which clients may compare; nothing is fetched from there. */
#define SCHEMAS "http://arc.liv.ac.uk/repos/darcs/sge/source/dist/util/resources/schemas/qstat/"

struct document document_begin(struct buf *out, const char *root, const char *schema)
{
	buf_printf(out, "<?xml version='1.0'?>\n<%s ", root);
	if (schema)
		buf_printf(out, " xmlns:xsd=\"" SCHEMAS "%s.xsd\"", schema);
	buf_puts(out, ">\n");
	return (struct document){ out, 1 };
}

static void start_tag(const struct document *document, const char *tag)
{
	buf_fill(document->out, ' ', 2 * document->depth);
	buf_char(document->out, '<');
	buf_puts(document->out, tag);
	buf_char(document->out, '>');
}

static void end_tag(struct buf *out, const char *tag)
{
	buf_puts(out, "</");
	buf_add(out, tag, strcspn(tag, " "));
	buf_puts(out, ">\n");
}

void document_open(struct document *document, const char *tag)
{
	start_tag(document, tag);
	buf_char(document->out, '\n');
	document->depth++;
}

void document_close(struct document *document, const char *tag)
{
	buf_fill(document->out, ' ', 2 * --document->depth);
	end_tag(document->out, tag);
}

void document_text(struct document *document, const char *tag, const char *text)
{
	start_tag(document, tag);
	xml_text(document->out, text);
	end_tag(document->out, tag);
}

void document_number(struct document *document, const char *tag, int64_t number)
{
	start_tag(document, tag);
	buf_printf(document->out, "%" PRId64, number);
	end_tag(document->out, tag);
}

void document_texts(struct document *document, const char *tag, const struct text_list *texts)
{
	list_each (text, texts)
		document_text(document, tag, *text);
}

const char *document_named(struct arena *arena, const char *tag, const char *name)
{
	struct buf text = { .arena = arena };

	buf_printf(&text, "%s name=\"", tag);
	xml_text(&text, name);
	buf_char(&text, '"');
	return buf_text(&text);
}
