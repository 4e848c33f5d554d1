#include "libcore/node/porter.h"

#include "libcore/base/clock.h"
#include "libcore/base/errand.h"
#include "libcore/base/file.h"
#include "libcore/base/text.h"
#include "libcore/node/cargo.h"
#include "libcore/node/start.h"

#include <errno.h>
#include <glob.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#define SAID_LIMIT 400

struct porter {
	struct arena *arena;
	const struct launch *launch;
	const char *home, *base;
	const char *manifest; /* the file that lists what was brought in */
	struct cargo cargo;
};

/* A transfer out, with its wildcards expanded. */
struct load {
	const struct transfer *transfer;
	struct text_list sources;
	bool into_folder;
};
struct load_list LIST_OF(struct load);

/* Either may be the other's first label. */
static bool is_same_host(const char *a, const char *b)
{
	size_t length = MIN(strlen(a), strlen(b));

	return strncasecmp(a, b, length) == 0 &&
	       (a[length] == b[length] ||
		((a[length] == '.' || b[length] == '.') && !memchr(a, '.', length)));
}

/* A folder of the same name on a disk of this node's own would be the wrong one. */
static bool is_visible(const struct porter *porter, const struct transfer *transfer)
{
	const char *path = path_within(porter->arena, porter->home, transfer->there);

	if (text_is(transfer->host, LOCAL_NODE) ||
	    is_same_host(transfer->host, process_host(porter->arena)))
		return true;
	list_each (host, &porter->launch->staging.sharing_hosts)
		if (is_same_host(*host, transfer->host))
			return network_file_system(path) ||
			       network_file_system(path_folder(porter->arena, path));
	return false;
}

static const char *without_slashes(struct arena *arena, const char *path)
{
	size_t length = strlen(path);

	while (length > 1 && path[length - 1] == '/')
		length--;
	return arena_text(arena, path, length);
}

/* A name that exists stands for itself. */
static bool match(struct arena *arena, const char *folder, const char *pattern,
		  struct text_list *paths, struct error *err)
{
	const char *path = without_slashes(arena, path_within(arena, folder, pattern));
	glob_t found;

	if (access(path, F_OK) == 0) {
		list_add(arena, paths, path);
		return true;
	}
	if (!strpbrk(pattern, "*?[") || chdir(folder) != 0)
		return fail_errno(err, "cannot read %s", path);
	if (glob(without_slashes(arena, pattern), 0, NULL, &found) != 0)
		return fail(err, ERROR_SYSTEM, "nothing matches %s", path);
	for (size_t i = 0; i < found.gl_pathc; i++)
		if (!text_is(path_base(found.gl_pathv[i]), ".") &&
		    !text_is(path_base(found.gl_pathv[i]), ".."))
			list_add(arena, paths,
				 path_within(arena, folder,
					     arena_printf(arena, "%s", found.gl_pathv[i])));
	globfree(&found);
	return paths->n || fail(err, ERROR_SYSTEM, "nothing matches %s", path);
}

/* Such a folder is merged with its namesake, where cp would nest it anew at each run. */
static bool is_namesake(const char *source, const char *target)
{
	return is_folder(source) && text_is(path_base(source), path_base(target));
}

static bool copy_all(struct porter *porter, const struct text_list *sources, const char *target,
		     bool into_folder, struct error *err)
{
	if (into_folder &&
	    !cargo_make_folder(&porter->cargo, without_slashes(porter->arena, target), err))
		return false;
	list_each (source, sources) {
		bool inside = is_folder(target) && !is_namesake(*source, target);

		if (!cargo_copy(&porter->cargo, *source,
				inside ? path_within(porter->arena, target, path_base(*source)) :
					 target,
				err))
			return false;
	}
	return true;
}

/* All that it said, as its last line seldom has the cause. */
static const char *words_of(struct arena *arena, int output)
{
	char text[SAID_LIMIT];
	ssize_t size = pread(output, text, sizeof text, 0);
	struct text_list lines =
		text_split(arena, arena_text(arena, text, (size_t)MAX(size, 0)), '\n');
	struct buf said = { .arena = arena };

	list_each (line, &lines)
		if (strcspn(*line, "\r"))
			buf_join(&said, "; ", arena_text(arena, *line, strcspn(*line, "\r")));
	return buf_text(&said);
}

/* Neither kind of path can pass for an option: one is absolute, the other starts with a host. */
static bool run_scp(const struct porter *porter, const struct text_list *sources,
		    const char *target, struct error *err)
{
	const struct launch *launch = porter->launch;
	struct arena *arena = porter->arena;
	const char *path =
		arena_printf(arena, "%s:" BASIC_PATH,
			     text_or(variable_get(&launch->defaults, "PATH"), BASIC_PATH));
	const char *scp = program_find(arena, path, "scp");
	struct text_list command = { 0 }, environment = { 0 };
	struct errand errand;

	if (!scp)
		return fail(err, ERROR_SYSTEM, "there is no scp on %s", process_host(arena));
	text_add(arena, &command, scp, "-Bpr", "-oConnectTimeout=30", "-oServerAliveInterval=30",
		 NULL);
	text_add_all(arena, &command, &launch->staging.ssh_options);
	list_add(arena, &command, "--");
	text_add_all(arena, &command, sources);
	list_add(arena, &command, target);
	list_add(arena, &environment, launch->cookie);
	variable_set(arena, &environment, "PATH", path);
	variable_set(arena, &environment, "HOME", porter->home);
	if (!errand_start(arena, &errand, &command, &environment, text_bytes(""),
			  launch->staging.patience_s + 1, err))
		return false;
	int output = dup(errand.output);
	while (!errand_is_over(&errand) && cargo_may_go_on(err))
		clock_nap_us(10000);
	if (errand.pid)
		process_end(errand.pid);
	bool ok = !errand.pid &&
		  (!errand.status || fail(err, ERROR_SYSTEM, "scp with %s failed: %s",
					  *target == '/' ? *sources->at : target,
					  text_or(words_of(arena, output), errand.summary)));
	fd_close(&output);
	fd_close(&errand.output);
	return ok;
}

/* By way of a folder of its own, as the target may be the source under another name. */
static bool fetch(struct porter *porter, const struct transfer *transfer, const char *target,
		  bool into_folder, struct error *err)
{
	struct arena *arena = porter->arena;
	const char *remote = arena_printf(arena, "%s:%s", transfer->host, transfer->there);
	struct buf dock = { .arena = arena };
	struct text_list sources = { 0 };
	struct error ignored;

	buf_printf(&dock, "%s/.tickq-XXXXXX",
		   is_folder(target) ? target : path_folder(arena, target));
	if (!arena_check(arena, err) || !mkdtemp(dock.data))
		return fail_errno(err, "cannot write %s", target);
	porter->cargo.moves = true;
	bool ok = run_scp(porter, &(struct text_list){ &remote, 1, 1 }, dock.data, err) &&
		  cargo_list(arena, dock.data, &sources, err);
	list_each (name, &sources)
		*name = path_within(arena, dock.data, *name);
	ok = ok && copy_all(porter, &sources, target, into_folder || sources.n > 1, err);
	porter->cargo.moves = false;
	BEST_EFFORT(tree_remove(dock.data, &ignored));
	return ok;
}

static bool bring(struct porter *porter, const struct transfer *transfer, struct error *err)
{
	struct arena *arena = porter->arena;
	const char *target = path_within(arena, porter->base, transfer->here);
	bool into_folder = !*path_base(target) || strpbrk(transfer->there, "*?");
	struct text_list sources = { 0 };

	if (!cargo_make_folder(
		    &porter->cargo,
		    into_folder ? without_slashes(arena, target) : path_folder(arena, target), err))
		return false;
	if (!is_visible(porter, transfer))
		return fetch(porter, transfer, target, into_folder, err);
	return match(arena, porter->home, transfer->there, &sources, err) &&
	       copy_all(porter, &sources, target, into_folder || sources.n > 1, err);
}

static bool bring_all(struct porter *porter, struct error *err)
{
	const struct staging *staging = &porter->launch->staging;
	struct error ignored;
	bool ok = !*staging->sandbox || folder_make_private(porter->arena, porter->base, err);

	porter->cargo.spares = staging->resumes;
	list_each (transfer, &staging->in)
		ok = ok && bring(porter, transfer, err);
	BEST_EFFORT(record_save(porter->arena, porter->manifest, &cargo_schema, &porter->cargo,
				VOLATILE, &ignored));
	return ok;
}

static bool deliver(struct porter *porter, const struct load *load, struct error *err)
{
	struct arena *arena = porter->arena;
	const struct transfer *transfer = load->transfer;
	const char *there = transfer->there;

	if (is_visible(porter, transfer))
		return copy_all(porter, &load->sources, path_within(arena, porter->home, there),
				load->into_folder, err);
	if (load->sources.n == 1 && is_namesake(*load->sources.at, there))
		there = arena_printf(arena, "%.*s.", (int)(path_base(there) - there), there);
	else if (load->into_folder && *path_base(there))
		there = arena_printf(arena, "%s/", there);
	return run_scp(porter, &load->sources, arena_printf(arena, "%s:%s", transfer->host, there),
		       err);
}

static int by_base(const void *a, const void *b)
{
	return strcmp(path_base(*(const char *const *)a), path_base(*(const char *const *)b));
}

/* One file must not land on another, as both are to be removed. */
static bool keep_apart(struct arena *arena, const struct load_list *loads, struct load *load,
		       struct error *err)
{
	const char *there = without_slashes(arena, load->transfer->there);
	struct text_list all = { 0 };

	list_each (other, loads)
		if (is_same_host(other->transfer->host, load->transfer->host) &&
		    text_is(without_slashes(arena, other->transfer->there), there))
			text_add_all(arena, &all, &other->sources);
	list_sort(&all, by_base);
	load->into_folder =
		!*path_base(load->transfer->there) || strpbrk(load->transfer->here, "*?");
	for (size_t i = 1; i < all.n; i++) {
		if (text_is(all.at[i - 1], all.at[i]))
			continue;
		load->into_folder = true;
		if (by_base(&all.at[i - 1], &all.at[i]) == 0)
			return fail(err, ERROR_SYSTEM, "%s and %s would have the same name in %s",
				    all.at[i - 1], all.at[i], there);
	}
	return true;
}

static bool survey_load(struct porter *porter, struct load *load, struct stamp_list *stamps,
			struct error *err)
{
	bool is_local = is_visible(porter, load->transfer), is_coarse = false;
	struct stamp_list found = { 0 };

	if (!match(porter->arena, porter->base, load->transfer->here, &load->sources, err))
		return false;
	list_each (source, &load->sources)
		if (!cargo_survey(porter->arena, *source, &found, err))
			return false;
	list_each (stamp, &found) {
		/* scp follows a link, so nothing would show if that was its own destination. */
		if (is_local || !stamp->is_link)
			list_add(porter->arena, stamps, *stamp);
		is_coarse |= stamp->changed_ns % SECOND_NS == 0;
	}
	/* So that a change shows on a file system that counts whole seconds. */
	if (is_coarse && !is_local)
		clock_nap_us(1100 * SECOND_MS);
	return true;
}

/* Goes on after a failure, to save what it can. */
static bool take_all(struct porter *porter, struct stamp_list *taken, struct error *err)
{
	struct buf causes = { .arena = porter->arena };
	struct load_list loads = { 0 };

	list_each (transfer, &porter->launch->staging.out) {
		struct load load = { transfer };

		if (survey_load(porter, &load, taken, err))
			list_add(porter->arena, &loads, load);
		else
			buf_join(&causes, "; ", err->text);
	}
	list_each (load, &loads)
		if (!keep_apart(porter->arena, &loads, load, err) || !deliver(porter, load, err))
			buf_join(&causes, "; ", err->text);
	list_each (stamp, taken)
		porter->cargo.met_itself |= !stamp->is_folder && !stamp_is_untouched(stamp);
	return arena_check(porter->arena, err) &&
	       (!causes.size || fail(err, ERROR_SYSTEM, "%s", buf_text(&causes)));
}

static void tidy(const struct porter *porter, const struct stamp_list *taken, struct buf *remark)
{
	struct cargo brought;
	struct error ignored;

	if (!porter->cargo.met_itself) {
		cargo_remove(taken);
		if (record_load(porter->arena, porter->manifest, &cargo_schema, &brought, &ignored))
			cargo_remove(&brought.made);
	}
	if (*porter->launch->staging.sandbox && rmdir(porter->base) != 0 && errno != ENOENT)
		buf_printf(remark, "files that were not staged out are in %s on %s", porter->base,
			   process_host(porter->arena));
}

bool porter_do(struct arena *arena, enum chore chore, const struct launch *launch,
	       const struct workspace *workspace, struct buf *remark, struct error *err)
{
	const char *home = start_home(arena, launch);
	struct porter porter = { arena,
				 launch,
				 home,
				 *launch->staging.sandbox ?
					 path_within(arena, home, launch->staging.sandbox) :
					 home,
				 path_within(arena, workspace->path, "staged"),
				 { arena } };
	struct stamp_list taken = { 0 };
	struct stat status;

	umask((mode_t)launch->umask & 077);
	if (chore == CHORE_IN)
		return bring_all(&porter, err);
	if (chore != CHORE_UNDO && !take_all(&porter, &taken, err))
		return false;
	if (chore != CHORE_OUT_FOR_NOW)
		tidy(&porter, &taken, remark);
	list_each (path, &launch->staging.discards)
		if (chore == CHORE_OUT_WELL && lstat(*path, &status) == 0 &&
		    S_ISREG(status.st_mode))
			BEST_EFFORT(unlink(*path));
	return true;
}
