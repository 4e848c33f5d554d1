#include "libcore/model/dialect.h"

#include <strings.h>

const char *const dialect_names[DIALECT_COUNT] = { "pbs", "torque", "ge" };

bool dialect_parse(const char *what, const char *text, enum dialect *dialect, struct error *err)
{
	static const struct {
		const char *name;
		enum dialect dialect;
	} known[] = { { "pbs", DIALECT_PBS },	   { "openpbs", DIALECT_PBS },
		      { "pbspro", DIALECT_PBS },   { "torque", DIALECT_TORQUE },
		      { "ge", DIALECT_GE },	   { "sge", DIALECT_GE },
		      { "gridengine", DIALECT_GE } };

	for (size_t i = 0; i < COUNT_OF(known); i++) {
		if (strcasecmp(text, known[i].name) == 0) {
			*dialect = known[i].dialect;
			return true;
		}
	}
	return fail(err, ERROR_CONFIG, "%s must be pbs, torque or ge, and not \"%.80s\"", what,
		    text);
}
