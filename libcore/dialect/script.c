#include "libcore/dialect/script.h"

#include "libcore/base/file.h"
#include "libcore/base/text.h"
#include "libcore/model/request.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

/* A self-extracting script has text at its head; a program or an archive has not. */
static bool is_binary(struct bytes script)
{
	size_t text = strlen(script.data);

	return text < script.size &&
	       !(text_after(script.data, "#") && memchr(script.data, '\n', text));
}

static bool script_read(struct arena *arena, const char *path, struct script_copy *copy,
			struct error *err)
{
	const char *name = path ? path : "standard input";
	struct buf contents = { .arena = arena };
	int fd = path ? open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY) : STDIN_FILENO;
	bool ok = fd >= 0 && fd_read_all(fd, SCRIPT_LIMIT, &contents);

	if (path)
		fd_close(&fd);
	if (!ok && errno == EFBIG)
		return fail(err, ERROR_SCRIPT,
			    "script too large: %s is over the limit of 16mb; keep data in files of "
			    "its own",
			    name);
	if (!ok && errno == EISDIR)
		return fail(err, ERROR_SCRIPT, "script not a file: %s is a folder", name);
	if (!ok)
		return fail(err, ERROR_SCRIPT, "script file:: %s: %s", strerror(errno), name);
	copy->text = script_repair(arena, buf_bytes(&contents), &copy->notices);
	copy->is_binary = is_binary(copy->text);
	if (copy->is_binary)
		return fail(
			err, ERROR_SCRIPT,
			"script not text: %s is a binary file; to run a program, put -- before it",
			name);
	return arena_check(arena, err);
}

bool script_copy_read(struct arena *arena, struct script_copy *copy, const char *path,
		      struct error *err)
{
	if (!copy->is_read)
		copy->is_good = script_read(arena, path, copy, &copy->failure);
	copy->is_read = true;
	if (!copy->is_good)
		*err = copy->failure;
	return copy->is_good;
}
