#include "libcore/service/client.h"

#include "libcore/base/process.h"
#include "libcore/base/text.h"

bool client_open(struct client *client, struct error *err)
{
	struct service *service = &client->service;

	if (service->spool)
		return true;
	const char *head = getenv(HEAD_VARIABLE);
	if (head && !text_is(head, process_host(&client->memory)))
		return fail(err, ERROR_SYSTEM,
			    "this job runs on another host than its spool; run the command there: "
			    "ssh %s ...",
			    head);
	client->user = process_user(&client->memory);
	return instance_locate(&client->memory, &service->instance, err) &&
	       spool_open(&client->memory, service->instance.spool_folder, &service->spool, err);
}

bool client_call(struct client *client, struct arena *arena, const struct request *request,
		 struct reply *reply, struct error *err)
{
	struct buf question = { .arena = arena }, answer = { .arena = arena };

	codec_encode(&question, &request_schema, request);
	if (!arena_check(arena, err) || !client_open(client, err) ||
	    !service_answer(&client->service, client->user, buf_bytes(&question), &answer, err) ||
	    !codec_decode(arena, &reply_schema, buf_bytes(&answer), reply, err))
		return false;
	client->service.instance.notice = NULL;
	return true;
}

void client_close(struct client *client)
{
	spool_close(client->service.spool);
	arena_free(&client->memory);
	*client = (struct client){ 0 };
}
