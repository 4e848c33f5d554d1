#include "cmd/ge/site.h"

static void add_named_queue(struct arena *arena, const char **pattern, struct ge_site *site)
{
	const char *name = ge_absent_queue(arena, site, *pattern);

	if (name && text_is(name, "default"))
		*pattern =
			arena_printf(arena, "%s%s", site->queues.at->name, *pattern + strlen(name));
	else if (name && !site->house.has_queues)
		list_add(arena, &site->queues,
			 (struct queue){ name, .enabled = true, .started = true });
}

bool ge_site_fetch(struct cli *cli, struct text_list *patterns, struct ge_site *site,
		   struct error *err)
{
	struct reply reply;

	if (!cli_call(cli, &(struct request){ REQUEST_QUEUES }, &reply, err))
		return false;
	*site = (struct ge_site){ reply.house, reply.queues };
	list_each (pattern, patterns)
		add_named_queue(&cli->arena, pattern, site);
	if (!cli_call(cli, &(struct request){ REQUEST_NODES }, &site->nodes, err))
		return false;
	site->instances = ge_instances(&cli->arena, &site->queues, &site->nodes);
	return arena_check(&cli->arena, err);
}
