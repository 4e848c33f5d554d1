#include "libcore/node/hook.h"

#include "libcore/base/file.h"
#include "libcore/base/privilege.h"
#include "libcore/base/product.h"
#include "libcore/base/text.h"
#include "libcore/base/units.h"

#include <sys/stat.h>
#include <unistd.h>

const char *const hook_names[HOOK_COUNT] = { "prologue", "epilogue", "health-check" };

SCHEMA(hook_call, VALUE(1, hook_call, path), VALUES(2, hook_call, arguments),
       VALUES(3, hook_call, variables), VALUE(4, hook_call, patience_s),
       VALUE(5, hook_call, must_be_roots));

struct hook_call hook_find(struct arena *arena, bool shared, const char *folder, enum hook hook)
{
	const char *path =
		arena_printf(arena, "%s/%s", shared ? SITE_SETTINGS : folder, hook_names[hook]);
	struct stat status;

	return (struct hook_call){ (shared || *folder) && lstat(path, &status) == 0 ? path : "",
				   .must_be_roots = shared };
}

bool hook_check(struct arena *arena, const struct hook_call *call, struct error *err)
{
	if (!*call->path)
		return true;
	if (access(call->path, X_OK) != 0)
		return fail(err, ERROR_CONFIG, "%s cannot be run; use chmod +x on it, or remove it",
			    call->path);
	return !call->must_be_roots || privilege_check_roots(arena, call->path, err);
}

bool hook_start(struct arena *arena, const struct hook_call *call, struct errand *errand,
		struct error *err)
{
	struct text_list command = { 0 }, environment = process_words(arena, environ);

	/* So that it has a limit even if nobody is left to watch it. */
	text_add(arena, &command, "timeout", "-s", "KILL",
		 format_integer(arena, call->patience_s + 1), call->path, NULL);
	text_add_all(arena, &command, &call->arguments);
	list_each (variable, &call->variables)
		variable_put(arena, &environment, *variable);
	return hook_check(arena, call, err) && errand_start(arena, errand, &command, &environment,
							    text_bytes(""), call->patience_s, err);
}

void hook_run_unwatched(struct arena *arena, const struct hook_call *call)
{
	struct errand errand;
	struct error ignored;

	if (*call->path && hook_start(arena, call, &errand, &ignored))
		fd_close(&errand.output);
}
