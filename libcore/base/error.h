/*
 * Errors as values. A function that can fail returns false and fills in a struct error, whose
 * text names the thing, the cause and, where there is one, the cure. The kind lets a dialect
 * choose its own wording and exit status.
 */
#ifndef TICKQ_BASE_ERROR_H
#define TICKQ_BASE_ERROR_H

#include "libcore/base/prelude.h"

/* These travel in replies: add at the end. */
enum error_kind {
	ERROR_SYSTEM,
	ERROR_USAGE,
	ERROR_SCRIPT,
	ERROR_DIRECTIVE,
	ERROR_CONFIG,
	ERROR_VALUE,
	ERROR_UNKNOWN_RESOURCE, /* the text is its name, and any advice after a semicolon */
	ERROR_RESOURCE_MIX,	/* likewise */
	ERROR_TOO_LARGE,
	ERROR_UNKNOWN_QUEUE, /* the first quotes in the text hold its name; a reservation has none
			      */
	ERROR_QUEUE_DISABLED,
	ERROR_UNKNOWN_JOB,
	ERROR_JOB_FINISHED,
	ERROR_JOB_STATE,
	ERROR_JOB_RUNNING,
	ERROR_DENIED,
	ERROR_UNKNOWN_NODE,
	ERROR_TOO_MANY,
	ERROR_UNKNOWN_RESERVATION,
	ERROR_IN_USE,
	ERROR_NO_FOLDER,   /* one that a job needs has yet to be made */
	ERROR_TASK_RANGES, /* two arrays that are to go task by task do not match */
	ERROR_KIND_COUNT
};

struct error {
	enum error_kind kind;
	char where[512]; /* "FILE:LINE", or empty */
	char text[2048];
};

void error_set(struct error *err, enum error_kind kind, const char *format, ...) PRINTF_LIKE(3, 4);

/* Sets ERROR_SYSTEM, with errno's description after the text. Leaves errno as it was. */
void error_set_errno(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);

/* Say where in a file it is; error_place takes "FILE:LINE". */
void error_locate(struct error *err, const char *file, int line);
void error_place(struct error *err, const char *where);

/* Both are false, for use as `return fail(...)`. */
#define fail(...) (error_set(__VA_ARGS__), false)
#define fail_errno(...) (error_set_errno(__VA_ARGS__), false)

#endif
