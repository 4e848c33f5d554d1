/*
 * What every `main` shares: options, --help and --version, asking the service, printing, and the
 * exit status. This and the commands are the only code that prints.
 */
#ifndef TICKQ_CMD_CLI_H
#define TICKQ_CMD_CLI_H

#include "libcore/base/options.h"
#include "libcore/base/text.h"
#include "libcore/dialect/asker.h"
#include "libcore/dialect/site/grid.h"
#include "libcore/dialect/view.h"
#include "libcore/service/client.h"

#define OPTION_TABLES 4

struct cli {
	const struct command *command;
	struct arena arena;
	struct text_list arguments;
	struct operands operands;
	struct sink out; /* standard output; flushed at the end */
	struct client client;
	struct asker asker;   /* cli_call and client_call, for the library */
	enum dialect dialect; /* in which it answers */
	int status;
};

struct command {
	const char *name, *usage, *summary;
	const struct option *options[OPTION_TABLES];
	bool needs_operands;
	bool is_native; /* not one of PBS's: --version names tickq alone */

	/* `prepare` is optional, and comes before the options are read. */
	bool (*prepare)(struct cli *cli, void *settings, struct error *err);
	bool (*run)(struct cli *cli, void *settings, struct error *err);

	/* For a command that has several dialects; all are optional. `tell` gives the one that the
	 * arguments settle, or `usual`. */
	enum dialect (*tell)(struct cli *cli, enum dialect usual);
	const struct option *torque_options; /* in TORQUE's dialect, these come before the others */
	const struct form *ge_form;	     /* takes its place in Grid Engine's */
	bool is_ge; /* it is such a form, or a command that only Grid Engine has */

	/* In place of the dialect's usual wording of a failure. It also sets the status. */
	void (*report)(struct cli *cli, const struct failure *failure);
};

/* A command with the settings that it starts from. */
struct form {
	const struct command *command;
	void *settings;
};

int cli_main(const struct command *command, void *settings, char **argv);

/*
 * Asks the service, and prints the reply's warnings and failures, which set the exit status.
 * False if the request failed as a whole.
 */
MUST_CHECK bool cli_call(struct cli *cli, const struct request *request, struct reply *reply,
			 struct error *err);

/* The same for a request about the jobs that the operands name. It can serve as a `run`. */
MUST_CHECK bool cli_call_on_operands(struct cli *cli, void *request, struct error *err);

/* The settings, option and `run` of a command that does that, and can report it as JSON. */
struct change {
	struct request request; /* first, as other options are given the whole */
	bool json;
};
extern const struct option cli_change_options[];
MUST_CHECK bool cli_change_jobs(struct cli *cli, void *settings, struct error *err);

/*
 * Standard output as a terminal: COLUMNS or else its own width, and colour unless NO_COLOR or
 * TERM=dumb forbids it. A file or a pipe has no width and no colour.
 */
struct terminal cli_terminal(void);

/* Writes a file that the user named, which may be a device or a pipe. */
MUST_CHECK bool cli_save(const char *path, const struct buf *contents, struct error *err);

/* Prints a failure in the dialect's usual way, and sets the status. */
void cli_report(struct cli *cli, const struct failure *failure);

/* One line on standard error, after the program's name, made safe for a terminal. */
void cli_warn(const char *program, const char *text);

#endif
