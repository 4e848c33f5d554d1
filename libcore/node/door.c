#include "libcore/node/door.h"

#include "libcore/base/file.h"
#include "libcore/base/process.h"
#include "libcore/base/text.h"
#include "libcore/model/visit.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#define REASON_LIMIT ((size_t)(4 * KIB))

struct handover {
	char byte;
	struct iovec data;
	_Alignas(struct cmsghdr) char control[CMSG_SPACE(2 * sizeof(int))];
	struct msghdr message;
};

/* A socket's address holds about 100 bytes, so the folder is named by a descriptor. */
static bool address_of(const char *folder, int *fd, struct sockaddr_un *address)
{
	*fd = open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
	*address = (struct sockaddr_un){ .sun_family = AF_UNIX };
	return *fd >= 0 && snprintf(address->sun_path, sizeof address->sun_path,
				    "/proc/self/fd/%d/" DOOR_NAME, *fd) > 0;
}

bool door_open(struct arena *arena, const char *claim, int *door, struct error *err)
{
	struct sockaddr_un address;
	int folder = -1;

	*door = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
	bool ok = (*door >= 0 && address_of(claim, &folder, &address) &&
		   bind(*door, (struct sockaddr *)&address, sizeof address) == 0 &&
		   chmod(arena_printf(arena, "%s/" DOOR_NAME, claim), 0666) == 0 &&
		   listen(*door, SOMAXCONN) == 0) ||
		  fail_errno(err, "cannot make a socket in %s", claim);
	fd_close(&folder);
	return ok;
}

int door_admit(int door, uid_t owner)
{
	static const char refusal[] = "the job belongs to another user";
	int visitor = accept4(door, NULL, NULL, SOCK_CLOEXEC);
	struct ucred caller;
	socklen_t size = sizeof caller;

	if (visitor < 0 || (getsockopt(visitor, SOL_SOCKET, SO_PEERCRED, &caller, &size) == 0 &&
			    caller.uid == owner))
		return visitor;
	BEST_EFFORT(send(visitor, refusal, strlen(refusal), MSG_DONTWAIT | MSG_NOSIGNAL));
	fd_close(&visitor);
	return -1;
}

static struct cmsghdr *lay_out(struct handover *handover)
{
	*handover = (struct handover){ .data = { &handover->byte, 1 } };
	handover->message = (struct msghdr){ .msg_iov = &handover->data,
					     .msg_iovlen = 1,
					     .msg_control = handover->control,
					     .msg_controllen = sizeof handover->control };
	return (struct cmsghdr *)(void *)handover->control;
}

static bool hand_over(struct arena *arena, int inside, struct error *err)
{
	static const int ends[] = { STDIN_FILENO, STDOUT_FILENO };
	struct buf reason = { .arena = arena };
	struct handover handover;
	struct cmsghdr *header = lay_out(&handover);

	*header = (struct cmsghdr){ CMSG_LEN(sizeof ends), SOL_SOCKET, SCM_RIGHTS };
	memcpy(CMSG_DATA(header), ends, sizeof ends);
	if (!process_ignore_user_signals())
		return fail_errno(err, "cannot set up signals");
	bool sent = sendmsg(inside, &handover.message, MSG_NOSIGNAL) == 1;
	bool closed_in_order = fd_read_all(inside, REASON_LIMIT, &reason);
	if (reason.size)
		return fail(err, ERROR_SYSTEM, "%s", buf_text(&reason));
	return (sent && closed_in_order) || fail(err, ERROR_SYSTEM, "the job is ending");
}

bool door_enter(struct arena *arena, const char *path, struct error *err)
{
	int inside = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0), folder = -1;
	struct sockaddr_un address;
	bool ok = inside >= 0 && address_of(path_folder(arena, path), &folder, &address) &&
		  connect(inside, (struct sockaddr *)&address, sizeof address) == 0;

	if (!ok && (errno == ENOENT || errno == ECONNREFUSED))
		error_set(err, ERROR_SYSTEM, "the job is no longer running there");
	else if (!ok)
		error_set_errno(err, "cannot reach the job at %s", path);
	ok = ok && hand_over(arena, inside, err);
	fd_close(&folder);
	fd_close(&inside);
	return ok;
}

bool door_receive(int socket, int ends[2], struct error *err)
{
	struct handover handover;
	const struct cmsghdr *header = lay_out(&handover);

	if (recvmsg(socket, &handover.message, MSG_CMSG_CLOEXEC) != 1 ||
	    header->cmsg_type != SCM_RIGHTS || header->cmsg_len != CMSG_LEN(2 * sizeof *ends))
		return fail(err, ERROR_SYSTEM, "the visitor has gone");
	memcpy(ends, handover.control + CMSG_LEN(0), 2 * sizeof *ends);
	return true;
}
