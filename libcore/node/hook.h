/*
 * The administrator's programs on a node: "prologue", "epilogue" and "health-check". They have
 * fixed names in one folder, so that the head cannot choose what root runs.
 */
#ifndef TICKQ_NODE_HOOK_H
#define TICKQ_NODE_HOOK_H

#include "libcore/base/codec.h"
#include "libcore/base/errand.h"

enum hook { HOOK_PROLOGUE, HOOK_EPILOGUE, HOOK_HEALTH_CHECK, HOOK_COUNT };

extern const char *const hook_names[HOOK_COUNT];

struct hook_call {
	const char *path; /* empty if there is no such program */
	struct text_list arguments, variables;
	int64_t patience_s;
	bool must_be_roots;
};

extern const struct schema hook_call_schema;

/* In a shared instance `folder` is ignored. */
struct hook_call hook_find(struct arena *arena, bool shared, const char *folder, enum hook hook);

/* Whether it could be started. True if there is none. */
MUST_CHECK bool hook_check(struct arena *arena, const struct hook_call *call, struct error *err);
MUST_CHECK bool hook_start(struct arena *arena, const struct hook_call *call, struct errand *errand,
			   struct error *err);

/* Starts it, if there is one, and leaves it to itself. */
void hook_run_unwatched(struct arena *arena, const struct hook_call *call);

#endif
