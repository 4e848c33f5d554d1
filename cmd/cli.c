#include "cmd/cli.h"

#include "cmd/last_words.h"
#include "libcore/base/display.h"
#include "libcore/base/file.h"
#include "libcore/base/process.h"
#include "libcore/base/product.h"
#include "libcore/base/units.h"
#include "libcore/dialect/site/receipt.h"
#include "libcore/dialect/voice.h"
#include "libcore/service/usual_dialect.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define USUAL_WIDTH 80

static bool write_output(struct bytes text, struct error *err)
{
	return fd_write_all(STDOUT_FILENO, text.data, text.size) ||
	       fail_errno(err, "cannot write to standard output");
}

bool cli_save(const char *path, const struct buf *contents, struct error *err)
{
	if (!arena_check(contents->arena, err))
		return false;
	int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
	bool written = fd >= 0 && fd_write_all(fd, contents->data, contents->size);
	return (fd >= 0 && close(fd) == 0 && written) || fail_errno(err, "cannot write %s", path);
}

/* It may have to say that a job was submitted. */
static void print_without_memory(const char *prefix, const char *text)
{
	char line[sizeof(struct error)] = "";

	BEST_EFFORT(snprintf(line, sizeof line, "%s%s%s", prefix, *prefix ? ": " : "", text));
	size_t size = strlen(line);
	for (size_t i = 0; i < size; i++)
		if (line[i] < ' ' || line[i] > '~')
			line[i] = '?';
	line[size] = '\n';
	BEST_EFFORT(fd_write_all(STDERR_FILENO, line, size + 1));
}

static void print_error_line(const char *prefix, const char *text)
{
	struct arena arena = { 0 };
	struct buf line = { .arena = &arena };

	buf_printf(&line, "%s%s", prefix, *prefix ? ": " : "");
	display_escaped(&line, text);
	buf_char(&line, '\n');
	if (arena.exhausted)
		print_without_memory(prefix, text);
	else
		BEST_EFFORT(fd_write_all(STDERR_FILENO, line.data, line.size));
	arena_free(&arena);
}

void cli_warn(const char *program, const char *text)
{
	print_error_line(program, text);
}

struct terminal cli_terminal(void)
{
	struct winsize size;
	struct error ignored;
	int64_t width;

	if (!isatty(STDOUT_FILENO))
		return (struct terminal){ 0 };
	if (!parse_integer("COLUMNS", text_or(getenv("COLUMNS"), ""), 1, UINT16_MAX, &width,
			   &ignored))
		width = ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col :
										      USUAL_WIDTH;
	return (struct terminal){ (int)width,
				  !text_given(getenv("NO_COLOR")) &&
					  !text_is(text_or(getenv("TERM"), ""), "dumb") };
}

void cli_report(struct cli *cli, const struct failure *failure)
{
	const struct command *command = cli->command;
	struct arena arena = { 0 };
	struct text_list lines = voices[cli->dialect].failure_lines(&arena, command->name, failure);

	if (arena.exhausted)
		cli_warn(command->name, failure->text);
	else
		list_each (line, &lines)
			print_error_line("", *line);
	if (failure->kind == ERROR_USAGE)
		print_error_line("usage",
				 arena_printf(&arena, "%s %s (see %s --help)", command->name,
					      command->usage, command->name));
	arena_free(&arena);
	cli->status = voices[cli->dialect].failure_status(failure->kind);
}

static void report(struct cli *cli, const struct failure *failure)
{
	(cli->command->report ? cli->command->report : cli_report)(cli, failure);
}

bool cli_call(struct cli *cli, const struct request *request, struct reply *reply,
	      struct error *err)
{
	if (!client_call(&cli->client, &cli->arena, request, reply, err))
		return false;
	/* Workflow tools take all that a successful qsub prints for the job's id. */
	list_each (warning, &reply->warnings)
		if (request->kind != REQUEST_SUBMIT || isatty(STDERR_FILENO))
			cli_warn(cli->command->name, *warning);
	if (reply->refused && reply->failures.n) {
		error_set(err, reply->failures.at->kind, "%s", reply->failures.at->text);
		error_place(err, reply->failures.at->where);
		return false;
	}
	list_each (failure, &reply->failures)
		report(cli, failure);
	return true;
}

static bool ask(const struct asker *asker, const struct request *request, struct reply *reply,
		struct error *err)
{
	return cli_call(asker->context, request, reply, err);
}

static bool ask_quietly(const struct asker *asker, struct arena *arena,
			const struct request *request, struct reply *reply, struct error *err)
{
	struct cli *cli = asker->context;

	return client_call(&cli->client, arena, request, reply, err);
}

bool cli_call_on_operands(struct cli *cli, void *request, struct error *err)
{
	struct reply reply;

	((struct request *)request)->names = cli->operands.words;
	return cli_call(cli, request, &reply, err);
}

const struct option cli_change_options[] = {
	{ "--json", NULL, "say what was done, as one JSON object", STORED_IN(change, json) },
	{ 0 },
};

bool cli_change_jobs(struct cli *cli, void *settings, struct error *err)
{
	struct change *change = settings;
	struct reply reply;

	change->request.names = cli->operands.words;
	if (!cli_call(cli, &change->request, &reply, err))
		return false;
	if (change->json)
		site_changes_json(&reply, &cli->out.text);
	return true;
}

static void answer_question(struct cli *cli, const struct option *const *tables)
{
	const struct command *command = cli->command;
	struct buf *out = &cli->out.text;

	if (text_is(cli->operands.question, "--help")) {
		buf_printf(out, "usage: %s %s\n%s\n\n", command->name, command->usage,
			   command->summary);
		options_help(out, tables);
	} else if (command->is_native) {
		buf_printf(out, "%s (tickq) %s\n", command->name, product_version);
	} else {
		const struct voice *voice = &voices[cli->dialect];
		struct text_list lines = text_split(&cli->arena, voice->version(&cli->arena), '\n');

		list_each (line, &lines)
			if (voice->version_is_on_stderr)
				print_error_line("", *line);
			else
				buf_printf(out, "%s\n", *line);
	}
}

static bool choose_dialect(struct cli *cli, void **settings, struct error *err)
{
	const struct command *command = cli->command;

	cli->dialect = command->is_ge ? DIALECT_GE : DIALECT_PBS;
	if (command->is_native || command->is_ge)
		return true;
	if (!usual_dialect(&cli->client, &cli->arena, &cli->dialect, err))
		return false;
	if (command->tell)
		cli->dialect = command->tell(cli, cli->dialect);
	if (cli->dialect == DIALECT_GE && command->ge_form) {
		cli->command = command->ge_form->command;
		*settings = command->ge_form->settings;
	} else if (cli->dialect == DIALECT_GE) {
		cli->dialect = DIALECT_PBS;
	}
	return true;
}

static bool run(struct cli *cli, void *settings, struct error *err)
{
	if (!choose_dialect(cli, &settings, err))
		return false;
	const struct command *command = cli->command;
	const struct option *all[OPTION_TABLES + 2] = { command->torque_options,
							command->options[0], command->options[1],
							command->options[2], command->options[3] };
	const struct option *const *tables = all + (cli->dialect != DIALECT_TORQUE || !*all);

	if ((command->prepare && !command->prepare(cli, settings, err)) ||
	    !options_parse(&cli->arena, tables, &cli->arguments, settings, &cli->operands, err))
		return false;
	if (cli->operands.question) {
		answer_question(cli, tables);
		return true;
	}
	if (command->needs_operands && !cli->operands.words.n)
		return fail(err, ERROR_USAGE, "name at least one job");
	return command->run(cli, settings, err);
}

int cli_main(const struct command *command, void *settings, char **argv)
{
	struct cli cli = { .command = command, .out.write = write_output };
	struct error err;

	last_words_prepare(command->name);
	cli.out.text.arena = &cli.arena;
	cli.asker = (struct asker){ &cli.arena, &cli, ask, ask_quietly };
	cli.arguments = process_words(&cli.arena, *argv ? argv + 1 : argv);
	if (!process_prepare(&err) || !run(&cli, settings, &err) || !sink_flush(&cli.out, &err))
		report(&cli, &(struct failure){ err.kind, "", err.where, err.text });
	client_close(&cli.client);
	arena_free(&cli.arena);
	return cli.status;
}
