/*
 * Copying trees of files, and removing them once that is safe. For a process that has become a
 * job's owner. A SIGTERM, which must be blocked, makes the work fail soon and leave no half file.
 */
#ifndef TICKQ_NODE_CARGO_H
#define TICKQ_NODE_CARGO_H

#include "libcore/base/codec.h"

#define SECOND_NS 1000000000

/* A file as it was seen, by which a change can be told. */
struct stamp {
	const char *path;
	const char *original; /* if set, it is to stay when that is gone */
	int64_t inode, size, modified_ns, changed_ns;
	bool is_folder, is_link;
};
struct stamp_list LIST_OF(struct stamp);

struct cargo {
	struct arena *arena;
	struct stamp_list made; /* what was not there before; a folder precedes its contents */
	bool moves;		/* the source is ours, and on the same file system */
	bool spares;		/* files that are there already stay as they are */
	bool met_itself;	/* some source was its own destination */
};

extern const struct schema cargo_schema;

MUST_CHECK bool cargo_may_go_on(struct error *err);

/* Adds the names of what the folder holds. */
MUST_CHECK bool cargo_list(struct arena *arena, const char *path, struct text_list *names,
			   struct error *err);

/* Makes the folder and its parents as needed. */
MUST_CHECK bool cargo_make_folder(struct cargo *cargo, const char *path, struct error *err);

/*
 * Makes `to` a copy of `from`, with modes and times; a folder is merged. Each file appears whole,
 * and is on the disk. Links are followed in these two paths, and copied below them.
 */
MUST_CHECK bool cargo_copy(struct cargo *cargo, const char *from, const char *to,
			   struct error *err);

/* Adds the tree. A link at its top is left out, with what it leads to. */
MUST_CHECK bool cargo_survey(struct arena *arena, const char *path, struct stamp_list *stamps,
			     struct error *err);

/* Whether nothing, not even a copy onto itself, has touched it. */
bool stamp_is_untouched(const struct stamp *stamp);

/* Removes the files whose contents are as they were, and the folders that this leaves empty. */
void cargo_remove(const struct stamp_list *stamps);

#endif
