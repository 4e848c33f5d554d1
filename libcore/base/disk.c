#include "libcore/base/disk.h"

#include "libcore/base/account.h"
#include "libcore/base/file.h"
#include "libcore/base/process.h"
#include "libcore/base/text.h"
#include "libcore/base/units.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <mntent.h>
#include <sys/quota.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <unistd.h>

#define MOUNTS "/proc/self/mounts"

struct mount {
	const char *device, *folder, *type;
};
struct mount_list LIST_OF(struct mount);

static bool load_mounts(struct arena *arena, struct mount_list *mounts, struct error *err)
{
	FILE *table = setmntent(MOUNTS, "re");
	char line[3 * PATH_MAX];
	struct mntent entry;

	if (!table)
		return fail_errno(err, "cannot read %s", MOUNTS);
	while (getmntent_r(table, &entry, line, sizeof line))
		list_add(arena, mounts,
			 (struct mount){ arena_printf(arena, "%s", entry.mnt_fsname),
					 arena_printf(arena, "%s", entry.mnt_dir),
					 arena_printf(arena, "%s", entry.mnt_type) });
	BEST_EFFORT(endmntent(table));
	return arena_check(arena, err);
}

/*
 * Gives 0 or an errno. A tmpfs has no device, and a container may not show one: then by its folder.
 */
static int ask_kernel(const struct mount *mount, int type, id_t id, struct dqblk *answer)
{
	int command = (int)QCMD((unsigned)Q_GETQUOTA, (unsigned)type);

	if (quotactl(command, mount->device, (int)id, (caddr_t)answer) == 0)
		return 0;
	int code = errno;
	bool has_device = code == ENOENT ? access(mount->device, F_OK) == 0 :
					   code != ENOTBLK && code != ENODEV;
	if (!has_device)
		code = ENOTBLK;
#ifdef SYS_quotactl_fd
	int fd = has_device ? -1 : open(mount->folder, O_PATH | O_CLOEXEC);
	if (fd >= 0)
		code = syscall(SYS_quotactl_fd, fd, command, id, answer) == 0 ? 0 : errno;
	fd_close(&fd);
#endif
	/* XFS has no record of one who has neither files nor limits. */
	return code == ENOENT ? 0 : code;
}

static int64_t scaled(uint64_t count, uint64_t unit)
{
	return multiply_capped((int64_t)MIN(count, (uint64_t)INT64_MAX), (int64_t)unit);
}

static bool has_limit(const struct disk_quota *quota)
{
	return quota->bytes.soft || quota->bytes.hard || quota->files.soft || quota->files.hard;
}

static void add_quota(struct arena *arena, const struct mount *mount, int type, id_t id,
		      struct disk *disk)
{
	struct dqblk answer = { 0 };
	int code = ask_kernel(mount, type, id, &answer);
	struct disk_quota quota = {
		.is_group = type == GRPQUOTA,
		.bytes = { scaled(answer.dqb_curspace, 1), scaled(answer.dqb_bsoftlimit, KIB),
			   scaled(answer.dqb_bhardlimit, KIB), scaled(answer.dqb_btime, 1) },
		.files = { scaled(answer.dqb_curinodes, 1), scaled(answer.dqb_isoftlimit, 1),
			   scaled(answer.dqb_ihardlimit, 1), scaled(answer.dqb_itime, 1) },
	};

	if (code && code != ESRCH && code != ENOSYS && code != ENOTBLK && code != EOPNOTSUPP)
		disk->trouble = arena_printf(arena, "the kernel says \"%s\"", strerror(code));
	if (code || (quota.is_group && id != getgid() && !has_limit(&quota)))
		return;
	quota.name = quota.is_group ? group_name(arena, id) : process_user(arena);
	list_add(arena, &disk->quotas, quota);
}

/* For a file system whose quotas quotactl(2) does not see, the command that does. */
static const char *own_quota_tool(const char *type)
{
	static const char *const tools[][2] = {
		{ "nfs", "quota -s" },	    { "lustre", "lfs quota -h" },
		{ "gpfs", "mmlsquota" },    { "beegfs", "beegfs-ctl --getquota" },
		{ "zfs", "zfs userspace" }, { "btrfs", "btrfs qgroup show" },
	};

	for (size_t i = 0; i < COUNT_OF(tools); i++)
		if (text_after(type, tools[i][0]))
			return tools[i][1];
	return NULL;
}

static struct disk read_quotas(struct arena *arena, const struct mount *mount)
{
	struct disk disk = { mount->device, mount->folder, mount->type, .trouble = "" };
	int count = getgroups(0, NULL);
	gid_t *groups = arena_alloc(arena, (size_t)MAX(count, 1), sizeof *groups);
	const char *tool = own_quota_tool(mount->type);

	add_quota(arena, mount, USRQUOTA, getuid(), &disk);
	add_quota(arena, mount, GRPQUOTA, getgid(), &disk);
	count = groups && count > 0 ? getgroups(count, groups) : 0;
	for (int i = 0; i < count; i++)
		if (groups[i] != getgid())
			add_quota(arena, mount, GRPQUOTA, groups[i], &disk);
	if (tool)
		disk.trouble = arena_printf(arena, "%s keeps its own; try %s", mount->type, tool);
	if (disk.quotas.n)
		disk.trouble = "";
	disk.state = disk.quotas.n ? QUOTAS_ON : *disk.trouble ? QUOTAS_UNKNOWN : QUOTAS_OFF;
	return disk;
}

static bool read_room(const char *path, struct disk *disk)
{
	struct statvfs room;

	if (statvfs(path, &room) != 0)
		return false;
	disk->size = scaled(room.f_blocks, room.f_frsize);
	disk->free = scaled(room.f_bavail, room.f_frsize);
	return true;
}

/* A device may be mounted in several places. */
static bool is_listed(const struct disk_list *disks, const struct mount *mount)
{
	list_each (disk, disks)
		if (text_is(disk->mount, mount->folder) ||
		    (*mount->device == '/' && text_is(disk->device, mount->device)))
			return true;
	return false;
}

/* The deepest that is above the path; of those in one place, the last. */
static const struct mount *mount_of(const struct mount_list *mounts, const char *path)
{
	const struct mount *found = NULL;

	list_each (mount, mounts) {
		const char *rest = text_after(path, mount->folder);

		if (rest && (!*rest || *rest == '/' || text_is(mount->folder, "/")) &&
		    (!found || strlen(mount->folder) >= strlen(found->folder)))
			found = mount;
	}
	return found;
}

bool disks_add(struct arena *arena, const char *path, struct disk_list *disks, struct error *err)
{
	struct mount_list mounts = { 0 };
	char real[PATH_MAX];

	if (!realpath(path, real))
		return fail_errno(err, "cannot find the file system of %.200s", path);
	if (!load_mounts(arena, &mounts, err))
		return false;
	const struct mount *mount = mount_of(&mounts, real);
	if (!mount)
		return fail(err, ERROR_SYSTEM, "%s has no file system that holds %.200s; try df",
			    MOUNTS, path);
	if (is_listed(disks, mount))
		return true;
	struct disk disk = read_quotas(arena, mount);
	if (!read_room(real, &disk))
		return fail_errno(err, "cannot measure the file system of %.200s", path);
	list_add(arena, disks, disk);
	return true;
}

bool disks_add_limited(struct arena *arena, struct disk_list *disks, struct error *err)
{
	struct mount_list mounts = { 0 };

	if (!load_mounts(arena, &mounts, err))
		return false;
	list_each (mount, &mounts) {
		/* Not those of the network, where one dead server would hang the caller. */
		if (!text_after(mount->device, "/dev/") || is_listed(disks, mount))
			continue;
		struct disk disk = read_quotas(arena, mount);
		bool is_limited = false;
		list_each (quota, &disk.quotas)
			is_limited |= has_limit(quota);
		if (is_limited && read_room(mount->folder, &disk))
			list_add(arena, disks, disk);
	}
	return true;
}
