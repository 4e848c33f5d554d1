#include "libcore/config/instance.h"

#include "libcore/base/file.h"
#include "libcore/base/process.h"
#include "libcore/base/text.h"

#include <pwd.h>
#include <sys/vfs.h>
#include <unistd.h>

/* LMDB's locks and shared map are not safe on these. */
static const char *network_file_system(const char *path)
{
	static const struct {
		uint32_t magic;
		const char *name;
	} kinds[] = {
		{ 0x6969, "NFS" },	  { 0x517b, "SMB" },	    { 0xff534d42, "SMB" },
		{ 0xfe534d42, "SMB" },	  { 0x0bd00bd0, "Lustre" }, { 0x47504653, "GPFS" },
		{ 0x19830326, "BeeGFS" }, { 0x00c36400, "CephFS" }, { 0x5346414f, "AFS" },
		{ 0x6b414653, "AFS" },	  { 0xaad7aaea, "PanFS" },
	};
	struct statfs status;

	if (statfs(path, &status) != 0)
		return NULL;
	for (size_t i = 0; i < COUNT_OF(kinds); i++)
		if ((uint32_t)status.f_type == kinds[i].magic)
			return kinds[i].name;
	return NULL;
}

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

bool instance_locate(struct arena *arena, struct instance *instance, struct error *err)
{
	*instance = (struct instance){ 0 };
	if (!find_home(arena, &instance->home, err))
		return false;
	if (!folder_make(arena, instance->home, err))
		return fail(err, ERROR_SYSTEM,
			    "%s; set TICKQ_HOME to a folder that you can write in", err->text);
	instance->config_path = arena_printf(arena, "%s/tickq.conf", instance->home);
	instance->spool_folder = arena_printf(arena, "%s/spool", instance->home);

	const char *kind = network_file_system(instance->home);
	if (kind && !move_to_local_disk(arena, instance, kind, err))
		return false;
	return arena_check(arena, err) && folder_make_private(arena, instance->spool_folder, err);
}
