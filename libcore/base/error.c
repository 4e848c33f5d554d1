#include "libcore/base/error.h"

#include <errno.h>
#include <stdarg.h>

static void set_text(struct error *err, const char *format, va_list args) PRINTF_LIKE(2, 0);

/* The arguments may point into err->text itself. */
static void set_text(struct error *err, const char *format, va_list args)
{
	char text[sizeof err->text] = "";

	if (vsnprintf(text, sizeof text, format, args) >= (int)sizeof text)
		memcpy(text + sizeof text - 4, "...", 4);
	memcpy(err->text, text, sizeof text);
	err->where[0] = '\0';
}

void error_set(struct error *err, enum error_kind kind, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	set_text(err, format, args);
	va_end(args);
	err->kind = kind;
}

void error_set_errno(struct error *err, const char *format, ...)
{
	int cause = errno;
	va_list args;

	va_start(args, format);
	set_text(err, format, args);
	va_end(args);
	error_set(err, ERROR_SYSTEM, "%s: %s", err->text, strerror(cause));
	errno = cause;
}

void error_locate(struct error *err, const char *file, int line)
{
	const size_t room = sizeof err->where - 16;
	size_t length = strlen(file);

	BEST_EFFORT(snprintf(err->where, sizeof err->where, "%.*s:%d", (int)room,
			     length > room ? file + length - room : file, line));
}

void error_place(struct error *err, const char *where)
{
	BEST_EFFORT(snprintf(err->where, sizeof err->where, "%s", where));
}
