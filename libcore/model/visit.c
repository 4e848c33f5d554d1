#include "libcore/model/visit.h"

#include "libcore/base/text.h"
#include "libcore/model/orders.h"

SCHEMA(door, VALUE(1, door, node), VALUE(2, door, address), VALUE(3, door, host),
       VALUE(4, door, path), VALUE(5, door, attach), VALUES(6, door, ssh_options));

SCHEMA(doors, RECORDS(1, doors, list, door));

SCHEMA(window, VALUE(1, window, rows), VALUE(2, window, columns));

SCHEMA(visit, VALUES(1, visit, command), VALUES(2, visit, variables), VALUE(3, visit, folder),
       VALUE(4, visit, terminal), RECORD(5, visit, window, window));

SCHEMA(frame, CHOICE(1, frame, kind, FRAME_KIND_COUNT), VALUE(2, frame, data),
       RECORD(3, frame, window, window), VALUE(4, frame, status));

struct door door_of(struct arena *arena, const struct job *job, const struct node_record *node,
		    const char *head, struct text_list ssh_options)
{
	const char *name = text_is(node->settings.name, LOCAL_NODE) ? head : node->settings.name;

	return (struct door){
		.node = name,
		.address = text_or(node->settings.address, name),
		.host = node->premises.host,
		.path = arena_printf(
			arena, "%s/" DOOR_NAME,
			claim_folder(arena, node->premises.folder, job->id, job->attempt)),
		.attach = node->premises.attach,
		.ssh_options = ssh_options,
	};
}
