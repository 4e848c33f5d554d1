#include "cmd/ge/habits.h"

#include "libcore/dialect/ge/words.h"

static const struct option *find(const struct command *command, const char *word)
{
	for (size_t i = 0; i < OPTION_TABLES && command->options[i]; i++)
		for (const struct option *option = command->options[i]; option->name; option++)
			if (text_is(option->name, word))
				return option;
	return NULL;
}

bool ge_read_words(struct cli *cli, void *settings, struct error *err)
{
	const struct text_list *given = &cli->arguments;
	struct text_list words = { 0 };

	(void)settings;
	for (size_t i = 0; i < given->n; i++) {
		bool has_next = i + 1 < given->n;
		const char *word = given->at[i], *next = has_next ? given->at[i + 1] : "";
		const struct option *option = find(cli->command, word);

		if (text_is(word, "-help")) {
			buf_printf(&cli->out.text, "%s\n", ge_version_line(&cli->arena));
			word = "--help";
		} else if (!option && *word == '-' && !text_is(word, "--help") &&
			   !text_is(word, "--version")) {
			return fail(err, ERROR_USAGE, "invalid option argument \"%.80s\"", word);
		} else if (option && option->value && *option->value == '[') {
			bool has_value = has_next && *next != '-';

			/* That is an id that a script failed to get, not a wish to see all. */
			if (has_value && !*next)
				return fail(err, ERROR_USAGE, "the value of %s is empty", word);
			word = arena_printf(&cli->arena, "%s=%s", word, has_value ? next : "");
			i += has_value;
		} else if (option && option->value && has_next) {
			word = arena_printf(&cli->arena, "%s=%s", word, next);
			i++;
		}
		list_add(&cli->arena, &words, word);
	}
	cli->arguments = words;
	return true;
}

void ge_report_but_for_jobs(struct cli *cli, const struct failure *failure)
{
	if (failure->kind == ERROR_UNKNOWN_JOB || failure->kind == ERROR_JOB_FINISHED ||
	    failure->kind == ERROR_JOB_STATE)
		return;
	cli_report(cli, failure);
	cli->status = 1;
}
