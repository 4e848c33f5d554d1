/*
 * Whole numbers, sizes and durations as people type them. Nothing overflows silently. `what`
 * names the value in the message, whose kind is ERROR_VALUE.
 */
#ifndef TICKQ_BASE_UNITS_H
#define TICKQ_BASE_UNITS_H

#include "libcore/base/arena.h"

#define SIZE_LIMIT (INT64_C(1) << 56) /* 64pb */
#define MINUTE_S INT64_C(60)
#define HOUR_S (60 * MINUTE_S)
#define DAY_S (24 * HOUR_S)
#define WEEK_S (7 * DAY_S)
#define DURATION_LIMIT (DAY_S * 365 * 100)

/* Reads the digits at *text and advances. False if there are none, or if they overflow. */
MUST_CHECK bool scan_digits(const char **text, int64_t *value);

MUST_CHECK bool parse_integer(const char *what, const char *text, int64_t least, int64_t most,
			      int64_t *value, struct error *err);

/* NUMBER[.FRACTION][k|m|g|t|p][i][b|w] in any case; powers of 1024; a word is 8 bytes. */
MUST_CHECK bool parse_size(const char *what, const char *text, int64_t *bytes, struct error *err);

/* [[[DAYS:]HOURS:]MINUTES:]SECONDS[.FRACTION], or NUMBER and one of s, m, h and d. */
MUST_CHECK bool parse_duration(const char *what, const char *text, int64_t *seconds,
			       struct error *err);

/* A decimal number, such as -2.5, of at most 1e12 either way. */
MUST_CHECK bool parse_real(const char *what, const char *text, double *value, struct error *err);

/* yes, y, true or on, and their opposites, in any case. */
MUST_CHECK bool parse_yes_no(const char *what, const char *text, bool *value, struct error *err);

const char *format_integer(struct arena *arena, int64_t value);

/* Exactly, in the largest unit that divides it: 1536mb. */
const char *format_size(struct arena *arena, int64_t bytes);

/* For a sentence, to three figures or so: 1.5gb. */
const char *format_size_roughly(struct arena *arena, int64_t bytes);

/* In whole kilobytes, rounded up: 1572864kb. */
const char *format_kilobytes(struct arena *arena, int64_t bytes);

/* HH:MM:SS, with as many hours as it takes. */
const char *format_duration(struct arena *arena, int64_t seconds);

/* Local time, by a strftime layout. */
const char *format_time(struct arena *arena, const char *layout, int64_t when);

/* For values that are not negative: stops at INT64_MAX. */
int64_t add_capped(int64_t a, int64_t b);
int64_t multiply_capped(int64_t a, int64_t b);

#endif
