#include "libcore/service/client.h"

#include "libcore/base/process.h"

static bool connect_once(struct client *client, struct error *err)
{
	struct service *service = &client->service;

	if (service->spool)
		return true;
	client->user = process_user(&client->memory);
	return instance_locate(&client->memory, &service->instance, err) &&
	       spool_open(&client->memory, service->instance.spool_folder, &service->spool, err);
}

bool client_call(struct client *client, struct arena *arena, const struct request *request,
		 struct reply *reply, struct error *err)
{
	struct buf question = { .arena = arena }, answer = { .arena = arena };
	struct instance *instance = &client->service.instance;

	codec_encode(&question, &request_schema, request);
	if (!arena_check(arena, err) || !connect_once(client, err) ||
	    !service_answer(&client->service, client->user, buf_bytes(&question), &answer, err) ||
	    !codec_decode(arena, &reply_schema, buf_bytes(&answer), reply, err))
		return false;
	if (instance->notice)
		list_add(arena, &reply->warnings, instance->notice);
	instance->notice = NULL;
	return true;
}

void client_close(struct client *client)
{
	spool_close(client->service.spool);
	arena_free(&client->memory);
	*client = (struct client){ 0 };
}
