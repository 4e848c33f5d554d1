#include "cmd/cli.h"
#include "libcore/base/display.h"
#include "libcore/dialect/pbs/manager.h"
#include "libcore/dialect/voice.h"

#include <unistd.h>

#define LINE_LIMIT ((size_t)(64 * KIB))

struct settings {
	const char *commands;
	bool aborts, echoes, checks_only, quiet;
	bool is_done;
	struct text_list active[OBJECT_COUNT];
};

#define SETTING(member) STORED_IN(settings, member)

static const struct option options[] = {
	{ "-c", "COMMANDS", "run these, such as 'print server', and read no input",
	  SETTING(commands) },
	{ "-a", NULL, "stop at the first error", SETTING(aborts) },
	{ "-e", NULL, "echo each command", SETTING(echoes) },
	{ "-n", NULL, "only check the syntax", SETTING(checks_only) },
	{ "-z", NULL, "print no errors", SETTING(quiet) },
	{ 0 },
};

static const char help[] =
	"list   server | sched | queue | node | resource  [NAME,...] [ATTRIBUTE,...]\n"
	"print  likewise, as the commands that would make them\n"
	"active queue | node NAME,...  is what later commands are about\n"
	"quit\n"
	"Words may be shortened: p s, l q. To change something, edit tickq.conf.\n";

static void complain(struct cli *cli, struct settings *settings, enum error_kind kind,
		     const char *subject, const char *text)
{
	if (!settings->quiet)
		cli_warn("", subject ? arena_printf(&cli->arena, "qmgr obj=%s svr=default: %s",
						    subject, text) :
				       arena_printf(&cli->arena, "qmgr: %s", text));
	cli->status = voices[cli->dialect].failure_status(kind);
	settings->is_done = settings->aborts;
}

static bool show(struct cli *cli, struct settings *settings, const struct manager_command *command,
		 struct error *err)
{
	static const struct {
		const char *text;
		enum error_kind kind;
	} unknown[OBJECT_COUNT] = {
		[OBJECT_QUEUE] = { "Unknown queue", ERROR_UNKNOWN_QUEUE },
		[OBJECT_NODE] = { "Unknown node", ERROR_UNKNOWN_NODE },
		[OBJECT_RESOURCE] = { "Unknown resource", ERROR_UNKNOWN_RESOURCE },
		[OBJECT_HOOK] = { "hook not found", ERROR_SYSTEM },
	};
	struct reply site, nodes = { 0 };

	if (!cli_call(cli, &(struct request){ .kind = REQUEST_QUEUES }, &site, err) ||
	    (command->object == OBJECT_NODE &&
	     !cli_call(cli, &(struct request){ .kind = REQUEST_NODES }, &nodes, err)))
		return false;
	struct text_list missing =
		manager_show(command, &site, &nodes, cli->dialect, &cli->out.text);
	list_each (name, &missing)
		complain(cli, settings, unknown[command->object].kind, *name,
			 unknown[command->object].text);
	return true;
}

static bool obey(struct cli *cli, struct settings *settings, const char *text, struct error *err)
{
	struct manager_command command;

	if (!manager_parse(&cli->arena, text, &command, err)) {
		complain(cli, settings, ERROR_SCRIPT, NULL, err->text);
		return true;
	}
	settings->is_done = command.verb == VERB_QUIT;
	if (settings->checks_only || settings->is_done)
		return true;
	if (!command.names_given && command.verb != VERB_ACTIVE)
		command.names = settings->active[command.object];
	if (command.verb == VERB_HELP)
		buf_puts(&cli->out.text, help);
	else if (command.verb == VERB_ACTIVE)
		settings->active[command.object] = command.names;
	else if (command.verb == VERB_CHANGE)
		complain(cli, settings, ERROR_DENIED, text_join(&cli->arena, &command.names, ","),
			 arena_printf(&cli->arena,
				      "Unauthorized Request: qmgr changes nothing in tickq; %s",
				      manager_cure(&cli->arena, &command)));
	else
		return show(cli, settings, &command, err);
	return true;
}

static bool obey_line(struct cli *cli, struct settings *settings, const char *line,
		      struct error *err)
{
	struct text_list commands = manager_split(&cli->arena, line);

	list_each (text, &commands) {
		if (settings->is_done)
			break;
		if (settings->echoes) {
			display_escaped(&cli->out.text, *text);
			buf_char(&cli->out.text, '\n');
		}
		if (!obey(cli, settings, *text, err) || !sink_flush(&cli->out, err))
			return false;
	}
	return true;
}

/* A backslash joins the next line to it. */
static bool read_line(struct buf *line, struct error *err)
{
	buf_truncate(line, 0);
	for (int c; (c = getchar()) != EOF;) {
		if (c == '\n' && (!line->size || line->data[line->size - 1] != '\\'))
			break;
		if (!c || line->size >= LINE_LIMIT)
			return fail(err, ERROR_SCRIPT,
				    "the input is not text, or has a line of more than %zu bytes",
				    LINE_LIMIT);
		if (c == '\n')
			buf_truncate(line, line->size - 1);
		else
			buf_char(line, (char)c);
	}
	return !ferror(stdin) || fail_errno(err, "cannot read standard input");
}

static bool run(struct cli *cli, void *context, struct error *err)
{
	struct settings *settings = context;
	struct buf line = { .arena = &cli->arena };
	bool prompts = isatty(STDIN_FILENO) && isatty(STDOUT_FILENO);

	if (settings->commands)
		return obey_line(cli, settings, settings->commands, err);
	while (!settings->is_done && !feof(stdin)) {
		buf_puts(&cli->out.text, prompts ? "Qmgr: " : "");
		if (!sink_flush(&cli->out, err) || !read_line(&line, err) ||
		    !obey_line(cli, settings, buf_text(&line), err))
			return false;
	}
	return true;
}

int main(int argc, char **argv)
{
	static const struct command command = {
		.name = "qmgr",
		.usage = "[OPTION]... [SERVER]",
		.summary = "Show the configuration in the words of PBS. It changes nothing.",
		.options = { options },
		.run = run,
	};
	struct settings settings = { 0 };

	(void)argc;
	return cli_main(&command, &settings, argv);
}
