#include "libcore/dialect/pbs/launch.h"

#include "libcore/base/process.h"
#include "libcore/base/text.h"
#include "libcore/base/units.h"
#include "libcore/dialect/ge/launch.h"
#include "libcore/dialect/pbs/staging.h"
#include "libcore/model/node.h"

#include <limits.h>

#define INDEX_MARK "^array_index^"
#define REFERENCE_LIMIT 64

bool pbs_is_job_variable(const char *assignment)
{
	static const char *const prefixes[] = {
		"PBS_O_",
		"PBS_JOB",
		"PBS_ARRAY",
		"PBS_NODE",
		"PBS_QUEUE=",
		"PBS_TASKNUM=",
		"PBS_MOMPORT=",
		"PBS_ENVIRONMENT=",
		"PBS_ACCOUNT=",
		"PBS_NP=",
		"TICKQ_HEAD=",
		"TICKQ_COOKIE=",
		(NOTE_VARIABLE "="),
		(RERUN_VARIABLE "="),
		"PBS_NUM_",
		"PBS_WALLTIME=",
		"PBS_GPUFILE=",
		"PBS_VNODENUM=",
		"PBS_VERSION=",
		"ENVIRONMENT=",
		"NCPUS=",
		"OMP_NUM_THREADS=",
		"TMPDIR=",
		"CUDA_VISIBLE_DEVICES=",
		"PWD=",
		"OLDPWD=",
		"SHLVL=",
		"_=",
	};

	for (size_t i = 0; i < COUNT_OF(prefixes); i++)
		if (text_after(assignment, prefixes[i]))
			return true;
	return false;
}

static const char *index_text(struct arena *arena, const struct job *job)
{
	if (job_is_task(job))
		return format_integer(arena, job->id.index);
	return job_is_array(job) ? INDEX_MARK : NULL;
}

static const char *submitted(const struct job_view *view, const char *name)
{
	return text_or(variable_get(&view->detail->variables, name), "");
}

static struct text_list own_variables(struct arena *arena, const struct job_view *view)
{
	const struct job *job = view->job;
	const char *index = index_text(arena, job);
	struct text_list own = { 0 };

	variable_set(arena, &own, "PBS_JOBID", job_label(arena, job, view->server));
	variable_set(arena, &own, "PBS_JOBNAME", job->name);
	variable_set(arena, &own, "PBS_QUEUE", job->queue);
	variable_set(arena, &own, "PBS_O_QUEUE", job->queue);
	if (*view->detail->account)
		variable_set(arena, &own, "PBS_ACCOUNT", view->detail->account);
	if (index) {
		variable_set(arena, &own, "PBS_ARRAY_INDEX", index);
		variable_set(arena, &own, "PBS_ARRAYID", index);
		variable_set(arena, &own, "PBS_ARRAY_ID",
			     job_id_format(arena, (struct job_id){ job->id.number, NO_INDEX }, true,
					   view->server));
	}
	return own;
}

/* A name with a slash must not lead into another folder. */
static const char *as_file_name(struct arena *arena, const char *name)
{
	struct text_list pieces = text_split(arena, name, '/');

	return text_join(arena, &pieces, "_");
}

/* The job's own variables, and the names that Grid Engine has in paths. */
static struct text_list path_variables(struct arena *arena, const struct job_view *view)
{
	const struct job *job = view->job;
	struct text_list known = own_variables(arena, view);
	const char *node = job->slots.n ? job->slots.at->node : "$HOSTNAME";

	variable_set(arena, &known, "PBS_JOBNAME", as_file_name(arena, view->detail->file_stem));
	variable_set(arena, &known, "JOB_NAME", as_file_name(arena, view->detail->file_stem));
	variable_set(arena, &known, "PBS_QUEUE", as_file_name(arena, job->queue));
	variable_set(arena, &known, "PBS_O_QUEUE", as_file_name(arena, job->queue));
	if (*view->detail->account)
		variable_set(arena, &known, "PBS_ACCOUNT",
			     as_file_name(arena, view->detail->account));
	variable_set(arena, &known, "JOB_ID", format_integer(arena, job->id.number));
	variable_set(arena, &known, "TASK_ID",
		     text_or(index_text(arena, job),
			     view->detail->dialect == DIALECT_GE ? "0" : "undefined"));
	variable_set(arena, &known, "USER", job->owner);
	variable_set(arena, &known, "HOSTNAME",
		     text_is(node, LOCAL_NODE) ? process_host(arena) : node);
	if (*submitted(view, "PBS_O_HOME"))
		variable_set(arena, &known, "HOME", submitted(view, "PBS_O_HOME"));
	return known;
}

/* `at` is just past a $. Returns where the reference ends, or NULL if it names nothing known. */
static const char *expand_variable(struct buf *out, const char *at, const struct text_list *known,
				   const struct text_list *passed)
{
	bool braced = *at == '{';
	const char *start = at + braced;
	size_t length = strspn(start, LETTERS DIGITS "_");

	if (braced && start[length] != '}')
		return NULL;
	/* In $JOB_NAME_$JOB_ID the underscore is not part of the name. */
	for (size_t tried = length; tried > 0; tried = braced ? 0 : tried - 1) {
		if (tried < length && start[tried] != '_')
			continue;
		const char *name = arena_text(out->arena, start, tried),
			   *value = variable_get(known, name);
		if (!value && tried == length)
			value = variable_get(passed, name);
		if (value) {
			buf_puts(out, value);
			return start + tried + braced;
		}
	}
	return NULL;
}

const char *pbs_expand_path(struct arena *arena, const struct job_view *view, const char *path)
{
	struct buf out = { .arena = arena };

	if (!strpbrk(path, "$^~"))
		return path;
	struct text_list known = path_variables(arena, view);
	const char *index = index_text(arena, view->job), *home = variable_get(&known, "HOME");
	if (home && text_after(path, "~/")) {
		buf_puts(&out, home);
		path++;
	}
	/* Both limits bound what sched does for a path that could never be opened. */
	for (int references = 0; *path && out.size <= PATH_MAX;) {
		const char *next =
			*path == '$' && references++ < REFERENCE_LIMIT ?
				expand_variable(&out, path + 1, &known, &view->detail->variables) :
				NULL;

		if (!next && index && (next = text_after(path, INDEX_MARK)))
			buf_puts(&out, index);
		if (!next)
			buf_char(&out, *path);
		path = next ? next : path + 1;
	}
	return buf_text(&out);
}

static const char *in_folder(struct arena *arena, const char *folder, const char *name)
{
	while (text_after(name, "./") && name[2] != '/' && *folder)
		name += 2;
	if (*name == '/' || !*folder)
		return name;
	return arena_printf(arena, "%s%s%s", folder, folder[strlen(folder) - 1] == '/' ? "" : "/",
			    name);
}

static bool is_device(const char *path)
{
	return text_after(path, "/dev/") == path_base(path);
}

const char *pbs_stream_path(struct arena *arena, const struct job_view *view, enum stream_kind kind)
{
	const struct job_detail *detail = view->detail;
	const struct stream *stream = kind == STREAM_OUTPUT ? &detail->output : &detail->error;
	const char *index = index_text(arena, view->job);
	char letter = kind == STREAM_OUTPUT ? 'o' : 'e';
	bool kept = strchr(detail->keep, letter) && !strchr(detail->keep, 'd'),
	     is_torque = detail->dialect == DIALECT_TORQUE;
	const char *suffix = index ? arena_printf(arena, "%c%s", is_torque ? '-' : '.', index) : "";
	const char *name =
		arena_printf(arena, "%s.%c%" PRId64 "%s", as_file_name(arena, detail->file_stem),
			     letter, view->job->id.number, suffix);

	if (detail->dialect == DIALECT_GE)
		return ge_stream_path(arena, view, kind);
	if (kept || !*stream->path)
		return in_folder(
			arena, kept ? submitted(view, "PBS_O_HOME") : detail->submit_folder, name);
	const char *path =
		in_folder(arena, stream->base, pbs_expand_path(arena, view, stream->path));
	if (is_torque && !is_device(path))
		return arena_printf(arena, "%s%s", path, *path_base(path) ? suffix : name);
	if (*path_base(path))
		return path;
	return arena_printf(arena, "%s%" PRId64 "%s.%s.%s", path, view->job->id.number,
			    index ? arena_printf(arena, "[%s]", index) : "", view->server,
			    kind == STREAM_OUTPUT ? "OU" : "ER");
}

/* A file that the tasks of an array share, or that a lost run began, is added to. */
static bool starts_afresh(struct arena *arena, const struct job_view *view, enum stream_kind kind,
			  const char *path)
{
	struct job sibling = *view->job;

	sibling.id.index++;
	return !view->job->reruns &&
	       !(job_is_task(view->job) &&
		 text_is(path,
			 pbs_stream_path(arena,
					 &(struct job_view){ &sibling, view->detail, view->server },
					 kind)));
}

static void choose_streams(struct arena *arena, const struct job_view *view, struct launch *launch)
{
	enum stream_kind first = view->detail->join == JOIN_TO_ERROR ? STREAM_ERROR : STREAM_OUTPUT;

	launch->output = pbs_stream_path(arena, view, first);
	launch->truncate_output = starts_afresh(arena, view, first, launch->output);
	if (view->detail->join != JOIN_NONE)
		return;
	launch->error = pbs_stream_path(arena, view, STREAM_ERROR);
	launch->truncate_error = starts_afresh(arena, view, STREAM_ERROR, launch->error);
}

static void add_node_file(struct arena *arena, const struct job_view *view, struct launch *launch)
{
	const struct job *job = view->job;
	struct buf lines = { .arena = arena };
	int64_t ranks = 0;

	list_each (slot, &job->slots) {
		const char *name = slot_host(arena, job, slot);
		const struct chunk *chunk = slot_chunk(job, slot);
		int64_t usual = view->detail->dialect == DIALECT_TORQUE ? chunk->each.cores : 1;

		for (int64_t i = 0; i < (chunk->ranks ? chunk->ranks : usual); i++, ranks++)
			buf_printf(&lines, "%s\n", name);
	}
	list_add(arena, &launch->files,
		 (struct job_file){ "PBS_NODEFILE", "nodefile", buf_bytes(&lines) });
	variable_set(arena, &launch->variables, "PBS_NP", format_integer(arena, ranks));
	variable_set(arena, &launch->variables, "PBS_NUM_NODES",
		     format_integer(arena, (int64_t)job->parts.n));
}

static const struct chunk *first_chunk_on(const struct job *job, const struct part *part)
{
	list_each (slot, &job->slots)
		if (text_is(slot->node, part->node))
			return slot_chunk(job, slot);
	return job->resources.chunks.at;
}

void pbs_prepare_launch(struct arena *arena, const struct job_view *view, const struct part *part,
			const char *noise, struct launch *launch)
{
	static const char *const fixed[] = { "ENVIRONMENT=BATCH", "PBS_TASKNUM=1",
					     "PBS_MOMPORT=0" };
	static const char *const inherited[] = { "HOME", "PATH", "LANG", "TZ" };
	const struct chunk *first = first_chunk_on(view->job, part);
	const char *threads =
		format_integer(arena, first->threads ? first->threads : first->each.cores);
	struct text_list own = own_variables(arena, view), *variables = &launch->variables;

	list_each (variable, &view->detail->variables)
		list_add(arena, variables, *variable);
	list_each (variable, &own)
		variable_put(arena, variables, *variable);
	for (size_t i = 0; i < COUNT_OF(fixed); i++)
		variable_put(arena, variables, fixed[i]);
	for (size_t i = 0; i < COUNT_OF(inherited); i++) {
		const char *value = submitted(view, arena_printf(arena, "PBS_O_%s", inherited[i]));

		if (*value)
			variable_set(arena, &launch->defaults, inherited[i], value);
	}
	variable_set(arena, variables, "PBS_ENVIRONMENT",
		     view->job->interactive ? "PBS_INTERACTIVE" : "PBS_BATCH");
	variable_set(arena, variables, "PBS_NODENUM",
		     format_integer(arena, part - view->job->parts.at));
	text_add(arena, &launch->node_variables, "PBS_NODENUM", "PBS_JOBCOOKIE", "NCPUS", NULL);
	variable_set(arena, variables, "NCPUS", threads);
	if (!variable_get(variables, "OMP_NUM_THREADS"))
		variable_set(arena, variables, "OMP_NUM_THREADS", threads);
	add_node_file(arena, view, launch);
	if (!view->job->interactive)
		choose_streams(arena, view, launch);
	pbs_prepare_staging(arena, view, launch);
	launch->folder_variable = "PBS_JOBDIR";
	launch->cookie = arena_printf(arena, "PBS_JOBCOOKIE=%s", noise);
	launch->scratch_name =
		arena_printf(arena, "pbs.%s", job_label(arena, view->job, view->server));
	launch->message_prefix = "=>> PBS: ";
}
