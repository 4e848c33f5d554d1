#include "libcore/model/advice.h"

SCHEMA(advice_query, VALUE(1, advice_query, unset));
SCHEMA(advice, VALUE(1, advice, unset));
