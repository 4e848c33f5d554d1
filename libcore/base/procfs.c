#include "libcore/base/procfs.h"

#include "libcore/base/file.h"
#include "libcore/base/text.h"
#include "libcore/base/units.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

/* Fields of /proc/PID/stat, numbered as in proc(5). */
enum {
	STATE = 3,
	PPID,
	SESSION = 6,
	UTIME = 14,
	STIME,
	CUTIME,
	CSTIME,
	THREADS = 20,
	STARTTIME = 22,
	RSS = 24
};

bool procfs_read(pid_t pid, struct process *process)
{
	char path[32], text[1024];
	int64_t field[RSS + 1] = { 0 };

	BEST_EFFORT(snprintf(path, sizeof path, "/proc/%d/stat", (int)pid));
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	ssize_t size = fd < 0 ? -1 : read(fd, text, sizeof text - 1);
	fd_close(&fd);
	text[MAX(size, 0)] = '\0';

	/* The name in brackets may hold anything, brackets too. */
	char *at = strrchr(text, ')');
	const char *name = strchr(text, '(');
	if (!at || !name || name > at || strlen(at) < 4)
		return false;
	int name_length = (int)(at - ++name);
	char state = at[2];
	at += 3;
	for (int i = STATE + 1; i <= RSS; i++)
		field[i] = strtoll(at, &at, 10);
	*process = (struct process){
		.pid = pid,
		.parent = (pid_t)field[PPID],
		.session = (pid_t)field[SESSION],
		.state = state,
		.threads = field[THREADS],
		.born = field[STARTTIME],
		.cpu_ms = (field[UTIME] + field[STIME] + field[CUTIME] + field[CSTIME]) * 1000 /
			  sysconf(_SC_CLK_TCK),
		.resident = field[RSS] * sysconf(_SC_PAGESIZE),
	};
	BEST_EFFORT(snprintf(process->name, sizeof process->name, "%.*s", name_length, name));
	return true;
}

static struct int_list numbered_entries(struct arena *arena, const char *path)
{
	struct int_list numbers = { 0 };
	DIR *folder = opendir(path);

	if (!folder)
		return numbers;
	for (const struct dirent *entry; (entry = readdir(folder));) {
		const char *name = entry->d_name;
		int64_t number;

		if (scan_digits(&name, &number))
			list_add(arena, &numbers, number);
	}
	BEST_EFFORT(closedir(folder));
	return numbers;
}

static void add_process(struct arena *arena, struct process_list *list, int64_t pid)
{
	struct process process;

	if (procfs_read((pid_t)pid, &process))
		list_add(arena, list, process);
}

struct process_list procfs_all(struct arena *arena)
{
	struct int_list pids = numbered_entries(arena, "/proc");
	struct process_list all = { 0 };

	list_each (pid, &pids)
		add_process(arena, &all, *pid);
	return all;
}

static struct int_list listed_children(struct arena *arena, pid_t parent)
{
	const char *folder = arena_printf(arena, "/proc/%d/task", (int)parent);
	struct int_list threads = numbered_entries(arena, folder), children = { 0 };

	list_each (thread, &threads) {
		const char *at = file_peek(
			arena, arena_printf(arena, "%s/%" PRId64 "/children", folder, *thread));

		for (int64_t pid; scan_digits(&at, &pid); at += *at == ' ')
			list_add(arena, &children, pid);
	}
	return children;
}

static bool is_member(const struct process_list *family, int64_t pid)
{
	list_each (member, family)
		if (member->pid == pid)
			return true;
	return false;
}

void procfs_add_descendants(struct arena *arena, struct process_list *family)
{
	/* Without CONFIG_PROC_CHILDREN the only way is to read every process on the machine. */
	bool kernel_lists_children = access("/proc/thread-self/children", R_OK) == 0;
	struct process_list all =
		kernel_lists_children ? (struct process_list){ 0 } : procfs_all(arena);

	for (size_t i = 0; i < family->n; i++) {
		pid_t parent = family->at[i].pid;
		struct int_list children = kernel_lists_children ? listed_children(arena, parent) :
								   (struct int_list){ 0 };

		list_each (other, &all)
			if (other->parent == parent)
				list_add(arena, &children, other->pid);
		list_each (child, &children)
			if (!is_member(family, *child))
				add_process(arena, family, *child);
	}
}

bool procfs_mentions(struct arena *arena, pid_t pid, const char *file, const char *text)
{
	struct buf contents = { .arena = arena };

	return file_read(arena_printf(arena, "/proc/%d/%s", (int)pid, file), (size_t)(8 * MIB),
			 &contents) &&
	       memmem(buf_text(&contents), contents.size, text, strlen(text));
}

/* In bytes, from a line such as "Pss: 12 kB"; or -1. */
static int64_t size_field(const char *text, const char *name)
{
	const char *at = strstr(text, name);
	int64_t kilobytes;

	if (!at)
		return -1;
	at += strlen(name);
	at += strspn(at, BLANKS);
	return scan_digits(&at, &kilobytes) ? multiply_capped(kilobytes, KIB) : -1;
}

int64_t procfs_own_memory(struct arena *arena, pid_t pid)
{
	const char *text = file_peek(arena, arena_printf(arena, "/proc/%d/smaps_rollup", (int)pid));
	int64_t share = size_field(text, "\nPss:"), files = size_field(text, "\nPss_File:");

	return share < 0 ? -1 : share - MAX(files, 0);
}

bool procfs_user(struct arena *arena, pid_t pid, uid_t *uid)
{
	const char *line = strstr(
			   file_peek(arena, arena_printf(arena, "/proc/%d/status", (int)pid)),
			   "\nUid:\t"),
		   *digits = line ? line + strlen("\nUid:\t") : "";
	int64_t number = 0;
	bool ok = scan_digits(&digits, &number);

	*uid = (uid_t)number;
	return ok;
}

bool procfs_program_is_gone(pid_t pid)
{
	struct stat program;
	char path[32];

	return snprintf(path, sizeof path, "/proc/%d/exe", (int)pid) > 0 &&
	       stat(path, &program) == 0 && !program.st_nlink;
}

const char *procfs_boot_id(struct arena *arena)
{
	const char *id = file_peek(arena, "/proc/sys/kernel/random/boot_id");

	return arena_text(arena, id, strcspn(id, "\n"));
}

bool procfs_has_systemd(void)
{
	return is_folder("/run/systemd/system");
}
