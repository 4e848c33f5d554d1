#include "libcore/node/hardware.h"

#include "libcore/base/file.h"
#include "libcore/base/text.h"
#include "libcore/base/units.h"

#include <fcntl.h>
#include <glob.h>
#include <sched.h>
#include <unistd.h>

#define CPU_LIMIT 8192
#define CPU_SET_BYTES CPU_ALLOC_SIZE(CPU_LIMIT)

struct int_list hardware_cpus(struct arena *arena)
{
	cpu_set_t *allowed = arena_alloc(arena, 1, CPU_SET_BYTES);
	struct int_list cpus = { 0 };

	if (!allowed || sched_getaffinity(0, CPU_SET_BYTES, allowed) != 0)
		return cpus;
	size_t count = (size_t)CPU_COUNT_S(CPU_SET_BYTES, allowed);
	for (size_t cpu = 0; cpus.n < count && cpu < CPU_LIMIT; cpu++)
		if (CPU_ISSET_S(cpu, CPU_SET_BYTES, allowed))
			list_add(arena, &cpus, (int64_t)cpu);
	return cpus;
}

bool hardware_pin(struct arena *arena, const struct int_list *cpus, struct error *err)
{
	cpu_set_t *wanted = arena_alloc(arena, 1, CPU_SET_BYTES);

	if (!wanted)
		return out_of_memory(err);
	list_each (cpu, cpus)
		CPU_SET_S((size_t)*cpu, CPU_SET_BYTES, wanted);
	return sched_setaffinity(0, CPU_SET_BYTES, wanted) == 0 ||
	       fail_errno(err, "cannot pin the job to its cores");
}

struct text_list hardware_gpus(struct arena *arena)
{
	const char *visible = getenv("CUDA_VISIBLE_DEVICES");
	struct text_list gpus = { 0 };
	glob_t devices;

	/* CUDA numbers the devices that it can open from 0, whatever their files are called. */
	if (access("/dev/nvidiactl", F_OK) != 0 ||
	    glob("/dev/nvidia[0-9]*", 0, NULL, &devices) != 0)
		return gpus;
	for (size_t i = 0; i < devices.gl_pathc; i++)
		if (access(devices.gl_pathv[i], R_OK | W_OK) == 0)
			list_add(arena, &gpus, format_integer(arena, (int64_t)gpus.n));
	globfree(&devices);
	if (!visible)
		return gpus;

	struct text_list named = text_split(arena, visible, ','), usable = { 0 };
	list_each (name, &named) {
		if (!gpus.n || !(text_listed(&gpus, *name) || text_after(*name, "GPU-") ||
				 text_after(*name, "MIG-")))
			break; /* as CUDA does */
		list_add(arena, &usable, *name);
	}
	return usable;
}

/* The number that starts the file, or INT64_MAX for "max", -1 or no file. */
static int64_t read_limit(struct arena *arena, const char *folder, const char *file,
			  const char **rest)
{
	int64_t limit;

	*rest = file_peek(arena, arena_printf(arena, "%s/%s", folder, file));
	return scan_digits(rest, &limit) && limit > 0 ? limit : INT64_MAX;
}

static void limit_cores(struct amount *usable, int64_t quota, const char *period_text)
{
	int64_t period;

	period_text += strspn(period_text, BLANKS);
	if (quota != INT64_MAX && scan_digits(&period_text, &period) && period > 0)
		usable->cores = MIN(usable->cores, MAX(quota / period, 1));
}

static void apply_cgroup(struct arena *arena, const char *controllers, const char *folder,
			 struct amount *usable)
{
	struct text_list names = text_split(arena, controllers, ',');
	const char *rest;

	if (!*controllers || text_listed(&names, "memory")) {
		int64_t limit =
			read_limit(arena, folder,
				   *controllers ? "memory.limit_in_bytes" : "memory.max", &rest);

		usable->memory = MIN(usable->memory, limit);
	}
	if (!*controllers) {
		int64_t quota = read_limit(arena, folder, "cpu.max", &rest);

		limit_cores(usable, quota, rest);
	} else if (text_listed(&names, "cpu")) {
		limit_cores(usable, read_limit(arena, folder, "cpu.cfs_quota_us", &rest),
			    file_peek(arena, arena_printf(arena, "%s/cpu.cfs_period_us", folder)));
	}
}

/*
 * A limit on any ancestor binds too. Lines read ID:CONTROLLERS:PATH; version 2 names no controller.
 */
static void apply_cgroups(struct arena *arena, struct amount *usable)
{
	struct text_list lines = text_split(arena, file_peek(arena, "/proc/self/cgroup"), '\n');

	list_each (line, &lines) {
		struct text_list parts = text_split(arena, *line, ':');

		if (parts.n != 3 || *parts.at[2] != '/')
			continue;
		for (const char *path = parts.at[2]; *path;
		     path = path[1] ? path_folder(arena, path) : "")
			apply_cgroup(arena, parts.at[1],
				     arena_printf(arena, "/sys/fs/cgroup/%s%s", parts.at[1], path),
				     usable);
	}
}

struct amount hardware_detect(struct arena *arena)
{
	int64_t cpus = (int64_t)hardware_cpus(arena).n;
	struct amount usable = {
		.cores = MAX(cpus, 1),
		.memory = (int64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE),
		.gpus = (int64_t)hardware_gpus(arena).n,
	};

	apply_cgroups(arena, &usable);
	usable.memory -= usable.memory % MIB;
	return usable;
}
