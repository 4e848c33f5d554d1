#include "libcore/service/service.h"

#include "libcore/base/clock.h"
#include "libcore/base/text.h"
#include "libcore/service/access.h"
#include "libcore/service/call.h"
#include "libcore/service/wake.h"
#include "spool/journal.h"
#include "spool/site.h"

#include <sys/resource.h>

enum {
	WRITES = 1 << 0,
	NEEDS_CONFIG = 1 << 1, /* the others, and all in a shared instance, use the last good one */
	WATCHES = 1 << 2,      /* says so if no scheduler is tending the jobs */
	IDENTIFIES = 1 << 3,   /* needs the caller's groups, as all that write do */
};

static bool handle_nothing(struct txn *txn, struct call *call, struct error *err)
{
	(void)txn;
	(void)call;
	(void)err;
	return true;
}

static const struct {
	handler_fn *handle;
	unsigned traits;
} handlers[REQUEST_KIND_COUNT] = {
	[REQUEST_SUBMIT] = { handle_submit, WRITES | NEEDS_CONFIG },
	[REQUEST_DRY_RUN] = { handle_dry_run, NEEDS_CONFIG | IDENTIFIES },
	[REQUEST_DELETE] = { handle_change, WRITES },
	[REQUEST_HOLD] = { handle_change, WRITES },
	[REQUEST_RELEASE] = { handle_change, WRITES },
	[REQUEST_ALTER] = { handle_change, WRITES | NEEDS_CONFIG },
	[REQUEST_SIGNAL] = { handle_change, WRITES },
	[REQUEST_SUSPEND] = { handle_change, WRITES },
	[REQUEST_RESUME] = { handle_change, WRITES },
	[REQUEST_LIST] = { handle_list, WATCHES },
	[REQUEST_AWAIT] = { handle_await, 0 },
	[REQUEST_TRACE] = { handle_trace, 0 },
	[REQUEST_QUEUES] = { handle_queues, WATCHES },
	[REQUEST_NODES] = { handle_nodes, NEEDS_CONFIG },
	[REQUEST_MARK_NODES] = { handle_mark_nodes, WRITES },
	[REQUEST_RERUN] = { handle_change, WRITES },
	[REQUEST_SHARES] = { handle_shares, 0 },
	[REQUEST_GRANT] = { handle_grant, WRITES },
	[REQUEST_RESERVE] = { handle_reserve, WRITES | NEEDS_CONFIG },
	[REQUEST_RESERVATIONS] = { handle_reservations, 0 },
	[REQUEST_UNRESERVE] = { handle_unreserve, WRITES },
	[REQUEST_STANDING] = { handle_standing, IDENTIFIES },
	[REQUEST_SUMMARY] = { handle_summary, IDENTIFIES },
	[REQUEST_ADVICE] = { handle_advice, IDENTIFIES | WATCHES },
	[REQUEST_HISTORY] = { handle_history, IDENTIFIES },
	[REQUEST_CHRONICLE] = { handle_chronicle, IDENTIFIES },
	[REQUEST_POST] = { handle_post, WRITES | NEEDS_CONFIG },
	[REQUEST_LEDGER] = { handle_ledger, IDENTIFIES },
	[REQUEST_GAUSSIAN] = { handle_gaussian, NEEDS_CONFIG },
	[REQUEST_FIT] = { handle_fit, NEEDS_CONFIG | IDENTIFIES },
	[REQUEST_RESUBMIT] = { handle_submit, WRITES | NEEDS_CONFIG },
	[REQUEST_DIALECT] = { handle_nothing, 0 },
	[REQUEST_LIVE] = { handle_live, WATCHES },
};

bool service_only_looks(enum request_kind kind)
{
	return !(handlers[kind].traits & WRITES);
}

static bool load_config(const struct service *service, struct call *call,
			struct text_list *warnings, struct error *err)
{
	const struct instance *instance = &service->instance;
	struct arena *arena = call->arena;

	if (instance_read_config(arena, instance, &call->config_text, err) &&
	    instance_parse_config(arena, instance, call->config_text, &call->config, err))
		return true;
	if (handlers[call->request.kind].traits & NEEDS_CONFIG &&
	    instance->kind == INSTANCE_PERSONAL)
		return false;
	list_add(arena, warnings,
		 arena_printf(arena, "%s; keeping the last good configuration",
			      error_line(arena, err)));
	return spool_read(service->spool, arena, good_config_load, &call->config_text, err) &&
	       instance_parse_config(arena, instance, call->config_text, &call->config, err);
}

static bool transact(struct txn *txn, void *context, struct error *err)
{
	struct call *call = context;

	call->reply = (struct reply){ .server = spool_identity(txn->spool)->server,
				      .now = txn->now,
				      .now_ms = txn->now_ms };
	call->changed = call->is_half_done = false;
	if (call->writes && !call->is_manager)
		call->deadline = clock_boot_ms() + WRITE_PATIENCE_S * SECOND_MS;
	txn->policy = &call->config.policy;
	return handlers[call->request.kind].handle(txn, call, err);
}

static void follow_up(const struct service *service, struct call *call, struct text_list *warnings)
{
	struct error err;

	list_each (job, &call->reply.jobs)
		scheduler_note_need(&call->need, job, call->reply.now);
	if (handlers[call->request.kind].traits & WATCHES)
		scheduler_check(call->arena, &service->instance, call->config.autostart, call->need,
				&call->reply);
	if (call->changed)
		scheduler_ring(call->arena, &service->instance, call->config.autostart);
	if (call->config.autostart && (call->changed || call->request.kind == REQUEST_AWAIT) &&
	    !scheduler_ensure(call->arena, &service->instance, spool_identity(service->spool)->id,
			      &err))
		list_add(call->arena, warnings,
			 arena_printf(call->arena, "%s; run sched yourself", err.text));
}

/* Or a user could keep what they do out of the log. */
static bool check_can_log(const struct call *call, struct error *err)
{
	struct rlimit size;

	return call->instance->kind == INSTANCE_PERSONAL || getrlimit(RLIMIT_FSIZE, &size) != 0 ||
	       size.rlim_cur >= 2 * JOURNAL_LIMIT ||
	       fail(err, ERROR_SYSTEM,
		    "your limit on the size of files (ulimit -f) is too low for the spool and its "
		    "log; use a shell without it");
}

static bool serve(const struct service *service, struct call *call, struct text_list *warnings,
		  struct error *err)
{
	struct text_list *told = warnings;

	/* qsub's standard error may be silent, but the job's comment is not. */
	if (call->request.kind == REQUEST_SUBMIT)
		told = &call->request.submission.detail.notices;
	if (service->instance.notice)
		list_add(call->arena, told, service->instance.notice);
	if (!load_config(service, call, warnings, err))
		return false;
	call->writes = handlers[call->request.kind].traits & WRITES;
	if ((call->writes || handlers[call->request.kind].traits & IDENTIFIES ||
	     call->request.own_projects) &&
	    !access_identify(call, err))
		return false;
	if (call->writes)
		return check_can_log(call, err) &&
		       spool_write(service->spool, call->arena, transact, call, err);
	return spool_read(service->spool, call->arena, transact, call, err);
}

bool service_open(struct service *service, struct arena *arena, struct error *err)
{
	const struct instance *instance = &service->instance;
	const struct spool_options options = { instance->spool_folder, instance->log_path,
					       .ends_stuck_holders =
						       instance->kind == INSTANCE_SHARED };

	return spool_open(arena, &options, &service->spool, err);
}

void service_close(struct service *service)
{
	spool_close(service->spool);
}

const char *service_last_words(void)
{
	return spool_last_words();
}

bool service_answer(const struct service *service, const struct account *caller,
		    struct bytes request, struct buf *reply, struct error *err)
{
	struct call call = { .instance = &service->instance,
			     .account = caller,
			     .caller = caller->name,
			     .arena = reply->arena };
	struct text_list warnings = { 0 };

	if (codec_decode(call.arena, &request_schema, request, &call.request, err) &&
	    serve(service, &call, &warnings, err)) {
		follow_up(service, &call, &warnings);
	} else {
		call.reply = (struct reply){ .server = spool_identity(service->spool)->server,
					     .refused = true };
		call_add_failure(&call, "", err);
	}
	list_each (warning, &warnings)
		list_add(call.arena, &call.reply.warnings, *warning);
	list_each (job, &call.reply.jobs)
		access_censor_note(&call, job);
	call.reply.dialect = call.config.dialect;
	call.reply.spool_folder = service->instance.spool_folder;
	codec_encode(reply, &reply_schema, &call.reply);
	return arena_check(call.arena, err);
}
