#include "libcore/node/start.h"

#include "libcore/base/file.h"
#include "libcore/base/process.h"
#include "libcore/base/product.h"
#include "libcore/base/text.h"
#include "libcore/base/units.h"
#include "libcore/node/claim.h"
#include "libcore/node/hardware.h"

#include <errno.h>
#include <fcntl.h>
#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

#define BASIC_PATH "/usr/local/bin:/usr/bin:/bin"
#define FALLBACK_SHELL "/bin/sh"

/* The last step. It waits in the claim while the profile is read. */
struct entry {
	struct text_list command, variables;
	const char *folder, *path;
	int64_t umask;
};

SCHEMA(entry, VALUES(1, entry, command), VALUES(2, entry, variables), VALUE(3, entry, folder),
       VALUE(4, entry, path), VALUE(5, entry, umask));

static const char *home_folder(struct arena *arena, const struct launch *launch)
{
	const char *submitted = variable_get(&launch->defaults, "HOME");

	if (submitted && *submitted == '/' && is_folder(submitted))
		return submitted;
	const struct passwd *account = getpwuid(getuid());
	return account && is_folder(account->pw_dir) ? arena_printf(arena, "%s", account->pw_dir) :
						       "/";
}

static const char *own_shell(struct arena *arena)
{
	const struct passwd *account = getpwuid(getuid());

	if (!account || !path_is_shell(account->pw_shell) || access(account->pw_shell, X_OK) != 0)
		return FALLBACK_SHELL;
	return arena_printf(arena, "%s", account->pw_shell);
}

static const char *in_home(struct arena *arena, const struct launch *launch, const char *path)
{
	return *path == '/' ? path : arena_printf(arena, "%s/%s", home_folder(arena, launch), path);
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

	if (!redirect(STDIN_FILENO, "/dev/null", O_RDONLY, "input", err) ||
	    (*launch->error &&
	     !redirect(STDERR_FILENO, in_home(arena, launch, launch->error),
		       writing | (launch->truncate_error ? O_TRUNC : 0), "error", err)) ||
	    !redirect(STDOUT_FILENO, in_home(arena, launch, launch->output),
		      writing | (launch->truncate_output ? O_TRUNC : 0), "output", err))
		return false;
	return *launch->error || dup2(STDOUT_FILENO, STDERR_FILENO) >= 0 ||
	       fail_errno(err, "cannot join its streams");
}

void start_append_error(struct arena *arena, const struct launch *launch, const char *line)
{
	const char *path = in_home(arena, launch, text_or(launch->error, launch->output));
	int fd = open(path, O_WRONLY | O_APPEND | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);

	if (fd >= 0)
		BEST_EFFORT(fd_write_all(fd, line, strlen(line)));
	fd_close(&fd);
}

/* A node configured with more cores than it has shares them all, rather than some. */
static bool pin(struct arena *arena, const struct launch *launch, struct error *err)
{
	struct int_list present = hardware_cpus(arena), own = { 0 };

	if (launch->node_cores > (int64_t)present.n)
		return true;
	list_each (core, &launch->cores) {
		if (*core < 0 || *core >= (int64_t)present.n)
			return true;
		list_add(arena, &own, present.at[*core]);
	}
	return hardware_pin(arena, &own, err);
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

/* In a folder of their own, as scripts often change to the folder that they are in. */
static bool write_files(struct arena *arena, const char *claim, const struct launch *launch,
			struct entry *entry, struct error *err)
{
	const char *folder = claim_file(arena, claim, "job"),
		   *script = claim_file(arena, folder, "script");

	if (mkdir(folder, 0700) != 0)
		return fail_errno(err, "cannot make %s", folder);
	list_each (file, &launch->files) {
		const char *path = claim_file(arena, folder, file->name);

		if (!file_replace(arena, path, file->contents, VOLATILE, err))
			return false;
		variable_set(arena, &entry->variables, file->variable, path);
	}
	if (launch->program.n)
		return true;
	add_interpreter(arena, launch, &entry->command);
	list_add(arena, &entry->command, script);
	return file_replace(arena, script, launch->script, VOLATILE, err) &&
	       (chmod(script, 0700) == 0 || fail_errno(err, "cannot make %s executable", script));
}

const char *start_rescue_files(struct arena *arena, const char *claim, const struct launch *launch)
{
	const char *folder = claim_file(arena, claim, "job");
	const char *kept = arena_printf(arena, "%s/written-by-%s", path_folder(arena, claim),
					path_base(claim));

	list_each (file, &launch->files)
		BEST_EFFORT(unlink(claim_file(arena, folder, file->name)));
	BEST_EFFORT(unlink(claim_file(arena, folder, "script")));
	return !arena->exhausted && rmdir(folder) != 0 && errno == ENOTEMPTY &&
			       rename(folder, kept) == 0 ?
		       kept :
		       NULL;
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
		variable_set(arena, &environment, "PATH",
			     merge_paths(arena, text_or(variable_get(base, "PATH"), BASIC_PATH),
					 entry->path));
	return environment;
}

static void enter(struct arena *arena, const struct entry *entry, const struct text_list *base,
		  struct error *err)
{
	struct text_list environment = overlay(arena, base, entry);

	process_reset_signals();
	umask((mode_t)entry->umask);
	if (chdir(entry->folder) != 0)
		error_set_errno(err, "cannot enter the home folder %s", entry->folder);
	else
		process_exec(arena, &entry->command, &environment, err);
}

static void enter_through_profile(struct arena *arena, const char *claim, const char *shell,
				  const struct entry *entry, struct text_list base,
				  struct error *err)
{
	struct entry login = *entry;

	if (!record_save(arena, claim_file(arena, claim, "entry"), &entry_schema, entry, VOLATILE,
			 err))
		return;
	login.command = (struct text_list){ 0 };
	list_add(arena, &login.command, shell);
	/* The C shells take -l only by itself, and read their rc files without it. */
	if (!strstr(path_base(shell), "csh"))
		list_add(arena, &login.command, "-l");
	list_add(arena, &login.command, "-c");
	list_add(arena, &login.command, "exec \"$TICKQ_START\"");
	variable_set(arena, &base, "TICKQ_START", product_helper(arena, "tickq-start"));
	variable_set(arena, &base, "TICKQ_CLAIM", claim);
	enter(arena, &login, &base, err);
}

static void record_failure(struct arena *arena, const char *claim, const struct error *err)
{
	struct error ignored;

	BEST_EFFORT(file_replace(arena, claim_file(arena, claim, "failure"),
				 (struct bytes){ err->text, strlen(err->text) }, VOLATILE,
				 &ignored));
}

static void become_job(struct arena *arena, const char *claim, const struct launch *launch,
		       const char *temporary_folder, struct error *err)
{
	struct text_list base = launch->defaults;
	struct entry entry = {
		.command = launch->program,
		.variables = launch->variables,
		.folder = home_folder(arena, launch),
		.path = text_or(variable_get(&base, "PATH"), BASIC_PATH),
		.umask = launch->umask,
	};

	variable_set(arena, &base, "HOME", entry.folder);
	variable_set(arena, &base, "USER", process_user(arena));
	variable_set(arena, &base, "LOGNAME", process_user(arena));
	variable_set(arena, &base, "SHELL", own_shell(arena));
	variable_set(arena, &entry.variables, "PWD", entry.folder);
	if (*launch->folder_variable)
		variable_set(arena, &entry.variables, launch->folder_variable, entry.folder);
	variable_set(arena, &entry.variables, "TMPDIR", temporary_folder);
	variable_set(arena, &entry.variables, "CUDA_VISIBLE_DEVICES", visible_gpus(arena, launch));
	variable_put(arena, &entry.variables, launch->cookie);
	if (setsid() < 0) {
		error_set_errno(err, "cannot start a session");
		return;
	}
	if (!write_files(arena, claim, launch, &entry, err))
		return;
	umask((mode_t)launch->umask);
	if (!open_streams(arena, launch, err) || !pin(arena, launch, err))
		return;
	if (launch->read_profile)
		enter_through_profile(arena, claim,
				      path_is_shell(launch->shell) ? launch->shell :
								     own_shell(arena),
				      &entry, base, err);
	else
		enter(arena, &entry, &base, err);
}

void start_job(struct arena *arena, const char *claim, const struct launch *launch,
	       const char *temporary_folder)
{
	struct error err;

	become_job(arena, claim, launch, temporary_folder, &err);
	umask(077);
	record_failure(arena, claim, &err);
}

void start_after_profile(struct arena *arena, struct error *err)
{
	const char *claim = arena_printf(arena, "%s", text_or(getenv("TICKQ_CLAIM"), ""));
	const char *path = claim_file(arena, claim, "entry");
	struct entry entry;

	if (!*claim) {
		error_set(err, ERROR_USAGE,
			  "this program is a step in the start of a job, and is not run by hand");
		return;
	}
	if (record_load(arena, path, &entry_schema, &entry, err)) {
		if (unlink(path) != 0 || unsetenv("TICKQ_CLAIM") != 0 ||
		    unsetenv("TICKQ_START") != 0) {
			error_set_errno(err, "cannot clear %s", path);
		} else {
			struct text_list profile = process_words(arena, environ);

			enter(arena, &entry, &profile, err);
		}
	}
	umask(077);
	record_failure(arena, claim, err);
}

const char *start_failure(struct arena *arena, const char *claim)
{
	const char *cause = file_peek(arena, claim_file(arena, claim, "failure"));

	if (*cause)
		return cause;
	if (access(claim_file(arena, claim, "entry"), F_OK) == 0)
		return "the login shell ended before the script began; look for exit or exec in "
		       "your profile, or set login_shell = false in tickq.conf";
	return NULL;
}
