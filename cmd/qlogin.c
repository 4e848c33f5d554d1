#include "cmd/ge/session.h"

int main(int argc, char **argv)
{
	(void)argc;
	return ge_session_main(
		(struct command){ .name = "qlogin",
				  .usage = "[OPTION]...",
				  .summary = "Get a login shell on a node, as a job." },
		argv);
}
