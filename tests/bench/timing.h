/* For the benchmarks that time real commands, in an instance of their own. A failure ends them. */
#ifndef TICKQ_TESTS_BENCH_TIMING_H
#define TICKQ_TESTS_BENCH_TIMING_H

#include "libcore/base/clock.h"
#include "libcore/base/file.h"
#include "libcore/base/process.h"
#include "libcore/base/text.h"

#include <errno.h>
#include <sys/wait.h>
#include <unistd.h>

static struct arena arena;
static struct error err;
static const char *bin, *folder;

static inline void require(bool ok, const char *what)
{
	if (ok)
		return;
	BEST_EFFORT(fprintf(stderr, "%s: %s failed %s\n", program_invocation_short_name, what,
			    err.text));
	exit(1);
}

/* Not in /tmp, which may be in memory, where a sync is free. It is also the jobs' home. */
static inline void make_folder(void)
{
	static char pattern[] = "/var/tmp/tickq-bench.XXXXXX";

	folder = mkdtemp(pattern);
	require(folder && setenv("HOME", folder, 1) == 0, "making a folder");
}

static inline const char *in_folder(const char *name)
{
	return arena_printf(&arena, "%s/%s", folder, name);
}

/* The words are separated by tabs. */
static inline int64_t time_command(const char *words)
{
	struct text_list command = text_split(&arena, words, '\t');
	int64_t began = clock_boot_ns();
	int status = 0;
	pid_t pid;

	require(process_spawn(&arena, &(struct spawn){ command, { NO_FD, NO_FD, STDERR_FILENO } },
			      &pid, &err) &&
			waitpid(pid, &status, 0) == pid && status == 0,
		words);
	return clock_boot_ns() - began;
}

static inline int ascending(const void *a, const void *b)
{
	return COMPARE(*(const int64_t *)a, *(const int64_t *)b);
}

static inline double median_ms(struct int_list *samples)
{
	list_sort(samples, ascending);
	require(samples->n > 0, "sampling");
	size_t middle = samples->n / 2;
	return (double)samples->at[middle] / 1e6;
}

#endif
