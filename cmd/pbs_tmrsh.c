#include "cmd/remote_shell.h"

int main(int argc, char **argv)
{
	(void)argc;
	return remote_shell_main("pbs_tmrsh", argv);
}
