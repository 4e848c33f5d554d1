#include "libcore/base/process.h"

#include "libcore/base/buf.h"
#include "libcore/base/clock.h"
#include "libcore/base/file.h"
#include "libcore/base/text.h"
#include "libcore/base/units.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pwd.h>
#include <signal.h>
#include <spawn.h>
#include <strings.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define LONGEST_WAIT_US 500000

static char **to_array(struct arena *arena, const struct text_list *list)
{
	char **array = arena_alloc(arena, list->n + 1, sizeof *array);

	if (array && list->n)
		memcpy(array, list->at, list->n * sizeof *array);
	return array;
}

static bool shed_descriptors(bool at_once, struct error *err)
{
#if defined SYS_close_range && defined CLOSE_RANGE_CLOEXEC
	/* Much quicker, since Linux 5.11. */
	if (syscall(SYS_close_range, STDERR_FILENO + 1, ~0U, at_once ? 0 : CLOSE_RANGE_CLOEXEC) ==
	    0)
		return true;
#endif
	DIR *folder = opendir("/proc/self/fd");

	if (!folder)
		return fail_errno(err, "cannot read /proc, which tickq needs");
	for (const struct dirent *entry; (entry = readdir(folder));) {
		const char *name = entry->d_name;
		int64_t fd;

		if (scan_digits(&name, &fd) && fd > STDERR_FILENO && fd != dirfd(folder))
			BEST_EFFORT(at_once ? close((int)fd) : fcntl((int)fd, F_SETFD, FD_CLOEXEC));
	}
	return closedir(folder) == 0 || fail_errno(err, "cannot read /proc, which tickq needs");
}

bool process_close_others(struct error *err)
{
	return shed_descriptors(true, err);
}

static int describe_child(posix_spawn_file_actions_t *actions, posix_spawnattr_t *attributes,
			  const struct spawn *child)
{
	const int *standard_fds = child->standard_fds;
	sigset_t all, blocked;
	int cause = posix_spawn_file_actions_addchdir_np(actions, "/");

	sigfillset(&all);
	sigemptyset(&blocked);
	if (child->is_plumbing) {
		sigaddset(&blocked, SIGUSR1);
		sigaddset(&blocked, SIGUSR2);
	}
	for (int fd = 0; fd < 3 && !cause; fd++)
		cause = standard_fds[fd] == NO_FD ?
				posix_spawn_file_actions_addopen(actions, fd, "/dev/null", O_RDWR,
								 0) :
				posix_spawn_file_actions_adddup2(actions, standard_fds[fd], fd);
	if (!cause)
		cause = posix_spawnattr_setsigdefault(attributes, &all);
	if (!cause)
		cause = posix_spawnattr_setsigmask(attributes, &blocked);
	if (!cause)
		cause = posix_spawnattr_setflags(attributes, POSIX_SPAWN_SETSID |
								     POSIX_SPAWN_SETSIGDEF |
								     POSIX_SPAWN_SETSIGMASK);
	return cause;
}

static int spawn(char **argv, char **variables, const struct spawn *child, pid_t *pid)
{
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;
	int cause = posix_spawn_file_actions_init(&actions);

	if (cause)
		return cause;
	cause = posix_spawnattr_init(&attributes);
	if (!cause) {
		cause = describe_child(&actions, &attributes, child);
		if (!cause)
			cause = posix_spawnp(pid, argv[0], &actions, &attributes, argv, variables);
		BEST_EFFORT(posix_spawnattr_destroy(&attributes));
	}
	BEST_EFFORT(posix_spawn_file_actions_destroy(&actions));
	return cause;
}

bool process_spawn(struct arena *arena, const struct spawn *child, pid_t *pid, struct error *err)
{
	char **argv = to_array(arena, &child->command);
	char **variables = child->environment.n ? to_array(arena, &child->environment) : environ;

	if (!argv || arena->exhausted)
		return out_of_memory(err);
	/* What a caller left open, such as a pipe that it waits on, must not live on in a daemon.
	 */
	if (!shed_descriptors(false, err))
		return false;
	errno = spawn(argv, variables, child, pid);
	return !errno || fail_errno(err, "cannot start %s", argv[0]);
}

void process_end(pid_t child)
{
	if (kill(-child, SIGKILL) != 0 && errno != ESRCH)
		return;
	for (int64_t nap = 50; nap < LONGEST_WAIT_US && waitpid(child, NULL, WNOHANG) == 0;
	     nap *= 2)
		clock_nap_us(nap);
}

const char *program_find(struct arena *arena, const char *folders, const char *name)
{
	struct text_list each = text_split(arena, folders, ':');

	list_each (folder, &each) {
		const char *path = path_within(arena, text_or(*folder, "."), name);

		if (access(path, X_OK) == 0 && !is_folder(path))
			return path;
	}
	return NULL;
}

void process_exec(struct arena *arena, const struct text_list *command,
		  const struct text_list *environment, struct error *err)
{
	char **argv = to_array(arena, command), **variables = to_array(arena, environment);
	char **own = environ;

	if (!arena_check(arena, err))
		return;
	environ = variables;
	execvp(argv[0], argv);
	environ = own;
	error_set_errno(err, "cannot run %s", argv[0]);
}

bool process_prepare(struct error *err)
{
	for (int fd = 0; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDWR) != fd)
			return fail_errno(err, "cannot open /dev/null");
	if (signal(SIGXFSZ, SIG_IGN) == SIG_ERR || signal(SIGCHLD, SIG_DFL) == SIG_ERR)
		return fail_errno(err, "cannot set up signals");
	return true;
}

void process_lift_limits(void)
{
	static const unsigned kinds[] = { RLIMIT_AS, RLIMIT_DATA, RLIMIT_FSIZE, RLIMIT_CPU };

	for (size_t i = 0; i < COUNT_OF(kinds); i++) {
		struct rlimit limit;

		if (getrlimit(kinds[i], &limit) == 0) {
			limit.rlim_cur = limit.rlim_max;
			BEST_EFFORT(setrlimit(kinds[i], &limit));
		}
	}
}

void process_keep_descriptors_free(int newest)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit) == 0 && (rlim_t)newest + 32 > limit.rlim_cur) {
		limit.rlim_cur = MIN(2 * limit.rlim_cur, limit.rlim_max);
		BEST_EFFORT(setrlimit(RLIMIT_NOFILE, &limit));
	}
}

bool process_ignore_user_signals(void)
{
	return signal(SIGUSR1, SIG_IGN) != SIG_ERR && signal(SIGUSR2, SIG_IGN) != SIG_ERR;
}

void process_reset_signals(void)
{
	sigset_t none;

	for (int number = 1; number < NSIG; number++)
		BEST_EFFORT(signal(number, SIG_DFL)); /* some cannot be set, and need not be */
	sigemptyset(&none);
	BEST_EFFORT(sigprocmask(SIG_SETMASK, &none, NULL));
}

struct text_list process_words(struct arena *arena, char *const *words)
{
	struct text_list list = { 0 };

	for (; *words; words++)
		list_add(arena, &list, *words);
	return list;
}

const struct passwd *process_account(struct arena *arena)
{
	static struct passwd kept;
	static char texts[1024];

	if (kept.pw_name && kept.pw_uid == getuid())
		return &kept;
	errno = 0;
	const struct passwd *account = getpwuid(getuid());
	arena->exhausted |= !account && errno == ENOMEM;
	if (!account)
		return NULL;
	size_t name = strlen(account->pw_name) + 1, home = strlen(account->pw_dir) + 1,
	       shell = strlen(account->pw_shell) + 1;
	if (name + home + shell > sizeof texts)
		return account;
	kept = (struct passwd){ .pw_uid = account->pw_uid,
				.pw_gid = account->pw_gid,
				.pw_name = memcpy(texts, account->pw_name, name),
				.pw_dir = memcpy(texts + name, account->pw_dir, home),
				.pw_shell = memcpy(texts + name + home, account->pw_shell, shell) };
	return &kept;
}

const char *process_user(struct arena *arena)
{
	const struct passwd *account = process_account(arena);

	return account ? arena_printf(arena, "%s", account->pw_name) :
			 format_integer(arena, getuid());
}

const char *process_host(struct arena *arena)
{
	char name[HOST_NAME_MAX + 1] = "";

	if (gethostname(name, sizeof name - 1) != 0 || !*name)
		return "localhost";
	return arena_printf(arena, "%s", name);
}

bool process_folder(struct arena *arena, const char **path, struct error *err)
{
	const char *logical = getenv("PWD");
	struct stat named, actual;
	char physical[PATH_MAX];

	if (logical && *logical == '/' && stat(logical, &named) == 0 && stat(".", &actual) == 0 &&
	    named.st_dev == actual.st_dev && named.st_ino == actual.st_ino) {
		*path = logical;
		return true;
	}
	if (!getcwd(physical, sizeof physical))
		return fail_errno(err, "cannot tell the current folder; change to one that exists");
	*path = arena_printf(arena, "%s", physical);
	return true;
}

bool random_hex(struct arena *arena, size_t digits, const char **text, struct error *err)
{
	unsigned char noise[64];
	struct buf hex = { .arena = arena };

	if (getrandom(noise, sizeof noise, 0) != (ssize_t)sizeof noise)
		return fail_errno(err, "cannot get random numbers");
	for (size_t i = 0; i < MIN(digits, sizeof noise); i++)
		buf_char(&hex, "0123456789abcdef"[noise[i] % 16]);
	*text = buf_text(&hex);
	return arena_check(arena, err);
}

/* clang-format off */
#define NAMED(name) [SIG##name] = #name
static const char *const signal_names[] = {
	[0] = "NULL", NAMED(HUP), NAMED(INT), NAMED(QUIT), NAMED(ILL), NAMED(TRAP), NAMED(ABRT),
	NAMED(BUS), NAMED(FPE), NAMED(KILL), NAMED(USR1), NAMED(SEGV), NAMED(USR2), NAMED(PIPE),
	NAMED(ALRM), NAMED(TERM), NAMED(CHLD), NAMED(CONT), NAMED(STOP), NAMED(TSTP), NAMED(TTIN),
	NAMED(TTOU), NAMED(URG), NAMED(XCPU), NAMED(XFSZ), NAMED(VTALRM), NAMED(PROF), NAMED(WINCH),
	NAMED(IO), NAMED(PWR), NAMED(SYS),
};
/* clang-format on */

bool parse_signal(const char *text, int64_t *number, struct error *err)
{
	const char *name = strncasecmp(text, "SIG", 3) == 0 ? text + 3 : text;

	if (char_in(*text, DIGITS))
		return parse_integer("signal", text, 0, NSIG - 1, number, err);
	for (*number = 0; *number < (int64_t)COUNT_OF(signal_names); ++*number)
		if (signal_names[*number] && strcasecmp(name, signal_names[*number]) == 0)
			return true;
	return fail(err, ERROR_VALUE, "\"%.80s\" is not a signal; kill -l lists them", text);
}

const char *signal_name(struct arena *arena, int64_t number)
{
	if (number >= 0 && number < (int64_t)COUNT_OF(signal_names) && signal_names[number])
		return arena_printf(arena, "SIG%s", signal_names[number]);
	return arena_printf(arena, "signal %" PRId64, number);
}
