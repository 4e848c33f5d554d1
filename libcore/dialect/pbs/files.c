#include "libcore/dialect/pbs/files.h"

#include "libcore/base/file.h"
#include "libcore/base/text.h"
#include "libcore/dialect/pbs/launch.h"

#include <errno.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

/* The path as it would be for a made-up job. Two of these differ in whatever is not yet known. */
static const char *sample_path(const struct pbs_settings *settings, enum stream_kind kind,
			       int64_t variant)
{
	const struct submission *submission = &settings->submission;
	struct slot slot = { .node = variant ? "a" : "b" };
	struct job_detail detail = submission->detail;
	struct job job = {
		.id = { variant, submission->tasks.n || !*submission->name ? variant : NO_INDEX },
		.name = text_or(submission->name, slot.node),
		.queue = text_or(submission->queue, slot.node),
		.owner = settings->user,
		.slots = { &slot, 1, 1 },
	};

	detail.file_stem = job.name;
	return pbs_stream_path(settings->arena, &(struct job_view){ &job, &detail, "" }, kind);
}

static bool check_writable(const char *role, const char *folder, const char *file,
			   struct error *err)
{
	struct stat status;

	if (stat(folder, &status) != 0 && errno == ENOENT)
		return fail(err, ERROR_NO_FOLDER,
			    "the folder %s, for the job's %s%s%s, does not exist; %s", folder, role,
			    *file ? " " : "", file,
			    strchr(folder, '$') ?
				    "pass that variable with -v, or write the path out" :
				    "make it with mkdir -p");
	if (!is_folder(folder))
		return fail(err, ERROR_SCRIPT,
			    "%s, for the job's %s, is not a folder that you can enter; choose "
			    "another path",
			    folder, role);
	if (strlen(path_base(file)) > NAME_MAX)
		return fail(err, ERROR_SCRIPT,
			    "the name of the job's %s file is longer than %d bytes; shorten it",
			    role, NAME_MAX);
	const char *needed = *file && stat(file, &status) == 0 ? file : folder;
	return access(needed, W_OK) == 0 ||
	       fail(err, ERROR_SCRIPT,
		    "cannot write the job's %s in %s: %s; choose another path with -%c", role,
		    needed, strerror(errno), *role);
}

/* Whether the path names a folder without ending in a slash. TORQUE's -INDEX would hide that. */
static bool names_folder(const struct pbs_settings *settings, enum stream_kind kind)
{
	struct pbs_settings plain = *settings;

	if (plain.submission.detail.dialect == DIALECT_TORQUE)
		plain.submission.detail.dialect = DIALECT_PBS;
	const char *path = sample_path(&plain, kind, 0);
	return text_is(path, sample_path(&plain, kind, 1)) && is_folder(path);
}

static bool check_stream(struct pbs_settings *settings, enum stream_kind kind, struct error *err)
{
	struct arena *arena = settings->arena;
	struct job_detail *detail = &settings->submission.detail;
	struct stream *stream = kind == STREAM_OUTPUT ? &detail->output : &detail->error;
	const char *where = kind == STREAM_OUTPUT ? settings->output_where : settings->error_where;
	const char *path = sample_path(settings, kind, 0), *other = sample_path(settings, kind, 1);
	size_t same = 0;

	if (names_folder(settings, kind)) {
		stream->path = arena_printf(arena, "%s/", stream->path);
		return arena_check(arena, err) && check_stream(settings, kind, err);
	}
	if (detail->join == (kind == STREAM_OUTPUT ? JOIN_TO_ERROR : JOIN_TO_OUTPUT) ||
	    *path != '/')
		return true;
	while (path[same] && path[same] == other[same])
		same++;
	if (strchr(stream->path, '$') && strchr(path_base(path), '$'))
		pbs_notice(settings,
			   "%.200s names a variable that the job does not have, "
			   "so the $ stays in the file's name",
			   stream->path);
	if (strchr(path + same, '/'))
		pbs_notice(settings,
			   "the folder of %.200s depends on the job, and must "
			   "exist when it starts",
			   stream->path);
	if (check_writable(kind == STREAM_OUTPUT ? "output" : "error",
			   path_folder(arena, arena_text(arena, path, same)),
			   path[same] ? "" : path, err))
		return true;
	error_place(err, text_or(where, ""));
	return false;
}

/* Only a notice, as a node may have what this host lacks. */
static void look_for_program(struct pbs_settings *settings)
{
	const struct job_detail *detail = &settings->submission.detail;
	const char *program = detail->program.n ? detail->program.at[0] : detail->shell;

	if (*program == '/' && access(program, X_OK) != 0)
		pbs_notice(settings, "%.200s cannot be run on this host: %s", program,
			   strerror(errno));
}

static bool spare_script(const char *script, const char *stream, struct error *err)
{
	struct stat own, written;

	return !*script || stat(stream, &written) != 0 || !S_ISREG(written.st_mode) ||
	       stat(script, &own) != 0 || own.st_dev != written.st_dev ||
	       own.st_ino != written.st_ino ||
	       fail(err, ERROR_SCRIPT,
		    "the job's output would overwrite its script, %s; give -o and -e other paths",
		    script);
}

bool pbs_check_files(struct pbs_settings *settings, const char *script, struct error *err)
{
	const char *path = script ? path_within(settings->arena, settings->folder, script) : "";

	settings->submission.detail.script_path = strlen(path) <= TEXT_LIMIT ? path : "";
	look_for_program(settings);
	return settings->submission.interactive ||
	       (check_stream(settings, STREAM_OUTPUT, err) &&
		check_stream(settings, STREAM_ERROR, err) &&
		spare_script(path, sample_path(settings, STREAM_OUTPUT, 0), err) &&
		spare_script(path, sample_path(settings, STREAM_ERROR, 0), err));
}

bool pbs_check_new_streams(struct pbs_settings *settings, struct error *err)
{
	const struct job_detail *detail = &settings->submission.detail;

	return (!*detail->output.path || check_stream(settings, STREAM_OUTPUT, err)) &&
	       (!*detail->error.path || check_stream(settings, STREAM_ERROR, err));
}

static struct stream laid_over(struct stream old, struct stream given)
{
	return (struct stream){ text_or(given.path, old.path), text_or(given.base, old.base) };
}

bool pbs_check_altered(const struct pbs_settings *settings, const struct job_view *view,
		       struct error *err)
{
	const struct job_detail *given = &settings->submission.detail;
	struct job_detail detail = *view->detail;
	struct job job = *view->job;
	const struct job_view altered = { &job, &detail, view->server };

	job.name = text_or(settings->submission.name, job.name);
	detail.output = laid_over(detail.output, given->output);
	detail.error = laid_over(detail.error, given->error);
	detail.start_folder = text_or(given->start_folder, detail.start_folder);
	detail.keep = text_or(given->keep, detail.keep);
	/* A job that waits for another may count on it to make its folders. */
	bool waits = job_awaited(&job) || settings->submission.dependencies.n;
	for (enum stream_kind kind = STREAM_OUTPUT; kind <= STREAM_ERROR; kind++) {
		const char *written =
				   kind == STREAM_OUTPUT ? given->output.path : given->error.path,
			   *path = pbs_stream_path(settings->arena, &altered, kind);
		bool is_known = *written && !strpbrk(written, "$^") && *path == '/' && !waits;

		if (!spare_script(detail.script_path, path, err) ||
		    (is_known && !check_writable(kind == STREAM_OUTPUT ? "output" : "error",
						 path_folder(settings->arena, path), path, err)))
			return false;
	}
	return true;
}
