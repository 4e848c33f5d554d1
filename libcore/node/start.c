#include "libcore/node/start.h"

#include "libcore/base/clock.h"
#include "libcore/base/file.h"
#include "libcore/base/process.h"
#include "libcore/base/product.h"
#include "libcore/base/text.h"
#include "libcore/base/units.h"
#include "libcore/node/cgroup.h"
#include "libcore/node/hardware.h"

#include <fcntl.h>
#include <pwd.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define FALLBACK_SHELL "/bin/sh"
#define APPEND_PATIENCE_MS 5000

/* The last step. It waits in the workspace while the profile is read. */
struct entry {
	struct text_list command, variables;
	const char *folder, *path;
	int64_t umask;
};

SCHEMA(entry, VALUES(1, entry, command), VALUES(2, entry, variables), VALUE(3, entry, folder),
       VALUE(4, entry, path), VALUE(5, entry, umask));

const char *start_home(struct arena *arena, const struct launch *launch)
{
	const char *submitted = variable_get(&launch->defaults, "HOME");

	if (submitted && *submitted == '/' && is_folder(submitted))
		return submitted;
	const struct passwd *account = process_account(arena);
	return account && is_folder(account->pw_dir) ? arena_printf(arena, "%s", account->pw_dir) :
						       "/";
}

static const char *own_shell(struct arena *arena)
{
	const struct passwd *account = process_account(arena);

	if (!account || !path_is_shell(account->pw_shell) || access(account->pw_shell, X_OK) != 0)
		return FALLBACK_SHELL;
	return arena_printf(arena, "%s", account->pw_shell);
}

static const char *start_folder(struct arena *arena, const struct launch *launch)
{
	const char *home = start_home(arena, launch);

	return *launch->start_folder ? path_within(arena, home, launch->start_folder) : home;
}

static const char *from_start(struct arena *arena, const struct launch *launch, const char *path)
{
	return path_within(arena, start_folder(arena, launch), path);
}

static bool redirect(int target, const char *path, int flags, const char *role, struct error *err)
{
	int fd = open(path, flags | O_NOCTTY | O_CLOEXEC, 0666);
	bool ok = (fd >= 0 && dup2(fd, target) == target) ||
		  fail_errno(err, "cannot open its %s file %s", role, path);

	fd_close(&fd);
	return ok;
}

/* Appending lets both streams, and several tasks, share a file without overwriting each other. */
static bool open_streams(struct arena *arena, const struct launch *launch, struct error *err)
{
	const int writing = O_WRONLY | O_CREAT | O_APPEND;

	if ((*launch->error &&
	     !redirect(STDERR_FILENO, from_start(arena, launch, launch->error),
		       writing | (launch->truncate_error ? O_TRUNC : 0), "error", err)) ||
	    !redirect(STDOUT_FILENO, from_start(arena, launch, launch->output),
		      writing | (launch->truncate_output ? O_TRUNC : 0), "output", err))
		return false;
	return *launch->error || dup2(STDOUT_FILENO, STDERR_FILENO) >= 0 ||
	       fail_errno(err, "cannot join its streams");
}

static void append_as_owner(struct arena *arena, const struct start_plan *plan, const char *line)
{
	const struct launch *launch = plan->launch;
	struct error ignored;

	if (!process_close_others(&ignored) || close(STDIN_FILENO) != 0 ||
	    !account_become(plan->workspace->owner, &ignored))
		return;
	int fd = open(from_start(arena, launch, text_or(launch->error, launch->output)),
		      O_WRONLY | O_APPEND | O_NONBLOCK | O_NOCTTY);
	if (fd >= 0)
		BEST_EFFORT(fd_write_all(fd, line, strlen(line)));
	fd_close(&fd);
}

/* In a child, which a dead mount can hold up without holding up the result. */
void start_append_error(struct arena *arena, const struct start_plan *plan, const char *line)
{
	int64_t deadline = clock_boot_ms() + APPEND_PATIENCE_MS;
	pid_t child = fork();

	if (child == 0) {
		append_as_owner(arena, plan, line);
		_exit(0);
	}
	while (child > 0 && waitpid(child, NULL, WNOHANG) == 0) {
		if (clock_boot_ms() > deadline) {
			BEST_EFFORT(kill(child, SIGKILL));
			return;
		}
		clock_nap_us(1000);
	}
}

struct int_list start_cpus(struct arena *arena, const struct launch *launch)
{
	struct int_list present = hardware_cpus(arena), own = { 0 }, all = { 0 };

	if (launch->node_cores > (int64_t)present.n)
		return all;
	list_each (core, &launch->cores) {
		if (*core < 0 || *core >= (int64_t)present.n)
			return all;
		list_add(arena, &own, present.at[*core]);
	}
	return own;
}

static const char *visible_gpus(struct arena *arena, const struct launch *launch)
{
	struct text_list detected = launch->gpus_configured || !launch->gpus.n ?
					    (struct text_list){ 0 } :
					    hardware_gpus(arena);
	struct buf names = { .arena = arena };

	list_each (gpu, &launch->gpus)
		buf_join(&names, ",",
			 *gpu >= 0 && *gpu < (int64_t)detected.n ? detected.at[*gpu] :
								   format_integer(arena, *gpu));
	return buf_text(&names);
}

/* The #! line is read here, as the kernel would, so that the script needs no right to execute. */
static void add_interpreter(struct arena *arena, const struct launch *launch,
			    struct text_list *command)
{
	const char *line = text_after(launch->script.data, "#!");

	if (line)
		line += strspn(line, BLANKS);
	if (*launch->shell || !line || !*line || *line == '\n') {
		list_add(arena, command, *launch->shell ? launch->shell : own_shell(arena));
		return;
	}
	size_t length = strcspn(line, BLANKS "\n");
	list_add(arena, command, arena_text(arena, line, length));
	line += length + strspn(line + length, BLANKS);
	for (length = strcspn(line, "\n"); length && char_in(line[length - 1], BLANKS);)
		length--;
	if (length)
		list_add(arena, command, arena_text(arena, line, length));
}

/* The profile's PATH comes first; folders that only the submitter had follow it. */
static const char *merge_paths(struct arena *arena, const char *first, const char *second)
{
	struct text_list folders = text_split(arena, first, ':'),
			 more = text_split(arena, second, ':');

	list_each (folder, &more)
		if (**folder == '/' && !text_listed(&folders, *folder))
			list_add(arena, &folders, *folder);
	return text_join(arena, &folders, ":");
}

/* A site that is moving in still has its old system's qsub, which the profile may put first. */
static const char *with_our_commands(struct arena *arena, const char *path, const char *submitted)
{
	const char *found = program_find(arena, path, "qsub"),
		   *used = program_find(arena, submitted, "qsub");
	const char *ours = path_resolve(arena, "/", product_command(arena, "qsub"));

	return found && used && !text_is(found, used) &&
			       text_is(path_resolve(arena, "/", used), ours) ?
		       arena_printf(arena, "%s:%s", path_folder(arena, used), path) :
		       path;
}

static struct text_list overlay(struct arena *arena, const struct text_list *base,
				const struct entry *entry)
{
	struct text_list environment = { 0 };

	list_each (variable, &entry->variables)
		list_add(arena, &environment, *variable);
	list_each (variable, base)
		if (!variable_get(&environment, *variable))
			list_add(arena, &environment, *variable);
	if (!variable_get(&entry->variables, "PATH"))
		variable_set(
			arena, &environment, "PATH",
			with_our_commands(
				arena,
				merge_paths(arena, text_or(variable_get(base, "PATH"), BASIC_PATH),
					    entry->path),
				entry->path));
	return environment;
}

static void enter(struct arena *arena, const struct entry *entry, const struct text_list *base,
		  struct error *err)
{
	struct text_list environment = overlay(arena, base, entry);

	if (!arena_check(arena, err))
		return;
	process_reset_signals();
	umask((mode_t)entry->umask);
	if (chdir(entry->folder) != 0)
		error_set_errno(err, "cannot enter the folder %s", entry->folder);
	else
		process_exec(arena, &entry->command, &environment, err);
}

static void enter_through_profile(struct arena *arena, const struct start_plan *plan,
				  const struct entry *entry, struct text_list base,
				  struct error *err)
{
	const char *shell =
		path_is_shell(plan->launch->shell) ? plan->launch->shell : own_shell(arena);
	struct entry login = *entry;

	login.command = (struct text_list){ 0 };
	list_add(arena, &login.command, shell);
	/* The C shells take -l only by itself, and read their rc files without it. */
	if (!strstr(path_base(shell), "csh"))
		list_add(arena, &login.command, "-l");
	text_add(arena, &login.command, "-c", "exec \"$TICKQ_START\"", NULL);
	variable_set(arena, &base, "TICKQ_START", product_helper(arena, "tickq-start"));
	variable_set(arena, &base, "TICKQ_WORKSPACE", plan->workspace->path);
	if (record_save(arena, arena_printf(arena, "%s/entry", plan->workspace->path),
			&entry_schema, entry, VOLATILE, err))
		enter(arena, &login, &base, err);
}

/* From here on this process is the owner's, and may touch what the owner named. */
static bool join_job(struct arena *arena, const struct start_plan *plan, struct error *err)
{
	if (setsid() < 0)
		return fail_errno(err, "cannot start a session");
	return cgroup_join(arena, plan->cgroup, err) &&
	       (!plan->cpus.n || hardware_pin(arena, &plan->cpus, err)) &&
	       account_become(plan->workspace->owner, err);
}

/* `base` gets the variables that the profile may change. */
static struct entry describe_entry(struct arena *arena, const struct start_plan *plan,
				   struct text_list *base)
{
	const struct launch *launch = plan->launch;
	struct entry entry = {
		.variables = launch->variables,
		.folder = start_folder(arena, launch),
		.path = text_or(variable_get(&launch->defaults, "PATH"), BASIC_PATH),
		.umask = launch->umask,
	};

	*base = launch->defaults;
	variable_set(arena, base, "HOME", start_home(arena, launch));
	variable_set(arena, base, "USER", process_user(arena));
	variable_set(arena, base, "LOGNAME", process_user(arena));
	variable_set(arena, base, "SHELL", own_shell(arena));
	list_each (name, &launch->shell_variables)
		variable_set(arena, base, *name, product_command(arena, "pbs_tmrsh"));
	variable_set(arena, &entry.variables, "PWD", entry.folder);
	if (*launch->folder_variable)
		variable_set(arena, &entry.variables, launch->folder_variable, entry.folder);
	variable_set(arena, &entry.variables, "TMPDIR",
		     arena_printf(arena, "%s/%s", plan->workspace->path, launch->scratch_name));
	if (*launch->scratch_variable)
		variable_set(arena, &entry.variables, launch->scratch_variable,
			     text_or(variable_get(&entry.variables, "TMPDIR"), ""));
	if (*launch->script_variable && launch->role == ROLE_SCRIPT && !launch->program.n)
		variable_set(arena, &entry.variables, launch->script_variable,
			     workspace_job_file(arena, plan->workspace, "script"));
	variable_set(arena, &entry.variables, "CUDA_VISIBLE_DEVICES", visible_gpus(arena, launch));
	variable_set(arena, &entry.variables, NOTE_VARIABLE,
		     workspace_note_path(arena, plan->workspace));
	variable_put(arena, &entry.variables, launch->cookie);
	list_each (file, &launch->files)
		variable_set(arena, &entry.variables, file->variable,
			     workspace_job_file(arena, plan->workspace, file->name));
	return entry;
}

void start_script(struct arena *arena, const struct start_plan *plan, struct error *err)
{
	const struct launch *launch = plan->launch;
	struct text_list base;

	if (!redirect(STDIN_FILENO, "/dev/null", O_RDONLY, "input", err) ||
	    !join_job(arena, plan, err))
		return;
	struct entry entry = describe_entry(arena, plan, &base);
	entry.command = launch->program;
	if (!launch->program.n) {
		add_interpreter(arena, launch, &entry.command);
		list_add(arena, &entry.command,
			 workspace_job_file(arena, plan->workspace, "script"));
		text_add_all(arena, &entry.command, &launch->script_arguments);
	}
	umask((mode_t)launch->umask);
	if (!arena_check(arena, err) || !open_streams(arena, launch, err) ||
	    (*launch->input && !redirect(STDIN_FILENO, from_start(arena, launch, launch->input),
					 O_RDONLY, "input", err)))
		return;
	umask(077);
	if (launch->read_profile)
		enter_through_profile(arena, plan, &entry, base, err);
	else
		enter(arena, &entry, &base, err);
}

void start_visit(struct arena *arena, const struct start_plan *plan, int visitor, struct error *err)
{
	struct text_list base, local = plan->launch->node_variables;

	if (dup2(visitor, STDIN_FILENO) < 0) {
		error_set_errno(err, "cannot admit a visitor");
		return;
	}
	if (!join_job(arena, plan, err))
		return;
	struct entry entry = describe_entry(arena, plan, &base);
	text_add(arena, &local, "TMPDIR", "CUDA_VISIBLE_DEVICES", "HOSTNAME", NOTE_VARIABLE, NULL);
	text_add_all(arena, &local, &plan->launch->shell_variables);
	list_each (file, &plan->launch->files)
		list_add(arena, &local, file->variable);
	variable_set(arena, &entry.variables, NODE_VARIABLES, text_join(arena, &local, " "));
	text_add(arena, &entry.command, product_helper(arena, "tickq-attach"), "--serve", NULL);
	enter(arena, &entry, &base, err);
}

/* It needs no memory, as the want of that may be the cause. */
static void leave_failure(int workspace, const struct error *err)
{
	umask(077);
	int fd = openat(workspace, "failure", O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
	if (fd >= 0)
		BEST_EFFORT(fd_write_all(fd, err->text, strlen(err->text)));
	fd_close(&fd);
}

void start_after_profile(struct arena *arena, struct error *err)
{
	const char *folder = getenv("TICKQ_WORKSPACE");
	struct entry entry;

	if (!folder || !*folder) {
		error_set(err, ERROR_USAGE,
			  "this program is a step in the start of a job, and is not run by hand");
		return;
	}
	const char *path = arena_printf(arena, "%s/entry", folder);
	int workspace = open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
	if (arena_check(arena, err) && record_load(arena, path, &entry_schema, &entry, err)) {
		if (unlink(path) != 0 || unsetenv("TICKQ_WORKSPACE") != 0 ||
		    unsetenv("TICKQ_START") != 0) {
			error_set_errno(err, "cannot clear %s", path);
		} else {
			struct text_list profile = process_words(arena, environ);

			enter(arena, &entry, &profile, err);
		}
	}
	leave_failure(workspace, err);
	fd_close(&workspace);
}
