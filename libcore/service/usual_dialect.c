#include "libcore/service/usual_dialect.h"

#include "libcore/base/file.h"
#include "libcore/base/text.h"
#include "libcore/base/textfile.h"

#include <sys/auxv.h>

static bool dialect_of_links(struct arena *arena, enum dialect *dialect)
{
	/* Unlike argv[0], this has the folder also of a command that was found through PATH. */
	const char *started =
		(const char *)getauxval(AT_EXECFN); /* NOLINT(performance-no-int-to-ptr) */
	const char *folder = path_resolve(
		arena, ".",
		arena_printf(arena, "%.*s.", started ? (int)(path_base(started) - started) : 0,
			     text_or(started, "")));
	struct error ignored;

	return text_is(path_base(path_folder(arena, folder)), "tickq") &&
	       dialect_parse("", path_base(folder), dialect, &ignored);
}

static const char *word_in(struct arena *arena, const char *path)
{
	const char *text = textfile_normalise(arena, text_bytes(file_peek(arena, path))).data;

	text += strspn(text, BLANKS "\n");
	return arena_text(arena, text, strcspn(text, BLANKS "\n"));
}

static const char *memo_path(struct arena *arena)
{
	struct error ignored;
	const char *folder;

	return folder_on_local_disk(arena, &folder, &ignored) ?
		       path_within(arena, folder, "site-dialect") :
		       "";
}

void usual_dialect_remember(struct arena *arena, enum dialect dialect)
{
	const char *path = memo_path(arena);
	struct error ignored;

	if (*path && !text_is(word_in(arena, path), dialect_names[dialect]))
		BEST_EFFORT(file_replace(arena, path, text_bytes(dialect_names[dialect]), VOLATILE,
					 &ignored));
}

static enum dialect site_dialect(struct client *client, struct arena *arena)
{
	const char *path = instance_config_path(arena);
	enum dialect dialect = DIALECT_PBS;
	struct error ignored;
	struct reply reply;
	struct config config;
	struct bytes text;

	if (!path && dialect_parse("", word_in(arena, memo_path(arena)), &dialect, &ignored))
		return dialect;
	/* The service is asked only about a file that is closed to us, or is broken. */
	if (path && config_read(arena, path, &text, &ignored)) {
		if (!strcasestr(text.data, "dialect"))
			return dialect;
		if (config_parse(arena, path, text, &config, &ignored))
			return config.dialect;
	}
	/* What fails here fails again with the command's own request, which reports it. */
	if (!client_open(client, &ignored))
		return dialect;
	const char *notice = client->service.instance.notice;
	dialect =
		client_call(client, arena, &(struct request){ REQUEST_DIALECT }, &reply, &ignored) ?
			reply.dialect :
			dialect;
	client->service.instance.notice = notice;
	return dialect;
}

bool usual_dialect(struct client *client, struct arena *arena, enum dialect *dialect,
		   struct error *err)
{
	const char *settings = getenv("XDG_CONFIG_HOME");
	const char *path =
		arena_printf(arena, "%s/tickq/dialect",
			     text_given(settings) ? settings :
						    arena_printf(arena, "%s/.config",
								 text_or(getenv("HOME"), "")));

	if (dialect_of_links(arena, dialect))
		return true;
	if (text_given(getenv(DIALECT_VARIABLE)))
		return dialect_parse(DIALECT_VARIABLE, getenv(DIALECT_VARIABLE), dialect, err);
	if (*word_in(arena, path))
		return dialect_parse(arena_printf(arena, "the word in %s", path),
				     word_in(arena, path), dialect, err);
	*dialect = site_dialect(client, arena);
	return true;
}
