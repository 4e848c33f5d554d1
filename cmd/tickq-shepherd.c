/* usage: tickq-shepherd CLAIM [--shared]. Tends one job; if shared, runs it as its owner. */
#include "cmd/helper.h"
#include "libcore/base/product.h"
#include "libcore/base/text.h"
#include "libcore/node/shepherd.h"

static bool run(struct arena *arena, const struct text_list *arguments, struct error *err)
{
	bool shared = arguments->n == 2 && text_is(arguments->at[1], "--shared");

	if (arguments->n != 1U + shared || *arguments->at[0] == '-')
		return fail(err, ERROR_USAGE, "it is started by tickq-agent, not by hand");
	return shepherd_run(arena, arguments->at[0], shared, err);
}

int main(int argc, char **argv)
{
	(void)argc;
	return helper_main(SHEPHERD_PROGRAM, run, argv);
}
