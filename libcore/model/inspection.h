/* What qadm check asks of a node, and what it finds there and on the head. */
#ifndef TICKQ_MODEL_INSPECTION_H
#define TICKQ_MODEL_INSPECTION_H

#include "libcore/base/codec.h"

enum severity { FINDING_OK, FINDING_WARNING, FINDING_PROBLEM, SEVERITY_COUNT };

struct finding {
	enum severity severity;
	const char *text, *cure;
};
struct finding_list LIST_OF(struct finding);

/* An account, as the head sees it. */
struct resident {
	const char *name;
	int64_t id;
	int64_t home_inode; /* 0 if it has no home there; NFS keeps the number */
};
struct resident_list LIST_OF(struct resident);

struct inspection {
	bool asked;
	struct resident_list residents;
	const char *scratch_folder;

	/* The node's answer. */
	const char *version;
	int64_t date_ms;
	bool has_cgroups;
	struct finding_list findings;
};

extern const struct schema inspection_schema;

/* With no `cure`, one in the text is taken, which follows "; " as in any error. */
void finding_add(struct arena *arena, struct finding_list *findings, enum severity severity,
		 const char *cure, const char *format, ...) PRINTF_LIKE(5, 6);

#endif
