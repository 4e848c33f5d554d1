#include "libcore/dialect/voice.h"

#include "libcore/dialect/ge/words.h"
#include "libcore/dialect/pbs/words.h"
#include "libcore/dialect/torque/words.h"

const struct voice voices[DIALECT_COUNT] = {
	[DIALECT_PBS] = { pbs_failure_lines, pbs_failure_status, pbs_version_line },

	[DIALECT_TORQUE] = { torque_failure_lines, torque_failure_status, torque_version_lines,
			     true },

	[DIALECT_GE] = { ge_failure_lines, ge_failure_status, ge_version_line },
};
