#include "libcore/service/client.h"

#include "libcore/base/clock.h"
#include "libcore/base/peer.h"
#include "libcore/base/process.h"
#include "libcore/base/product.h"
#include "libcore/base/text.h"
#include "libcore/service/usual_dialect.h"

#include <sys/wait.h>
#include <unistd.h>

#define REPLY_PATIENCE_MS (600 * SECOND_MS)
#define DELIVERIES 4
#define IN_DOUBT "; the request may have been carried out, so look with qstat before you repeat it"
#define FOLLOW_PATIENCE_MS (600 * SECOND_MS) /* for a head that is restarting */

bool client_open(struct client *client, struct error *err)
{
	struct service *service = &client->service;
	const char *head = getenv(HEAD_VARIABLE);

	if (client->is_open)
		return true;
	if (head && !text_is(head, process_host(&client->memory)))
		return fail(err, ERROR_SYSTEM,
			    "this job runs on another host than its spool; run the command there: "
			    "ssh %s ...",
			    head);
	client->is_open = instance_locate(&client->memory, &service->instance, err) &&
			  (service->instance.kind != INSTANCE_PERSONAL ||
			   service_open(service, &client->memory, err));
	return client->is_open;
}

static bool ask_in_process(struct client *client, struct arena *arena,
			   const struct request *request, struct reply *reply, struct error *err)
{
	const struct account self = { .name = process_user(arena),
				      .uid = getuid(),
				      .gid = getgid() };
	struct buf question = { .arena = arena }, answer = { .arena = arena };

	codec_encode(&question, &request_schema, request);
	if (!arena_check(arena, err))
		return false;
	if (!service_answer(&client->service, &self, buf_bytes(&question), &answer, err) ||
	    !codec_decode(arena, &reply_schema, buf_bytes(&answer), reply, err))
		return fail(err, ERROR_SYSTEM, "%s%s", err->text,
			    service_only_looks(request->kind) ? "" : IN_DOUBT);
	client->service.instance.notice = NULL;
	return true;
}

static struct text_list gate_command(struct arena *arena, const struct instance *instance)
{
	struct text_list gate = { 0 }, options = instance_user_ssh_options(arena, instance, NULL);

	list_add(arena, &gate,
		 instance->gate ? instance->gate : product_helper(arena, GATE_PROGRAM));
	text_add(arena, &options, "-oServerAliveInterval=5", "-oServerAliveCountMax=3", NULL);
	return instance->kind == INSTANCE_REMOTE ?
		       peer_ssh_command(arena, &options, instance->head, &gate) :
		       gate;
}

/* The gate cannot be killed by its caller; it had nothing left to do, and has had time to end. */
static void reap_gate(struct client *client)
{
	if (client->last_gate)
		BEST_EFFORT(waitpid(client->last_gate, NULL, 0));
	client->last_gate = 0;
}

/* The request is sent only after the greeting, so that it is known whether it may have arrived. */
static bool deliver(struct client *client, struct arena *arena, const struct request *request,
		    struct reply *reply, bool *sent, struct error *err)
{
	const struct instance *instance = &client->service.instance;
	struct text_list command = gate_command(arena, instance);
	bool remote = instance->kind == INSTANCE_REMOTE;
	struct peer gate;

	reap_gate(client);
	bool ok = peer_reach(&gate, &command, remote, err);
	*sent = ok;
	ok = ok && arena_check(arena, err) &&
	     channel_send(&gate.channel, &request_schema, request, err) &&
	     peer_await_message(&gate, arena, clock_boot_ms() + REPLY_PATIENCE_MS, err) &&
	     channel_take(&gate.channel, arena, &reply_schema, reply, err);
	peer_hang_up(&gate);
	if (ok && !remote)
		client->last_gate = gate.pid;
	else
		peer_end(&gate);
	return ok;
}

static bool ask_gate(struct client *client, struct arena *arena, struct request request,
		     struct reply *reply, struct error *err)
{
	const struct instance *instance = &client->service.instance;
	bool remote = instance->kind == INSTANCE_REMOTE, submitting = request_submits(&request);
	int deliveries =
		remote && (submitting || service_only_looks(request.kind)) ? DELIVERIES : 1;
	bool sent = true, in_doubt = false;

	if (remote && submitting && !random_hex(arena, 32, &request.submission.detail.token, err))
		return false;
	while (deliveries-- && sent) {
		if (deliver(client, arena, &request, reply, &sent, err))
			return true;
		if (!peer_may_recover(err))
			break;
		in_doubt |= sent && !service_only_looks(request.kind);
	}
	const char *cure = in_doubt ? IN_DOUBT : "";
	if (!remote)
		return fail(err, ERROR_SYSTEM, "%s%s%s", in_doubt ? "the gate: " : "", err->text,
			    cure);
	if (peer_was_refused(err))
		cure = "; your ssh there must work with no prompt, by a key of yours or by qadm "
		       "node add --host-based";
	return fail(err, ERROR_SYSTEM, "cannot ask the head, %s: %s%s", instance->head, err->text,
		    cure);
}

static bool ask(struct client *client, struct arena *arena, const struct request *request,
		struct reply *reply, struct error *err)
{
	if (client->service.instance.kind == INSTANCE_PERSONAL)
		return ask_in_process(client, arena, request, reply, err);

	void (*before)(int) = signal(SIGPIPE, SIG_IGN);
	if (before == SIG_ERR)
		return fail_errno(err, "cannot set up signals");
	bool ok = ask_gate(client, arena, *request, reply, err);
	BEST_EFFORT(signal(SIGPIPE, before));
	if (ok && client->service.instance.kind == INSTANCE_REMOTE && !reply->refused)
		usual_dialect_remember(arena, reply->dialect);
	return ok;
}

bool client_call(struct client *client, struct arena *arena, const struct request *request,
		 struct reply *reply, struct error *err)
{
	return client_open(client, err) && ask(client, arena, request, reply, err) &&
	       (request->leave_packed || reply_unpack(arena, reply, err));
}

bool client_follow(struct client *client, struct arena *arena, const char *id, bool until_door,
		   const volatile sig_atomic_t *interrupted, struct reply *reply, struct error *err)
{
	/* Each question costs a process, or a login. */
	static const int64_t slowest_us[] = { [INSTANCE_PERSONAL] = 250000,
					      [INSTANCE_SHARED] = 500000,
					      [INSTANCE_REMOTE] = 5000000 };
	const struct request request = { .kind = REQUEST_AWAIT,
					 .names = { &id, 1, 1 },
					 .history = true };
	int64_t began = clock_boot_ms(), answered = began;

	while (!*interrupted) {
		clock_nap_us(MIN(2000 + (clock_boot_ms() - began) * 1000 / 4,
				 slowest_us[client->service.instance.kind]));
		arena_free(arena);
		if (!client_call(client, arena, &request, reply, err)) {
			if (client->service.instance.kind == INSTANCE_REMOTE &&
			    peer_may_recover(err) &&
			    clock_boot_ms() < answered + FOLLOW_PATIENCE_MS)
				continue;
			return fail(err, ERROR_SYSTEM, "cannot follow job %s: %s", id, err->text);
		}
		if (!reply->jobs.n)
			return fail(err, ERROR_SYSTEM, "cannot follow job %s: %s", id,
				    text_or(reply->failures.n ? reply->failures.at->text : "",
					    "its record was deleted"));
		if (reply->jobs.at->state == JOB_FINISHED || (until_door && *reply->door.path))
			return true;
		answered = clock_boot_ms();
	}
	return fail(err, ERROR_SYSTEM, "interrupted");
}

void client_close(struct client *client)
{
	service_close(&client->service);
	arena_free(&client->memory);
	reap_gate(client);
	*client = (struct client){ 0 };
}
