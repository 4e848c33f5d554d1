#include "libcore/node/inspect.h"

#include "libcore/base/account.h"
#include "libcore/base/buf.h"
#include "libcore/base/clock.h"
#include "libcore/base/file.h"
#include "libcore/base/product.h"
#include "libcore/base/text.h"
#include "libcore/base/units.h"
#include "libcore/node/cgroup.h"
#include "libcore/node/hook.h"

#include <glob.h>
#include <sys/stat.h>

#define NAMES_SHOWN 8

static void report_accounts(struct arena *arena, struct finding_list *findings,
			    enum severity severity, struct text_list names, const char *what,
			    const char *cure)
{
	size_t more = names.n - MIN(names.n, NAMES_SHOWN);

	names.n -= more;
	if (names.n)
		finding_add(arena, findings, severity, cure, "%s: %s%s", what,
			    text_join(arena, &names, ", "),
			    more ? arena_printf(arena, " and %zu more", more) : "");
}

static void inspect_accounts(struct arena *arena, const struct resident_list *residents,
			     struct finding_list *findings)
{
	struct text_list missing = { 0 }, renumbered = { 0 }, homeless = { 0 }, elsewhere = { 0 };

	list_each (resident, residents) {
		struct account account;
		struct error ignored;
		struct stat home;

		if (!account_by_name(arena, resident->name, &account, &ignored))
			list_add(arena, &missing, resident->name);
		else if (account.uid != resident->id)
			list_add(arena, &renumbered,
				 arena_printf(arena, "%s (%u here, %" PRId64 " on the head)",
					      account.name, account.uid, resident->id));
		else if (resident->home_inode && stat(account.home, &home) != 0)
			list_add(arena, &homeless, account.home);
		else if (resident->home_inode && (int64_t)home.st_ino != resident->home_inode)
			list_add(arena, &elsewhere, account.home);
	}
	report_accounts(arena, findings, FINDING_WARNING, missing,
			"accounts are missing, whose jobs would fail here",
			"make them there, with the head's user ids");
	report_accounts(arena, findings, FINDING_PROBLEM, renumbered,
			"user ids differ from the head's", "change them there with usermod -u");
	report_accounts(arena, findings, FINDING_PROBLEM, homeless, "home folders are not mounted",
			"mount the head's home folders there");
	report_accounts(arena, findings, FINDING_WARNING, elsewhere,
			"home folders are not the head's, so jobs would not find their files",
			"mount the head's home folders there");
}

/* The last value that logind's files give the key, or NULL. */
static const char *logind_setting(struct arena *arena, const char *key)
{
	static const char *const patterns[] = { "/etc/systemd/logind.conf",
						"/usr/lib/systemd/logind.conf.d/*.conf",
						"/etc/systemd/logind.conf.d/*.conf" };
	struct buf all = { .arena = arena };
	const char *value = NULL;
	glob_t files;

	for (size_t i = 0; i < COUNT_OF(patterns); i++) {
		if (glob(patterns[i], 0, NULL, &files) != 0)
			continue;
		for (size_t k = 0; k < files.gl_pathc; k++)
			buf_join(&all, "\n", file_peek(arena, files.gl_pathv[k]));
		globfree(&files);
	}
	struct text_list lines = text_split(arena, buf_text(&all), '\n');
	list_each (line, &lines) {
		const char *rest = text_after(*line + strspn(*line, BLANKS), key);

		if (rest && rest[strspn(rest, BLANKS)] == '=')
			value = rest + strspn(rest, BLANKS "=");
	}
	return value;
}

static bool logind_switch(struct arena *arena, const char *key, bool usual)
{
	const char *value = logind_setting(arena, key);
	struct error ignored;
	bool on;

	if (!value)
		return usual;
	value = arena_text(arena, value, strcspn(value, BLANKS "\r"));
	return parse_yes_no(key, value, &on, &ignored) ? on : text_is(value, "1");
}

static void inspect_logind(struct arena *arena, bool shared, struct finding_list *findings)
{
	const char *spared = logind_setting(arena, "KillExcludeUsers");

	if (logind_switch(arena, "KillUserProcesses", false) &&
	    !(shared && spared && strstr(spared, SITE_ACCOUNT)))
		finding_add(arena, findings, FINDING_PROBLEM,
			    "set KillUserProcesses=no in /etc/systemd/logind.conf there, and "
			    "restart systemd-logind",
			    "logind has KillUserProcesses on, which can end jobs when an ssh "
			    "session closes");
	if (logind_switch(arena, "RemoveIPC", is_folder("/run/systemd/seats")))
		finding_add(arena, findings, FINDING_WARNING,
			    "set RemoveIPC=no in /etc/systemd/logind.conf there, and restart "
			    "systemd-logind",
			    "logind has RemoveIPC on, which deletes a job's shared memory when its "
			    "owner logs out");
}

static void inspect_files(struct arena *arena, const struct hello *hello, bool shared,
			  struct finding_list *findings)
{

	const char *scratch = hello->inspection.scratch_folder;
	struct stat folder;
	struct error err;

	for (enum hook hook = 0; hook < HOOK_COUNT; hook++) {
		struct hook_call call = hook_find(arena, shared, hello->hook_folder, hook);

		if (!hook_check(arena, &call, &err))
			finding_add(arena, findings, FINDING_PROBLEM, "", "%s", err.text);
	}
	if (stat(scratch, &folder) != 0 || !S_ISDIR(folder.st_mode) ||
	    (shared && !(folder.st_mode & (S_IWGRP | S_IWOTH))))
		finding_add(arena, findings, FINDING_PROBLEM,
			    "make it there with mode 1777, or change scratch_dir",
			    "users cannot write in the scratch folder %s", scratch);
}

struct inspection inspect_node(struct arena *arena, const struct hello *hello, bool shared)
{
	struct inspection found = { .asked = true,
				    .version = product_version,
				    .has_cgroups = shared && cgroup_is_available(arena) };

	inspect_accounts(arena, &hello->inspection.residents, &found.findings);
	inspect_logind(arena, shared, &found.findings);
	inspect_files(arena, hello, shared, &found.findings);
	found.date_ms = clock_date_ms();
	return found;
}
