/* What every file needs: basic types, attributes, and the functions that we ban. */
#ifndef TICKQ_BASE_PRELUDE_H
#define TICKQ_BASE_PRELUDE_H

#include <inttypes.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define MUST_CHECK __attribute__((warn_unused_result))
#define PRINTF_LIKE(text, first) __attribute__((format(printf, text, first)))

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* For a call whose failure changes nothing that the caller could act on. */
#define BEST_EFFORT(call) ((void)!(call))

#define KIB INT64_C(1024)
#define MIB (1024 * KIB)
#define GIB (1024 * MIB)

/* Bytes that may hold NUL. A NUL follows them, so that text can be read in place. */
struct bytes {
	const char *data;
	size_t size;
};

#undef sprintf
#undef vsprintf
#undef atoi
#undef atol
#pragma GCC poison strcpy strcat strncpy strncat sprintf vsprintf strtok system popen atoi atol
#pragma GCC poison localtime gmtime ctime asctime

#endif
