#include "libcore/gaussian/install.h"

#include "libcore/base/errand.h"
#include "libcore/base/file.h"
#include "libcore/base/process.h"
#include "libcore/base/text.h"

#include <strings.h>
#include <unistd.h>

#define TESTED_ROUTES 10
#define TEST_PATIENCE_S 5

static bool is_program(const char *path)
{
	return access(path, X_OK) == 0 && !is_folder(path);
}

static const char *on_path(struct arena *arena, const struct text_list *environment,
			   const char *name)
{
	const char *found =
		program_find(arena, text_or(variable_get(environment, "PATH"), ""), name);

	return found ? path_within(arena, path_resolve(arena, ".", path_folder(arena, found)),
				   name) :
		       NULL;
}

static bool has_profile(struct arena *arena, const char *root, const char *family)
{
	return file_exists(arena_printf(arena, "%s/%s/bsd/%s.profile", root, family, family));
}

/* The job gets of the user's environment what a module or a profile of Gaussian's sets. */
static void find_own(struct arena *arena, const struct text_list *environment,
		     struct revision *revision)
{
	static const char *const needed[] = { "g16root",      "g09root",       "GAUSS_EXEDIR",
					      "GAUSS_BSDDIR", "GAUSS_ARCHDIR", "GAUSS_LEXEDIR",
					      "G16BASIS",     "G09BASIS",      "LD_LIBRARY_PATH" };
	const char *family = revision->family, *program = on_path(arena, environment, family);
	const char *root = variable_get(environment, arena_printf(arena, "%sroot", family));

	if (!program && text_given(root)) {
		root = path_resolve(arena, ".", root);
		program = arena_printf(arena, "%s/%s/%s", root, family, family);
	}
	if (!program)
		return;
	const char *folder = path_folder(arena, program);
	root = path_folder(arena, folder);
	if (text_is(path_base(folder), family) && has_profile(arena, root, family))
		revision->root = root;
	else if (!is_program(program))
		return;
	revision->name = program;
	list_add(arena, &revision->setup,
		 arena_printf(arena, "export PATH=%s:\"$PATH\"", text_quoted(arena, folder)));
	for (size_t i = 0; i < COUNT_OF(needed); i++)
		if (text_given(variable_get(environment, needed[i])))
			list_add(arena, &revision->setup,
				 arena_printf(
					 arena, "export %s=%s", needed[i],
					 text_quoted(arena, variable_get(environment, needed[i]))));
}

/* So that g16c02, C.02 and c02 are one. */
static const char *bare_name(struct arena *arena, const char *name, const char *family)
{
	struct buf out = { .arena = arena };

	for (name += strncasecmp(name, family, strlen(family)) == 0 ? strlen(family) : 0; *name;
	     name++)
		if (!char_in(*name, ".-_ "))
			buf_char(&out, *name);
	return buf_text(&out);
}

bool install_find(const struct gaussian_options *options, const struct gaussian_site *site,
		  const struct text_list *environment, struct revision *revision, struct error *err)
{
	struct arena *arena = options->arena;
	const char *wanted = options->revision, *family = options->family;
	const struct revision *found = NULL;
	struct buf names = { .arena = arena };

	list_each (each, &site->revisions) {
		if (!text_is(each->family, family))
			continue;
		buf_join(&names, ", ", each->name);
		if (wanted && text_is(each->name, wanted))
			found = each;
		if (!found && (!wanted || strcasecmp(bare_name(arena, each->name, family),
						     bare_name(arena, wanted, family)) == 0))
			found = each;
	}
	*revision = found ? *found : (struct revision){ NULL, family, "", "" };
	if (!names.size)
		find_own(arena, environment, revision);
	if (found || !wanted || (!names.size && !revision->name))
		return true;
	return names.size ? fail(err, ERROR_SCRIPT,
				 "this site has no revision \"%.80s\" of %s; it has %s", wanted,
				 family, buf_text(&names)) :
			    fail(err, ERROR_SCRIPT,
				 "this site names no revisions of %s; leave out -rev to use %s",
				 family, revision->name);
}

const char *install_advice(struct arena *arena, const char *family)
{
	return arena_printf(
		arena,
		"Gaussian was not found: there is no %s on your PATH or under $%sroot, and "
		"tickq.conf has no gaussian section for it; load its module, or set %sroot",
		family, family, family);
}

void install_test_routes(const struct surroundings *around, const struct revision *revision,
			 const struct deck *deck, struct findings *findings)
{
	struct arena *arena = around->arena;
	const char *program = *revision->root ? arena_printf(arena, "%s/%s/testrt", revision->root,
							     revision->family) :
						on_path(arena, &around->environment, "testrt");
	struct text_list tested = { 0 };
	struct errand errand;
	struct error ignored;

	list_each (step, &deck->steps) {
		struct text_list command = { 0 };

		if (!program || !is_program(program) || !step_has_route(step) ||
		    tested.n == TESTED_ROUTES || text_listed(&tested, step->route_text))
			continue;
		list_add(arena, &tested, step->route_text);
		text_add(arena, &command, program, arena_printf(arena, "#%s", step->route_text),
			 NULL);
		if (!errand_start(arena, &errand, &command, NULL, text_bytes(""), TEST_PATIENCE_S,
				  &ignored))
			return;
		errand_await(&errand);
		if (errand.status == ERRAND_TIMED_OUT)
			return;
		if (errand.status)
			findings_add(findings, LEVEL_WARNING, step->route_lines.first->place,
				     "Gaussian's testrt does not accept this route: it %s",
				     errand.summary);
	}
}
