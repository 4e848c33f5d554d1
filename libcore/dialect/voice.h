/* How each dialect words what any command may have to say. */
#ifndef TICKQ_DIALECT_VOICE_H
#define TICKQ_DIALECT_VOICE_H

#include "libcore/model/request.h"

struct voice {
	/* For standard error; and the exit status. */
	struct text_list (*failure_lines)(struct arena *arena, const char *command,
					  const struct failure *failure);
	int (*failure_status)(enum error_kind kind);

	/* It names tickq and says "compatible". */
	const char *(*version)(struct arena *arena);
	bool version_is_on_stderr;
};

extern const struct voice voices[DIALECT_COUNT];

#endif
