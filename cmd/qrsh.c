#include "cmd/ge/session.h"
#include "cmd/remote_shell.h"

int main(int argc, char **argv)
{
	for (int i = 1; i < argc && *argv[i] == '-'; i++)
		if (text_is(argv[i], "-inherit"))
			return remote_shell_main("qrsh", argv);
	return ge_session_main(
		(struct command){
			.name = "qrsh",
			.usage = "[OPTION]... [COMMAND [ARGUMENT]...] | -inherit NODE COMMAND...",
			.summary = "Run a command, or a shell, as a job, with the streams of this "
				   "one." },
		argv);
}
