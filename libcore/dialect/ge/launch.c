#include "libcore/dialect/ge/launch.h"

#include "libcore/base/file.h"
#include "libcore/base/process.h"
#include "libcore/base/product.h"
#include "libcore/base/text.h"
#include "libcore/base/units.h"
#include "libcore/dialect/ge/traits.h"
#include "libcore/dialect/ge/words.h"

bool ge_is_job_variable(const struct text_list *environment, const char *assignment)
{
	static const char *const prefixes[] = {
		"SGE_O_",	 "SGE_TASK_",	 "SGE_STD",
		"SGE_CWD_PATH=", "SGE_ACCOUNT=", "SGE_ROOT=",
		"SGE_CELL=",	 "SGE_ARCH=",	 "SGE_BINARY_PATH=",
		"ARC=",		 "JOB_ID=",	 "JOB_NAME=",
		"JOB_SCRIPT=",	 "NSLOTS=",	 "NHOSTS=",
		"NQUEUES=",	 "PE=",		 "PE_HOSTFILE=",
		"QUEUE=",	 "REQNAME=",	 "REQUEST=",
		"RESTARTED=",	 "HOSTNAME=",	 "TMP=",
	};

	for (size_t i = 0; i < COUNT_OF(prefixes); i++)
		if (text_after(assignment, prefixes[i]))
			return variable_get(environment, "SGE_TASK_ID");
	return false;
}

static const char *submitted(const struct job_view *view, const char *name)
{
	return text_or(variable_get(&view->detail->variables, name), "");
}

static const char *trait(const struct job_view *view, const char *name)
{
	return text_or(variable_get(&view->detail->traits, name), "");
}

/* Relative to `base`; an empty one stands for the home folder. */
static const char *resolve(struct arena *arena, const struct job_view *view, const char *base,
			   const char *path)
{
	const char *home = submitted(view, "SGE_O_HOME");
	struct job_detail detail = *view->detail;

	detail.file_stem = view->job->name;
	detail.variables = (struct text_list){ 0 };
	variable_set(arena, &detail.variables, "PBS_O_HOME", home);
	variable_set(arena, &detail.variables, "PBS_O_WORKDIR", detail.submit_folder);
	if (strchr(path, '$'))
		text_add_all(arena, &detail.variables, &view->detail->variables);
	path = pbs_expand_path(arena, &(struct job_view){ view->job, &detail, view->server },
			       text_is(path, "~") ? "~/" : path);
	while (text_after(path, "./") && path[2] != '/')
		path += 2;
	base = text_or(base, home);
	return *base ? path_within(arena, base, path) : path;
}

static const char *start_folder(struct arena *arena, const struct job_view *view)
{
	const char *folder = view->detail->start_folder;

	/* -cwd names a real folder, whatever signs its name holds. */
	if (!*folder || text_is(folder, view->detail->submit_folder))
		return folder;
	return resolve(arena, view, "", folder);
}

const char *ge_stream_path(struct arena *arena, const struct job_view *view, enum stream_kind kind)
{
	const struct job *job = view->job;
	const struct stream *stream =
		kind == STREAM_OUTPUT ? &view->detail->output : &view->detail->error;
	const char *base = text_or(stream->base, start_folder(arena, view)),
		   *path = resolve(arena, view, base, stream->path);

	if (*path_base(path))
		return path;
	return arena_printf(
		arena, "%s%s", path,
		path_base(resolve(
			arena, view, base,
			arena_printf(arena, "${JOB_NAME}.%c$JOB_ID%s",
				     kind == STREAM_OUTPUT ? 'o' : 'e',
				     job_is_task(job) || job_is_array(job) ? ".$TASK_ID" : ""))));
}

void ge_mark_folders(struct arena *arena, const struct job_view *view, struct job_detail *changes)
{
	struct stream *streams[] = { &changes->output, &changes->error };
	const char *base = text_or(changes->start_folder, start_folder(arena, view));

	for (size_t i = 0; i < COUNT_OF(streams); i++) {
		struct stream *stream = streams[i];

		if (!*stream->path)
			continue;
		if (*path_base(stream->path) && is_folder(resolve(arena, view, base, stream->path)))
			stream->path = arena_printf(arena, "%s/", stream->path);
		/* An earlier path may have had a base, which an empty one would leave in force. */
		if (view->detail->dialect != DIALECT_GE)
			stream->base = text_or(base, view->detail->submit_folder);
	}
}

static void add_tasks(struct arena *arena, const struct job_view *view, struct text_list *variables)
{
	static const char *const names[] = { "SGE_TASK_ID", "SGE_TASK_FIRST", "SGE_TASK_LAST",
					     "SGE_TASK_STEPSIZE" };
	int64_t values[] = { view->job->id.index, 1, 1, 1 };
	struct indices tasks = { 0 };
	struct error ignored;

	if (indices_parse(arena, trait(view, GE_TASKS), &tasks, &ignored) && tasks.n) {
		const char *step = strchr(trait(view, GE_TASKS), ':'),
			   *last = strchr(trait(view, GE_TASKS), '-');

		values[1] = tasks.at->first;
		values[2] = tasks.at[tasks.n - 1].last;
		/*
		 * As they were asked for: a script may take them as the bounds of its last piece.
		 */
		if (tasks.n == 1 && step && last) {
			values[2] = strtoll(last + 1, NULL, 10);
			values[3] = strtoll(step + 1, NULL, 10);
		}
	}
	for (size_t i = 0; i < COUNT_OF(names); i++)
		variable_set(arena, variables, names[i],
			     job_is_task(view->job) ? format_integer(arena, values[i]) :
						      "undefined");
	if (job_is_task(view->job)) {
		variable_set(arena, variables, "PBS_ARRAY_INDEX", format_integer(arena, values[0]));
		variable_set(arena, variables, "PBS_ARRAYID", format_integer(arena, values[0]));
	}
}

static void add_hosts(struct arena *arena, const struct job_view *view, const struct part *here,
		      struct launch *launch)
{
	const struct job *job = view->job;
	struct text_list *variables = &launch->variables;
	struct buf lines = { .arena = arena };
	int64_t all = 0, threads = 1;

	list_each (part, &job->parts) {
		const char *host = part->node;
		int64_t slots = 0;

		list_each (slot, &job->slots) {
			if (!text_is(slot->node, part->node))
				continue;
			host = slot_host(arena, job, slot);
			slots += slot_chunk(job, slot)->each.cores;
			threads = slot_chunk(job, slot)->each.cores;
		}
		buf_printf(&lines, "%s %" PRId64 " %s@%s UNDEFINED\n", host, slots, job->queue,
			   host);
		if (part == here)
			variable_set(arena, variables, "HOSTNAME",
				     text_is(host, LOCAL_NODE) ? process_host(arena) : host);
		all += slots;
	}
	variable_set(arena, variables, "NSLOTS", format_integer(arena, all));
	variable_set(arena, variables, "NHOSTS", format_integer(arena, (int64_t)job->parts.n));
	variable_set(arena, variables, "NQUEUES", format_integer(arena, (int64_t)job->parts.n));
	if (!variable_get(variables, "OMP_NUM_THREADS"))
		variable_set(arena, variables, "OMP_NUM_THREADS", format_integer(arena, threads));
	if (*trait(view, GE_PE))
		variable_set(arena, variables, "PE", trait(view, GE_PE));
	if (*trait(view, GE_PE) || all > 1)
		list_add(arena, &launch->files,
			 (struct job_file){ "PE_HOSTFILE", "pe_hostfile", buf_bytes(&lines) });
}

static void add_identity(struct arena *arena, const struct job_view *view, struct launch *launch)
{
	const struct job *job = view->job;
	const char *root = path_resolve(arena, "/", product_helper(arena, "ge")),
		   *architecture = ge_architecture(arena);
	const char *const pairs[][2] = {
		{ "ENVIRONMENT", "BATCH" },
		{ "JOB_ID", format_integer(arena, job->id.number) },
		{ "JOB_NAME", job->name },
		{ "REQNAME", job->name },
		{ "REQUEST", job->name },
		{ "QUEUE", job->queue },
		{ "RESTARTED", job->reruns ? "1" : "0" },
		{ "SGE_ACCOUNT", text_or(view->detail->account, GE_DEFAULT_ACCOUNT) },
		{ "SGE_CWD_PATH", text_or(launch->start_folder, submitted(view, "SGE_O_HOME")) },
		{ "SGE_STDIN_PATH", text_or(launch->input, "/dev/null") },
		{ "SGE_STDOUT_PATH", text_or(launch->output, "/dev/null") },
		{ "SGE_STDERR_PATH", text_or(launch->error, text_or(launch->output, "/dev/null")) },
		{ "SGE_ROOT", root },
		{ "SGE_CELL", "default" },
		{ "SGE_BINARY_PATH", arena_printf(arena, "%s/bin/%s", root, architecture) },
		{ "SGE_ARCH", architecture },
		{ "ARC", architecture },
	};

	for (size_t i = 0; i < COUNT_OF(pairs); i++)
		variable_set(arena, &launch->variables, pairs[i][0], pairs[i][1]);
}

static void choose_files(struct arena *arena, const struct job_view *view, struct launch *launch)
{
	const struct job_detail *detail = view->detail;

	launch->start_folder = start_folder(arena, view);
	launch->truncate_output = launch->truncate_error = false;
	if (view->job->interactive)
		return;
	launch->output = ge_stream_path(
		arena, view, detail->join == JOIN_TO_ERROR ? STREAM_ERROR : STREAM_OUTPUT);
	if (detail->join == JOIN_NONE)
		launch->error = ge_stream_path(arena, view, STREAM_ERROR);
	if (*detail->input)
		launch->input = resolve(arena, view, launch->start_folder, detail->input);
}

void ge_prepare_launch(struct arena *arena, const struct job_view *view, const struct part *part,
		       const char *noise, struct launch *launch)
{
	static const char *const inherited[] = { "HOME", "PATH", "LANG", "TZ" };
	const struct job *job = view->job;

	/* A script with #PBS lines counts on PBS's variables, whatever submitted it. */
	if (*submitted(view, "PBS_O_WORKDIR"))
		pbs_prepare_launch(arena, view, part, noise, launch);
	else
		text_add_all(arena, &launch->variables, &view->detail->variables);
	for (size_t i = 0; i < COUNT_OF(inherited); i++) {
		const char *value = submitted(view, arena_printf(arena, "SGE_O_%s", inherited[i]));

		if (*value)
			variable_set(arena, &launch->defaults, inherited[i], value);
	}
	/* With -c, a shell gives way to a lone command, which then gets the job's signals. */
	if (text_is(trait(view, GE_BINARY), "y") && launch->role == ROLE_SCRIPT) {
		const char *own = submitted(view, "SGE_O_SHELL");

		text_add(arena, &launch->program,
			 text_or(launch->shell, path_is_shell(own) ? own : "/bin/sh"), "-c",
			 arena_text(arena, launch->script.data, launch->script.size), NULL);
	}
	if (*trait(view, GE_BINARY))
		variable_set(arena, &launch->variables, "JOB_SCRIPT", trait(view, GE_SCRIPT));
	choose_files(arena, view, launch);
	add_identity(arena, view, launch);
	add_tasks(arena, view, &launch->variables);
	add_hosts(arena, view, part, launch);
	text_add(arena, &launch->node_variables, "TICKQ_COOKIE", "TMP", NULL);
	launch->script_variable = "JOB_SCRIPT";
	launch->scratch_variable = "TMP";
	launch->cookie = arena_printf(arena, "TICKQ_COOKIE=%s", noise);
	launch->scratch_name =
		arena_printf(arena, "%" PRId64 ".%" PRId64, job->id.number, MAX(job->id.index, 1));
	launch->message_prefix = "tickq: ";
}
