/*
 * Carrying a job's files in and out, in a child of the shepherd that has become the owner.
 *
 * Afterwards it removes the copies that it brought in, and the files that it took out; but none
 * that has changed, and nothing at all if a copy failed or a file was its own destination.
 */
#ifndef TICKQ_NODE_PORTER_H
#define TICKQ_NODE_PORTER_H

#include "libcore/node/workspace.h"

enum chore {
	CHORE_IN,
	CHORE_UNDO, /* the script has not run */
	CHORE_OUT,
	CHORE_OUT_WELL,	   /* the script has succeeded */
	CHORE_OUT_FOR_NOW, /* a later run will want the files, so none is removed */
};

/* `remark` gets what the owner should know of a chore that was done. */
MUST_CHECK bool porter_do(struct arena *arena, enum chore chore, const struct launch *launch,
			  const struct workspace *workspace, struct buf *remark, struct error *err);

#endif
