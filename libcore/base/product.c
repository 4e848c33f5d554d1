#include "libcore/base/product.h"

#include "libcore/base/text.h"

#include <limits.h>
#include <sys/auxv.h>
#include <unistd.h>

const char product_version[] = TICKQ_VERSION;
const char product_command_folder[] = TICKQ_BINDIR, product_helper_folder[] = TICKQ_HELPERDIR,
	   product_unit_folder[] = TICKQ_UNITDIR;

static const char *find(struct arena *arena, const char *under_prefix, const char *configured,
			const char *name)
{
	char own[PATH_MAX];
	ssize_t length = readlink("/proc/self/exe", own, sizeof own);
	const char *folder = path_folder(arena, arena_text(arena, own, (size_t)MAX(length, 0)));
	const char *candidates[] = {
		arena_printf(arena, "%s/%s", folder, name),
		arena_printf(arena, "%s/%s/%s", path_folder(arena, folder), under_prefix, name),
		arena_printf(arena, "%s/%s/%s", path_folder(arena, path_folder(arena, folder)),
			     under_prefix, name),
	};

	/* Anyone can link a setuid program into a folder of their own. */
	for (size_t i = 0; length > 0 && !getauxval(AT_SECURE) &&
			   i < COUNT_OF(candidates) - !text_is(path_base(folder), "tickq");
	     i++)
		if (access(candidates[i], X_OK) == 0)
			return candidates[i];
	return arena_printf(arena, "%s/%s", configured, name);
}

const char *product_command(struct arena *arena, const char *name)
{
	return find(arena, "bin", product_command_folder, name);
}

const char *product_helper(struct arena *arena, const char *name)
{
	return find(arena, "libexec/tickq", product_helper_folder, name);
}
