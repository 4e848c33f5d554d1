#include "libcore/admin/admin.h"

#include "libcore/base/errand.h"
#include "libcore/base/file.h"
#include "libcore/base/product.h"
#include "libcore/base/text.h"

#include <unistd.h>

void admin_say(const struct admin *admin, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	admin->say(arena_vprintf(admin->arena, format, args));
	va_end(args);
}

bool admin_require_root(const char *action, struct error *err)
{
	return !getuid() ||
	       fail(err, ERROR_SYSTEM, "only root can do that; run sudo qadm %s", action);
}

bool admin_run(struct arena *arena, struct error *err, ...)
{
	struct text_list command = { 0 };
	va_list words;

	va_start(words, err);
	for (const char *word; (word = va_arg(words, const char *));)
		list_add(arena, &command, word);
	va_end(words);
	return errand_run(arena, &command, NULL, err);
}

bool admin_write(struct arena *arena, const char *path, const char *text, bool *changed,
		 struct error *err)
{
	bool differs = access(path, F_OK) != 0 || !text_is(file_peek(arena, path), text);

	if (changed)
		*changed |= differs;
	return !differs || file_publish(arena, path, text_bytes(text), 0644, err);
}

bool admin_site_account(struct arena *arena, struct account *site, struct error *err)
{
	return (account_by_name(arena, SITE_ACCOUNT, site, err) &&
		account_load_groups(arena, site, err)) ||
	       fail(err, ERROR_SYSTEM, "%s; run qadm init", err->text);
}
