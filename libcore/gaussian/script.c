#include "libcore/gaussian/script.h"

#include "libcore/base/file.h"
#include "libcore/base/product.h"
#include "libcore/base/text.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define HEAD \
	"#!/bin/bash\n# Written by g16sub, which replaces this file as long as it has this " \
	"line.\n"

static bool may_replace(const char *path)
{
	char head[sizeof HEAD] = { 0 };
	struct stat status;

	if (lstat(path, &status) != 0)
		return true;
	int fd = S_ISREG(status.st_mode) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
	bool is_ours = fd >= 0 && read(fd, head, sizeof head - 1) > 0 && text_is(head, HEAD);
	fd_close(&fd);
	return is_ours;
}

const char *script_name(const struct surroundings *around, const char *stem)
{
	const char *name = arena_printf(around->arena, "%s.sh", stem);

	for (int number = 2;
	     !around->arena->exhausted && !may_replace(surroundings_path(around, name)); number++)
		name = arena_printf(around->arena, "%s-%d.sh", stem, number);
	return name;
}

static void add_directive(struct buf *out, const char *option, const char *value)
{
	if (value)
		buf_printf(out, "#PBS %s %s\n", option, text_quoted(out->arena, value));
}

static void add_directives(struct buf *out, const struct gaussian_draft *draft)
{
	const struct gaussian_options *options = draft->options;
	const struct amount *amount = &draft->sizing.amount;
	struct arena *arena = out->arena;
	struct buf select = { .arena = arena };

	buf_printf(&select,
		   "select=1:ncpus=%" PRId64 ":mpiprocs=1:ompthreads=%" PRId64 ":mem=%" PRId64 "mb",
		   amount->cores, amount->cores, amount->memory / MIB);
	if (amount->gpus)
		buf_printf(&select, ":ngpus=%" PRId64, amount->gpus);
	if (options->jobtype && draft->sizing.site->has_job_types)
		buf_printf(&select, ":jobtype=%s", options->jobtype);
	add_directive(out, "-N", text_or(options->name, draft->stem));
	add_directive(out, "-l", buf_text(&select));
	buf_printf(out, "#PBS -l walltime=%s\n#PBS -j oe -W umask=%03o --gaussian\n",
		   format_duration(arena, draft->sizing.walltime), draft->umask);
	add_directive(out, "-q", options->queue);
	add_directive(out, "-P", options->project);
	add_directive(out, "-m", options->mails ? "abe" : NULL);
	add_directive(out, "--renew",
		      options->renewals ? format_integer(arena, options->renewals) : NULL);
	if (options->after.n)
		add_directive(out, "-W",
			      arena_printf(arena, "depend=afterok:%s",
					   text_join(arena, &options->after, ":")));
	buf_puts(out, options->hold ? "#PBS -h\n" : "");
	list_each (path, &draft->files.reads)
		add_directive(out, "--reads", *path);
	list_each (path, &draft->files.writes)
		add_directive(out, "--writes", *path);
}

static void add_setup(struct buf *out, const struct revision *revision)
{
	const char *family = revision->family;

	list_each (line, &revision->setup)
		buf_printf(out, "%s\n", *line);
	if (*revision->root)
		buf_printf(out, "export %sroot=%s\n. \"$%sroot/%s/bsd/%s.profile\"\n", family,
			   text_quoted(out->arena, revision->root), family, family, family);
	if (*revision->command && !text_is(revision->command, family))
		buf_printf(out, "%s() { command %s \"$@\"; }\n", family, revision->command);
}

static void add_particulars(struct buf *out, const struct gaussian_draft *draft)
{
	const struct sizing *sizing = &draft->sizing;
	struct arena *arena = out->arena;

	buf_printf(out, "helper=%s\n", text_quoted(arena, product_helper(arena, "tickq-gaussian")));
	buf_printf(
		out, "job=(--family %s --input %s --copy %s --log %s\n", draft->revision->family,
		text_quoted(arena, draft->options->beside ? path_base(draft->input) : draft->input),
		text_quoted(arena, draft->copy), text_quoted(arena, draft->log));
	buf_printf(out, "\t--cores %" PRId64 " --gpus %" PRId64 " --memory %" PRId64 "mb%s%s",
		   sizing->amount.cores, sizing->amount.gpus, sizing->gaussian_memory / MIB,
		   sizing_counts_threads(sizing) ? " --count-threads" : "",
		   draft->options->saves_scratch ? " --save" : "");
	if (draft->done_before)
		buf_printf(out, " --done %" PRId64, draft->done_before);
	if (*draft->fresh_checkpoint)
		buf_printf(out, " --fresh %s", text_quoted(arena, draft->fresh_checkpoint));
	buf_puts(out, ")\n");
}

static void add_formatting(struct buf *out, const char *checkpoint)
{
	struct arena *arena = out->arena;
	const char *name = arena_printf(arena, "%s%s", *checkpoint == '-' ? "./" : "", checkpoint);

	buf_printf(out, "formchk %s %s || { \"$helper\" unformatted \"${job[@]}\"; exit 1; }\n",
		   text_quoted(arena, name),
		   text_quoted(arena,
			       arena_printf(arena, "%.*s.fchk",
					    (int)(MAX(strrchr(name, '.'), path_base(name)) - name),
					    name)));
}

const char *script_write(const struct gaussian_draft *draft)
{
	struct arena *arena = draft->around.arena;
	struct buf out = { .arena = arena };

	buf_puts(&out, HEAD);
	add_directives(&out, draft);
	buf_puts(&out, "\nexport LANG=C\n");
	add_setup(&out, draft->revision);
	buf_printf(&out, "set +eu\ncd %s || exit 1\n", text_quoted(arena, draft->around.folder));
	add_particulars(&out, draft);
	buf_printf(
		&out,
		"\n# Renames an old log, and sets GAUSS_SCRDIR and the job's own cores and GPUs.\n"
		"variables=$(\"$helper\" begin \"${job[@]}\") || exit 1\n"
		"eval \"$variables\"\n"
		"\"$helper\" watch \"${job[@]}\" &\n"
		"watcher=$!\n"
		"[ -n \"$finished\" ] ||\n"
		"%s < %s > %s\n"
		"status=$?\n"
		"kill \"$watcher\" 2>/dev/null\n"
		"wait \"$watcher\" 2>/dev/null\n"
		"\"$helper\" end \"${job[@]}\" --status \"$status\" || exit\n",
		draft->revision->family, text_quoted(arena, draft->copy),
		text_quoted(arena, draft->log));
	list_each (checkpoint, &draft->files.checkpoints)
		if (draft->options->formats_checkpoint)
			add_formatting(&out, *checkpoint);
	buf_puts(&out, "\"$helper\" tidy \"${job[@]}\"\n");
	return buf_text(&out);
}
