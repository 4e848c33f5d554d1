/* Runs a job's script, once its login shell has read the profile. */
#include "cmd/helper.h"
#include "libcore/node/start.h"

static bool run(struct arena *arena, const struct text_list *arguments, struct error *err)
{
	(void)arguments;
	start_after_profile(arena, err);
	return false;
}

int main(int argc, char **argv)
{
	(void)argc;
	return helper_main("tickq-start", run, argv);
}
