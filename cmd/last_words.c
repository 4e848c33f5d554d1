#include "cmd/last_words.h"

#include "libcore/base/file.h"
#include "libcore/service/service.h"

#include <unistd.h>

static const int crashes[] = { SIGBUS, SIGSEGV, SIGABRT, SIGFPE };
static struct sigaction earlier[COUNT_OF(crashes)];
static const char *speaker;

static void say(const char *text)
{
	BEST_EFFORT(fd_write_all(STDERR_FILENO, text, strlen(text)));
}

static void on_crash(int number, siginfo_t *cause, void *context)
{
	const char *words = service_last_words();

	(void)context;
	if (words) {
		say(speaker ? speaker : "");
		say(speaker ? ": " : "");
		say(words);
		say("\n");
		_exit(1);
	}
	for (size_t i = 0; i < COUNT_OF(crashes); i++)
		BEST_EFFORT(sigaction(crashes[i], &earlier[i], NULL));
	/* A fault comes again by itself; a signal that was sent does not. */
	if (cause->si_code <= 0)
		BEST_EFFORT(raise(number));
}

void last_words_prepare(const char *program)
{
	const struct sigaction action = { .sa_sigaction = on_crash, .sa_flags = SA_SIGINFO };

	speaker = program;
	for (size_t i = 0; i < COUNT_OF(crashes); i++)
		BEST_EFFORT(sigaction(crashes[i], &action, &earlier[i]));
}

void last_words_allow(sigset_t *blocked)
{
	for (size_t i = 0; i < COUNT_OF(crashes); i++)
		sigdelset(blocked, crashes[i]);
}
