/*
 * Running a command inside a job that is under way: an MPI rank, or the shell of qsub -I.
 *
 * Each part of a job has a door, a Unix socket at which its shepherd admits the job's owner alone.
 * The visitor starts tickq-attach on that node, by the owner's own ssh, and sends it a struct
 * visit. From then on both sides send frames, the last of which is FRAME_EXIT.
 */
#ifndef TICKQ_MODEL_VISIT_H
#define TICKQ_MODEL_VISIT_H

#include "libcore/model/job.h"
#include "libcore/model/node.h"

/* Names a file of the job's, with an encoded struct doors. */
#define DOORS_VARIABLE "TICKQ_DOORS"
#define DOOR_NAME "door"

#define PING_MS 10000 /* a visitor with a terminal is heard from this often */

struct door {
	const char *node, *address; /* its name in the node file; for ssh */
	const char *host, *path, *attach;
	struct text_list ssh_options;
};

struct doors {
	struct LIST_OF(struct door) list;
};

struct window {
	int64_t rows, columns;
};

struct visit {
	struct text_list command;   /* none for a login shell */
	struct text_list variables; /* laid over the job's */
	const char *folder;	    /* empty for the job's; so too if the node lacks it */
	bool terminal;
	struct window window;
};

enum frame_kind {
	FRAME_PING,
	FRAME_INPUT, /* empty at its end */
	FRAME_WINDOW,
	FRAME_OUTPUT,
	FRAME_ERROR,
	FRAME_EXIT,
	FRAME_EVICTED, /* in its place, to a terminal whose job is being ended */
	FRAME_KIND_COUNT
};

struct frame {
	enum frame_kind kind;
	struct bytes data;
	struct window window;
	int64_t status;
};

extern const struct schema door_schema, doors_schema, visit_schema, frame_schema;

/* `head` is the head's host name, and `ssh_options` are those that suit the job's owner. */
struct door door_of(struct arena *arena, const struct job *job, const struct node_record *node,
		    const char *head, struct text_list ssh_options);

#endif
