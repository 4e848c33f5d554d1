#include "libcore/node/cgroup.h"

#include "libcore/base/buf.h"
#include "libcore/base/clock.h"
#include "libcore/base/file.h"
#include "libcore/base/text.h"
#include "libcore/base/units.h"

#include <errno.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#define ROOT "/sys/fs/cgroup"
#define OURS ROOT "/tickq"
#define KEEPERS OURS "/keepers"
#define CONTROLLERS "+cpuset +memory"
#define KILL_ROUNDS 20

static const char *file_of(struct arena *arena, const char *path, const char *name)
{
	return arena_printf(arena, "%s/%s", path, name);
}

bool cgroup_is_available(struct arena *arena)
{
	const char *listed = file_peek(arena, ROOT "/cgroup.controllers");

	return strstr(listed, "cpuset") && strstr(listed, "memory") && access(ROOT, W_OK) == 0;
}

static bool make_folder(const char *path)
{
	return mkdir(path, 0755) == 0 || errno == EEXIST;
}

const char *cgroup_prepare(struct arena *arena, const char *name)
{
	bool usable = cgroup_is_available(arena) &&
		      file_poke(ROOT "/cgroup.subtree_control", CONTROLLERS) && make_folder(OURS) &&
		      file_poke(OURS "/cgroup.subtree_control", CONTROLLERS) &&
		      make_folder(KEEPERS) && file_poke(KEEPERS "/cgroup.procs", "0");

	return usable ? arena_printf(arena, OURS "/job-%s", name) : "";
}

static bool set(struct arena *arena, const char *path, const char *name, const char *value,
		struct error *err)
{
	return file_poke(file_of(arena, path, name), value) ||
	       fail_errno(err, "cannot set %s/%s", path, name);
}

bool cgroup_make(struct arena *arena, const char *path, const struct int_list *cpus, int64_t memory,
		 struct error *err)
{
	struct buf numbers = { .arena = arena };

	if (!*path)
		return true;
	if (!make_folder(path))
		return fail_errno(err, "cannot make the cgroup %s", path);
	list_each (cpu, cpus)
		buf_join(&numbers, ",", format_integer(arena, *cpu));
	if (cpus->n && !set(arena, path, "cpuset.cpus", buf_text(&numbers), err))
		return false;
	/* A kernel may be built without swap. */
	return !memory || (set(arena, path, "memory.max", format_integer(arena, memory), err) &&
			   set(arena, path, "memory.oom.group", "1", err) &&
			   (set(arena, path, "memory.swap.max", "0", err) || errno == ENOENT));
}

bool cgroup_join(struct arena *arena, const char *path, struct error *err)
{
	return !*path || set(arena, path, "cgroup.procs", "0", err);
}

/* From a file of lines such as "oom 2"; 0 if there is no such line. */
static int64_t counter(struct arena *arena, const char *path, const char *file, const char *key)
{
	struct text_list lines =
		text_split(arena, *path ? file_peek(arena, file_of(arena, path, file)) : "", '\n');
	int64_t value;

	list_each (line, &lines) {
		const char *at = text_after(*line, key);

		if (at && *at++ == ' ' && scan_digits(&at, &value))
			return value;
	}
	return 0;
}

int64_t cgroup_cpu_ms(struct arena *arena, const char *path)
{
	return counter(arena, path, "cpu.stat", "usage_usec") / 1000;
}

bool cgroup_ran_out_of_memory(struct arena *arena, const char *path)
{
	return counter(arena, path, "memory.events", "oom") &&
	       counter(arena, path, "memory.events", "oom_kill");
}

/* Before Linux 5.14 there is no cgroup.kill. */
static void kill_each(struct arena *arena, const char *path)
{
	const char *at = file_peek(arena, file_of(arena, path, "cgroup.procs"));

	for (int64_t pid; scan_digits(&at, &pid); at += *at == '\n')
		if (pid > 0)
			BEST_EFFORT(kill((pid_t)pid, SIGKILL));
}

bool cgroup_kill(const char *path)
{
	struct arena scratch = { 0 };
	int round = 0;

	for (; round < KILL_ROUNDS && counter(&scratch, path, "cgroup.events", "populated");
	     round++) {
		if (!file_poke(file_of(&scratch, path, "cgroup.kill"), "1"))
			kill_each(&scratch, path);
		clock_nap_us(5000);
	}
	arena_free(&scratch);
	return round < KILL_ROUNDS;
}

void cgroup_remove(const char *path)
{
	if (*path)
		BEST_EFFORT(rmdir(path));
}
