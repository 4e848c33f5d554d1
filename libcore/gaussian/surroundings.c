#include "libcore/gaussian/surroundings.h"

#include "libcore/base/buf.h"
#include "libcore/base/text.h"

#include <limits.h>
#include <unistd.h>

bool file_exists(const char *path)
{
	return access(path, F_OK) == 0;
}

const char *surroundings_expand(const struct surroundings *around, const char *name)
{
	struct buf out = { .arena = around->arena };

	while (*name && out.size <= PATH_MAX) {
		bool braced = *name == '$' && name[1] == '{';
		size_t length = *name == '$' ? strspn(name + 1 + braced, LETTERS DIGITS "_") : 0;
		const char *value =
			length && (!braced || name[2 + length] == '}') ?
				variable_get(&around->environment,
					     arena_text(around->arena, name + 1 + braced, length)) :
				NULL;

		if (value)
			buf_puts(&out, value);
		else
			buf_char(&out, *name);
		name += value ? 1 + length + (braced ? 2 : 0) : 1;
	}
	return buf_text(&out);
}

const char *surroundings_path(const struct surroundings *around, const char *name)
{
	return path_within(around->arena, around->folder, name);
}

const char *surroundings_stray(const struct surroundings *around, const char *name)
{
	const char *beside = path_within(around->arena, around->input_folder, name);

	return !file_exists(surroundings_path(around, name)) && file_exists(beside) ? beside : NULL;
}

static bool is_below(const char *path, const char *folder)
{
	const char *rest = text_given(folder) ? text_after(path, folder) : NULL;

	return rest && *rest == '/';
}

/* The job's folder and the home folder look the same from every host. */
static bool may_be_on_node(const struct surroundings *around, const char *name)
{
	if (*name == '/')
		return !is_below(name, around->folder) &&
		       !is_below(name, variable_get(&around->environment, "HOME"));
	/* VARIABLE:NAME is Gaussian's own way to name a folder. */
	return *name == '~' || strchr(name, '$') || (strchr(name, ':') && name[1] != ':');
}

void surroundings_lack(const struct surroundings *around, struct findings *findings,
		       struct place place, const char *name, const char *complaint)
{
	if (around->waits)
		findings_add(findings, LEVEL_WARNING, place,
			     "%s, unless a job that this one waits for makes it", complaint);
	else if (may_be_on_node(around, name))
		findings_add(findings, LEVEL_WARNING, place, "%s, unless the nodes have it",
			     complaint);
	else
		findings_add(findings, LEVEL_ERROR, place, "%s", complaint);
}
