#include "libcore/base/error.h"

#include <errno.h>
#include <stdarg.h>

static void set_text(struct error *err, const char *format, va_list args) PRINTF_LIKE(2, 0);

/* Not into the middle of a UTF-8 character. */
static size_t character_start(const char *text, size_t at)
{
	for (int back = 0; back < 3 && (text[at] & 0xc0) == 0x80; back++)
		at--;
	return at;
}

/*
 * The arguments may point into err->text itself. A text that is too long loses its middle, as the
 * cause and the cure come last.
 */
static void set_text(struct error *err, const char *format, va_list args)
{
	char text[sizeof err->text] = "", *whole;
	const size_t half = sizeof text / 2 - 8;
	va_list again;

	va_copy(again, args);
	int length = vsnprintf(text, sizeof text, format, args);
	if (length >= (int)sizeof text && vasprintf(&whole, format, again) == length) {
		BEST_EFFORT(snprintf(text, sizeof text, "%.*s...%s",
				     (int)character_start(whole, half), whole,
				     whole + character_start(whole, (size_t)length - half)));
		free(whole);
	}
	va_end(again);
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
