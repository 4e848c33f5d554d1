#include "libcore/node/workspace.h"

#include "libcore/base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define FAILURE_LIMIT 2000

static const char *inside(struct arena *arena, const struct workspace *workspace, const char *name)
{
	return arena_printf(arena, "%s/%s", workspace->path, name);
}

const char *workspace_job_file(struct arena *arena, const struct workspace *workspace,
			       const char *name)
{
	return arena_printf(arena, "%s/job/%s", workspace->path, name);
}

const char *workspace_note_path(struct arena *arena, const struct workspace *workspace)
{
	return inside(arena, workspace, "note");
}

const char *workspace_note(struct arena *arena, const struct workspace *workspace)
{
	char text[NOTE_LIMIT];
	ssize_t size = pread(workspace->note, text, sizeof text, 0);

	return arena_text(arena, text, size > 0 ? strnlen(text, (size_t)size) : 0);
}

static bool make_folder(const char *path, struct error *err)
{
	return mkdir(path, 0700) == 0 ||
	       fail_errno(err, "cannot make its temporary folder %s", path);
}

static bool fill(struct arena *arena, struct workspace *workspace, const struct launch *launch,
		 struct error *err)
{
	const char *script = workspace_job_file(arena, workspace, "script");

	workspace->made = arena_check(arena, err) && make_folder(workspace->path, err);
	if (!workspace->made)
		return false;
	/* systemd-tmpfiles leaves a locked folder alone, however long the job takes. */
	workspace->lock = open(workspace->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (workspace->lock < 0)
		return fail_errno(err, "cannot open its temporary folder %s", workspace->path);
	BEST_EFFORT(flock(workspace->lock, LOCK_SH | LOCK_NB));
	if (!make_folder(inside(arena, workspace, launch->scratch_name), err) ||
	    !make_folder(inside(arena, workspace, "job"), err))
		return false;
	workspace->note = open(workspace_note_path(arena, workspace),
			       O_RDONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	if (workspace->note < 0)
		return fail_errno(err, "cannot write in its temporary folder %s", workspace->path);
	/* Two variables may name the same file. */
	list_each (file, &launch->files)
		if (!file_create(workspace_job_file(arena, workspace, file->name), file->contents,
				 0600, err) &&
		    errno != EEXIST)
			return false;
	return launch->role != ROLE_SCRIPT || launch->program.n ||
	       file_create(script, launch->script, 0700, err);
}

bool workspace_make(struct arena *arena, struct workspace *workspace, const struct launch *launch,
		    struct error *err)
{
	bool ok = account_visit(workspace->owner, err) && fill(arena, workspace, launch, err);
	int cause = errno;

	if (!account_return(workspace->owner, err))
		return false;
	errno = cause;
	return ok;
}

/* By descriptor, so that a want of memory cannot make a failure pass for a run. */
static const char *read_failure(struct arena *arena, int folder)
{
	int fd = openat(folder, "failure", O_RDONLY | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
	char cause[FAILURE_LIMIT];
	ssize_t size = fd < 0 ? 0 : read(fd, cause, sizeof cause);

	fd_close(&fd);
	if (size > 0)
		return arena_text(arena, cause, (size_t)size);
	return faccessat(folder, "entry", F_OK, AT_EACCESS) != 0 ?
		       NULL :
		       "the login shell ended before the script began; look for exit or exec in "
		       "your profile, which is read unless tickq.conf has login_shell = false";
}

const char *workspace_failure(struct arena *arena, const struct workspace *workspace)
{
	struct error ignored;
	const char *found = account_visit(workspace->owner, &ignored) ?
				    read_failure(arena, workspace->lock) :
				    NULL;

	BEST_EFFORT(account_return(workspace->owner, &ignored));
	return found;
}

/* Whatever is left once ours are gone is the job's. This needs no memory, or it might be lost. */
static bool has_files_of_job(int workspace, const struct launch *launch)
{
	int folder = openat(workspace, "job", O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);

	list_each (file, &launch->files)
		BEST_EFFORT(unlinkat(folder, file->name, 0));
	BEST_EFFORT(unlinkat(folder, "script", 0));
	fd_close(&folder);
	return unlinkat(workspace, "job", AT_REMOVEDIR) != 0 && errno == ENOTEMPTY;
}

const char *workspace_rescue(struct arena *arena, const struct workspace *workspace,
			     const struct launch *launch)
{
	char kept[PATH_MAX];
	struct error ignored;

	if (!workspace->made ||
	    snprintf(kept, sizeof kept, "%s-kept", workspace->path) >= (int)sizeof kept)
		return NULL;
	bool moved = account_visit(workspace->owner, &ignored) &&
		     has_files_of_job(workspace->lock, launch) &&
		     renameat(workspace->lock, "job", AT_FDCWD, kept) == 0;
	BEST_EFFORT(account_return(workspace->owner, &ignored));
	return moved ? arena_printf(arena, "%s", kept) : NULL;
}

bool workspace_remove(const char *path, const struct account *owner, struct error *err)
{
	bool ok = account_visit(owner, err) && tree_remove(path, err);

	return account_return(owner, err) && ok;
}
