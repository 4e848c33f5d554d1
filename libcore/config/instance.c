#include "libcore/config/instance.h"

#include "libcore/base/file.h"
#include "libcore/base/hostrange.h"
#include "libcore/base/privilege.h"
#include "libcore/base/process.h"
#include "libcore/base/product.h"
#include "libcore/base/text.h"

#include <pwd.h>
#include <unistd.h>

#define CONFIG_NAME "tickq.conf"

const struct instance shared_instance = {
	.kind = INSTANCE_SHARED,
	.home = SITE_SETTINGS,
	.config_path = SITE_CONFIG,
	.log_path = SITE_LOGS "/tickq.log",
	.spool_folder = SITE_SPOOL,
};

static bool default_home(struct arena *arena, const char **home, struct error *err)
{
	const char *state = getenv("XDG_STATE_HOME"), *own = getenv("HOME");

	if (state && *state == '/') {
		*home = arena_printf(arena, "%s/tickq", state);
		return true;
	}
	if (!own || *own != '/') {
		const struct passwd *account = getpwuid(getuid());

		if (!account)
			return fail(err, ERROR_SYSTEM,
				    "you have no home folder; set TICKQ_HOME to a folder of yours");
		own = account->pw_dir;
	}
	*home = arena_printf(arena, "%s/.local/state/tickq", own);
	return true;
}

static bool find_home(struct arena *arena, const char **home, struct error *err)
{
	const char *chosen = getenv("TICKQ_HOME"), *here;

	if (!chosen || !*chosen)
		return default_home(arena, home, err);
	*home = chosen;
	if (*chosen == '/')
		return true;
	if (!process_folder(arena, &here, err))
		return false;
	*home = arena_printf(arena, "%s/%s", here, chosen);
	return true;
}

static bool move_to_local_disk(struct arena *arena, struct instance *instance, const char *kind,
			       struct error *err)
{
	const char *usual, *local;

	if (!default_home(arena, &usual, err) || !text_is(usual, instance->home))
		return fail(err, ERROR_SYSTEM,
			    "TICKQ_HOME %s is on %s, where the spool is not safe; choose a folder "
			    "on a local disk",
			    instance->home, kind);
	if (!folder_on_local_disk(arena, &local, err))
		return false;
	instance->spool_folder = arena_printf(arena, "%s/spool", local);
	if (network_file_system(local))
		return fail(err, ERROR_SYSTEM,
			    "both %s and %s are on the network, where the spool is not safe; set "
			    "TICKQ_HOME to a folder on a local disk",
			    instance->home, local);
	if (!is_folder(instance->spool_folder))
		instance->notice =
			arena_printf(arena, "%s is on %s, so this host keeps your jobs in %s",
				     instance->home, kind, instance->spool_folder);
	return true;
}

static bool locate_personal(struct arena *arena, struct instance *instance, struct error *err)
{
	if (!find_home(arena, &instance->home, err))
		return false;
	if (!folder_make(arena, instance->home, err))
		return fail(err, ERROR_SYSTEM,
			    "%s; set TICKQ_HOME to a folder that you can write in", err->text);
	instance->config_path = arena_printf(arena, "%s/" CONFIG_NAME, instance->home);
	instance->spool_folder = arena_printf(arena, "%s/spool", instance->home);

	const char *kind = network_file_system(instance->home);
	if (kind && !move_to_local_disk(arena, instance, kind, err))
		return false;
	instance->log_path = arena_printf(arena, "%s/tickq.log", instance->spool_folder);
	return arena_check(arena, err) && folder_make_private(arena, instance->spool_folder, err);
}

static bool locate_head(struct arena *arena, struct instance *instance, struct error *err)
{
	struct text_list lines = text_split(arena, file_peek(arena, SITE_HEAD_FILE), '\n');

	if (lines.n < 2 || !host_name_is_valid(lines.at[0]) || *lines.at[1] != '/')
		return fail(err, ERROR_CONFIG,
			    SITE_HEAD_FILE " does not name the head and its gate; an administrator "
					   "can write it anew with qadm node add");
	*instance = (struct instance){ INSTANCE_REMOTE, .head = lines.at[0], .gate = lines.at[1] };
	return true;
}

static enum instance_kind kind_in_use(void)
{
	if (text_given(getenv("TICKQ_HOME")))
		return INSTANCE_PERSONAL;
	if (access(SITE_HEAD_FILE, F_OK) == 0)
		return INSTANCE_REMOTE;
	/* Either will do, as an editor may remove the first for a moment. */
	return access(SITE_CONFIG, F_OK) == 0 || access(SITE_KNOWN_HOSTS, F_OK) == 0 ?
		       INSTANCE_SHARED :
		       INSTANCE_PERSONAL;
}

bool instance_locate(struct arena *arena, struct instance *instance, struct error *err)
{
	enum instance_kind kind = kind_in_use();

	*instance = kind == INSTANCE_SHARED ? shared_instance : (struct instance){ 0 };
	return kind == INSTANCE_SHARED ||
	       (kind == INSTANCE_REMOTE ? locate_head : locate_personal)(arena, instance, err);
}

const char *instance_config_path(struct arena *arena)
{
	enum instance_kind kind = kind_in_use();
	struct error ignored;
	const char *home;

	if (kind != INSTANCE_PERSONAL)
		return kind == INSTANCE_SHARED ? SITE_CONFIG : NULL;
	return find_home(arena, &home, &ignored) ? path_within(arena, home, CONFIG_NAME) : "";
}

bool instance_read_config(struct arena *arena, const struct instance *instance, struct bytes *text,
			  struct error *err)
{
	if (!config_read(arena, instance->config_path, text, err))
		return false;
	if (instance->kind == INSTANCE_PERSONAL)
		return true;
	if (!text->size)
		return fail(err, ERROR_CONFIG, "%s is missing or empty; put it back",
			    instance->config_path);
	return privilege_check_roots(arena, instance->config_path, err);
}

bool instance_parse_config(struct arena *arena, const struct instance *instance, struct bytes text,
			   struct config *config, struct error *err)
{
	if (instance->kind == INSTANCE_PERSONAL)
		return config_parse(arena, instance->config_path, text, config, err);
	if (!text.size)
		return fail(err, ERROR_CONFIG,
			    "%s cannot be used, and there is no earlier one; qadm check says why",
			    instance->config_path);
	if (!config_parse(arena, instance->config_path, text, config, err))
		return false;
	config->autostart = false;
	config->policy.ignore_projects = !config->policy.projects.n;
	return true;
}

struct text_list instance_user_ssh_options(struct arena *arena, const struct instance *instance,
					   const struct node *node)
{
	struct text_list options = { 0 };

	if (instance->kind == INSTANCE_PERSONAL)
		return node ? node->ssh_options : options;
	list_add(arena, &options,
		 "-oGlobalKnownHostsFile=" SITE_KNOWN_HOSTS " /etc/ssh/ssh_known_hosts");
	if (node && *node->address)
		list_add(arena, &options, arena_printf(arena, "-oHostKeyAlias=%s", node->name));
	return options;
}
