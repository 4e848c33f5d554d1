#include "libcore/model/chronicle.h"

SCHEMA(chronicle_query, VALUE(1, chronicle_query, unset));
SCHEMA(chronicle, VALUE(1, chronicle, unset));
