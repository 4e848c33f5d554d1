#include "libcore/service/call.h"

bool handle_post(struct txn *txn, struct call *call, struct error *err)
{
	(void)txn;
	(void)call;
	return fail(err, ERROR_USAGE, "this request is not served");
}

bool handle_ledger(struct txn *txn, struct call *call, struct error *err)
{
	(void)txn;
	(void)call;
	return fail(err, ERROR_USAGE, "this request is not served");
}
