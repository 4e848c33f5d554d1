/*
 * Preloaded on a host whose clock a test sets, as no namespace has a time of day of its own.
 * The time of day is ahead by the seconds that the link /run/clock-offset holds.
 */
#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#define CALL_REAL(function, ...) ((__typeof__(&(function)))dlsym(RTLD_NEXT, #function))(__VA_ARGS__)

static time_t offset(void)
{
	char text[32] = "";
	int before = errno;
	ssize_t length = readlink("/run/clock-offset", text, sizeof text - 1);

	errno = before;
	return length > 0 ? strtol(text, NULL, 10) : 0;
}

int clock_gettime(clockid_t clock_id, struct timespec *tp)
{
	int result = CALL_REAL(clock_gettime, clock_id, tp);

	if (result == 0 && (clock_id == CLOCK_REALTIME || clock_id == CLOCK_REALTIME_COARSE))
		tp->tv_sec += offset();
	return result;
}

int gettimeofday(struct timeval *restrict tv, void *restrict tz)
{
	int result = CALL_REAL(gettimeofday, tv, tz);

	if (result == 0)
		tv->tv_sec += offset();
	return result;
}

time_t time(time_t *timer)
{
	time_t now = CALL_REAL(time, NULL) + offset();

	if (timer)
		*timer = now;
	return now;
}
