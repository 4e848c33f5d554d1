#include "libcore/base/clock.h"

#include <limits.h>

static int64_t read_ns(clockid_t which)
{
	struct timespec now = { 0 };

	BEST_EFFORT(clock_gettime(which, &now)); /* fails only for a clock that does not exist */
	return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

int64_t clock_date_ms(void)
{
	return read_ns(CLOCK_REALTIME) / 1000000;
}

int64_t clock_date(void)
{
	return clock_date_ms() / SECOND_MS;
}

int64_t clock_boot_ns(void)
{
	return read_ns(CLOCK_BOOTTIME);
}

int64_t clock_boot_ms(void)
{
	return clock_boot_ns() / 1000000;
}

int clock_timeout(int64_t deadline_ms)
{
	if (deadline_ms == NEVER)
		return -1;
	int64_t left = deadline_ms - clock_boot_ms();
	return (int)MAX(0, MIN(left, INT_MAX));
}

void clock_nap_us(int64_t microseconds)
{
	struct timespec span = { microseconds / 1000000, microseconds % 1000000 * 1000 };

	BEST_EFFORT(nanosleep(&span, NULL));
}
