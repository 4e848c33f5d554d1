#include "libcore/base/product.h"

#include "libcore/base/text.h"

#include <limits.h>
#include <unistd.h>

const char product_version[] = TICKQ_VERSION;

static const char *find(struct arena *arena, const char *under_prefix, const char *configured,
			const char *name)
{
	char own[PATH_MAX];
	ssize_t length = readlink("/proc/self/exe", own, sizeof own);
	const char *folder = path_folder(arena, arena_text(arena, own, (size_t)MAX(length, 0)));
	const char *candidates[] = {
		arena_printf(arena, "%s/%s", folder, name),
		arena_printf(arena, "%s/%s/%s", path_folder(arena, folder), under_prefix, name),
	};

	for (size_t i = 0; length > 0 && i < COUNT_OF(candidates); i++)
		if (access(candidates[i], X_OK) == 0)
			return candidates[i];
	return arena_printf(arena, "%s/%s", configured, name);
}

const char *product_command(struct arena *arena, const char *name)
{
	return find(arena, "bin", TICKQ_BINDIR, name);
}

const char *product_helper(struct arena *arena, const char *name)
{
	return find(arena, "libexec/tickq", TICKQ_HELPERDIR, name);
}
