#include "libcore/service/call.h"

bool handle_advice(struct txn *txn, struct call *call, struct error *err)
{
	(void)txn;
	(void)call;
	return fail(err, ERROR_USAGE, "this request is not served");
}
