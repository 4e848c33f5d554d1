/* Which files the steps of an input read and write, and whether they can. */
#include "libcore/gaussian/files.h"

#include "libcore/base/file.h"
#include "libcore/base/namemap.h"
#include "libcore/base/text.h"
#include "libcore/model/request.h"

#include <sys/stat.h>

struct survey {
	const struct surroundings *around;
	struct findings *findings;
	struct files files;
	struct namemap uses;
};

struct use {
	const char *path;
	bool is_read, is_written, is_gone, is_listed;
};

static struct use *use_of(struct survey *survey, const char *name)
{
	struct arena *arena = survey->around->arena;

	/* The job is refused by now, and each name costs a walk along its path. */
	if (MAX(survey->files.reads.n, survey->files.writes.n) > NAMED_FILE_LIMIT)
		return NULL;
	const char *path = path_resolve(arena, survey->around->folder, name);
	struct use *use = namemap_get(&survey->uses, path);

	if (!use && (use = arena_alloc(arena, 1, sizeof *use))) {
		use->path = path;
		namemap_put(arena, &survey->uses, path, use);
	}
	return use;
}

static struct place place_of(const struct step *step, const struct link0 *link0)
{
	return (link0->line ? link0->line : step->route_lines.first)->place;
}

static void require(struct survey *survey, const struct step *step, const struct link0 *link0,
		    const char *reader)
{
	struct arena *arena = survey->around->arena;
	const char *name = link0_file(arena, link0);
	struct use *use = use_of(survey, name);
	struct stat status;

	if (!use || (use->is_written && !use->is_gone))
		return;
	if (!use->is_read)
		list_add(arena, &survey->files.reads, use->path);
	use->is_read = true;
	if (use->is_gone)
		findings_add(survey->findings, LEVEL_WARNING, place_of(step, link0),
			     "%.60s reads %.500s, which the %%NoSave of an earlier step deletes; "
			     "name it below that line",
			     reader, name);
	else if (stat(use->path, &status) != 0)
		surroundings_lack(
			survey->around, survey->findings, place_of(step, link0), name,
			arena_printf(
				arena,
				"%.60s reads the %s %.500s, which does not exist and is written by "
				"no earlier step; %s%s",
				reader, link0->kind == LINK0_RWF ? "read-write file" : "checkpoint",
				name, link0->line ? "copy it here" : "name another with %Chk",
				survey->around->waits ?
					"" :
					", or submit with --after the job that writes it"));
	else if (!status.st_size && !survey->around->waits)
		findings_add(survey->findings, LEVEL_WARNING, place_of(step, link0),
			     "%.60s reads %.500s, which is empty", reader, name);
}

static void survey_reads(struct survey *survey, const struct step *step)
{
	const struct keyword *reader = route_checkpoint_reader(&step->route);
	const struct link0 *own = step_link0(step, route_find(&step->route, OPTION_RESTART, NULL) &&
								   step_link0(step, LINK0_RWF) ?
							   LINK0_RWF :
							   LINK0_CHECKPOINT);

	list_each (link0, &step->link0)
		if ((link0->kind == LINK0_OLD_CHECKPOINT || link0->kind == LINK0_OLD_DATA) &&
		    *link0->value)
			require(survey, step, link0,
				arena_printf(survey->around->arena, "%%%s", link0->name));
	if (!reader || !step_reads_own_checkpoint(step))
		return;
	if (own)
		require(survey, step, own, reader->written);
	else if (!step->has_unread)
		findings_add(
			survey->findings, LEVEL_ERROR, step->route_lines.first->place,
			"%.60s reads a checkpoint, and the step names none; add %%Chk or %%OldChk",
			reader->written);
}

static void survey_writes(struct survey *survey, const struct step *step)
{
	struct arena *arena = survey->around->arena;
	const struct line *no_save = NULL;

	list_each (link0, &step->link0)
		no_save = link0->kind == LINK0_NO_SAVE ? link0->line : no_save;
	list_each (link0, &step->link0) {
		if (!link0_names_file(link0) || link0->kind == LINK0_OLD_CHECKPOINT ||
		    link0->kind == LINK0_OLD_DATA)
			continue;
		const char *name = link0_file(arena, link0),
			   *folder = arena_text(arena, name, (size_t)(path_base(name) - name));
		struct use *use = use_of(survey, name);

		if (*folder && !is_folder(surroundings_path(survey->around, folder)))
			surroundings_lack(
				survey->around, survey->findings, place_of(step, link0), name,
				arena_printf(arena,
					     "the folder %.500s, for %%%s, does not exist; make "
					     "it, or leave it out of the name",
					     folder, link0->name));
		if (!use || !*path_base(name) || text_after(name, "/dev/null"))
			continue;
		if (!use->is_written)
			list_add(arena, &survey->files.writes, use->path);
		use->is_written = true;
		use->is_gone = no_save && link0->line && link0->line < no_save;
	}
}

struct files files_survey(const struct surroundings *around, const struct deck *deck,
			  struct findings *findings)
{
	struct survey survey = { around, findings };

	list_each (step, &deck->steps) {
		if (step_has_route(step)) {
			survey_reads(&survey, step);
			survey_writes(&survey, step);
		}
	}
	list_each (step, &deck->steps) {
		const char *name = step_file(around->arena, step, LINK0_CHECKPOINT);
		struct use *use = name ? use_of(&survey, name) : NULL;

		if (!use || !use->is_written || use->is_gone || use->is_listed)
			continue;
		use->is_listed = true;
		list_add(around->arena, &survey.files.checkpoints, name);
	}
	return survey.files;
}
