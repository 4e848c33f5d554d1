/* The language of qmgr, of which only what looks is carried out. */
#ifndef TICKQ_DIALECT_PBS_MANAGER_H
#define TICKQ_DIALECT_PBS_MANAGER_H

#include "libcore/base/buf.h"
#include "libcore/model/request.h"

enum manager_verb { VERB_LIST, VERB_PRINT, VERB_ACTIVE, VERB_CHANGE, VERB_HELP, VERB_QUIT };

enum manager_object {
	OBJECT_SERVER,
	OBJECT_SCHED,
	OBJECT_QUEUE,
	OBJECT_NODE,
	OBJECT_RESOURCE,
	OBJECT_HOOK,
	OBJECT_COUNT
};

struct manager_command {
	enum manager_verb verb;
	enum manager_object object;
	struct text_list names;	     /* none means all */
	bool names_given;	     /* if only as @SERVER */
	struct text_list attributes; /* to show, or to change; without any values */
};

/* The commands of a line, without its comment. */
struct text_list manager_split(struct arena *arena, const char *line);
MUST_CHECK bool manager_parse(struct arena *arena, const char *text,
			      struct manager_command *command, struct error *err);

/* How to make that change in tickq. */
const char *manager_cure(struct arena *arena, const struct manager_command *command);

/* From the replies to REQUEST_QUEUES and, for nodes, REQUEST_NODES. Returns the unknown names. */
struct text_list manager_show(const struct manager_command *command, const struct reply *site,
			      const struct reply *nodes, enum dialect dialect, struct buf *out);

#endif
