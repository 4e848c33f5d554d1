#include "libcore/model/notices.h"

#include "libcore/base/text.h"
#include "libcore/model/request.h"

void notice_vadd(struct arena *arena, struct text_list *notices, const char *format, va_list args)
{
	if (notices->n >= NOTICE_LIMIT)
		return;
	const char *text = arena_vprintf(arena, format, args);
	if (strlen(text) > TEXT_LIMIT)
		text = arena_text(arena, text, TEXT_LIMIT);
	if (!text_listed(notices, text))
		list_add(arena, notices, text);
}

void notice_add(struct arena *arena, struct text_list *notices, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	notice_vadd(arena, notices, format, args);
	va_end(args);
}
