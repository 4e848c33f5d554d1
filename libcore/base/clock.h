/* The two clocks. Dates come from the first; every interval and deadline from the second. */
#ifndef TICKQ_BASE_CLOCK_H
#define TICKQ_BASE_CLOCK_H

#include "libcore/base/prelude.h"

#define SECOND_MS INT64_C(1000)
#define NEVER INT64_MAX

int64_t clock_date(void);
int64_t clock_date_ms(void);

/* Time since boot, which no one can step. */
int64_t clock_boot_ms(void);
int64_t clock_boot_ns(void);

/* The timeout for poll(2) that ends at a deadline on the boot clock, or NEVER. */
int clock_timeout(int64_t deadline_ms);

/* Sleeps for about that long; a signal may cut it short. */
void clock_nap_us(int64_t microseconds);

#endif
