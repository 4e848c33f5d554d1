/* The agent of a personal instance: serves sched on standard input and output. */
#include "cmd/helper.h"
#include "libcore/node/agent.h"

static bool run(struct arena *arena, const struct text_list *arguments, struct error *err)
{
	return arguments->n ?
		       fail(err, ERROR_USAGE, "it is started by sched, and takes no arguments") :
		       agent_run(arena, false, err);
}

int main(int argc, char **argv)
{
	(void)argc;
	return helper_main("tickq-agent", run, argv);
}
