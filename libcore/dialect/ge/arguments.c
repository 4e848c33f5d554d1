#include "libcore/dialect/ge/arguments.h"

#include "libcore/base/file.h"
#include "libcore/base/text.h"
#include "libcore/base/textfile.h"
#include "libcore/base/units.h"
#include "libcore/dialect/directives.h"
#include "libcore/dialect/ge/selection.h"

#include <errno.h>

#define OPTION_FILE_LIMIT ((size_t)MIB)
#define OPTION_FILES_READ 32

const struct option *const ge_qsub_tables[] = { ge_job_options,
						ge_batch_options,
						ge_new_job_options,
						ge_qsub_options,
						pbs_job_options,
						pbs_qsub_options,
						NULL };
const struct option *const ge_qalter_tables[] = { ge_job_options, ge_batch_options,
						  ge_qalter_options, pbs_job_options, NULL };
const struct option *const ge_qrsh_tables[] = { ge_job_options, ge_batch_options,
						ge_new_job_options, ge_qrsh_options, NULL };

const struct option *ge_pbs_option(const char *name)
{
	static const struct option *const tables[] = { pbs_job_options, pbs_qsub_options, NULL };

	return options_find(tables, name, strlen(name));
}

/* The option that the word is, or else the longest that it starts with, with the rest as value. */
static struct ge_argument recognise(const struct option *const *tables, const char *word)
{
	size_t whole = strcspn(word, "=");

	for (size_t length = MIN(whole, 20U); length >= 2; length--) {
		const struct option *option = options_find(tables, word, length);
		const char *rest = word + length;

		if (option && !*rest)
			return (struct ge_argument){ option, NULL };
		rest += *rest == '=';
		if (option && option->value && (word[1] != '-' || length == whole) &&
		    (!text_is(option->value, "y|n") || ge_is_yes_or_no(rest) ||
		     text_only(rest, "oe" DIGITS)))
			return (struct ge_argument){ option, rest };
		if (option)
			break;
	}
	return (struct ge_argument){ 0 };
}

/* Whether the next word, too, is part of the option's value. */
static bool wants_more(const struct ge_argument *argument, const char *next)
{
	const char *name = argument->option->name, *value = argument->value;

	if (text_is(name, "-pe"))
		return !strchr(value, ' ');
	if (text_is(name, "-binding"))
		return text_is(value, "env") || text_is(value, "pe") || text_is(value, "set");
	/* A list may go on after a comma and a blank. */
	return text_is(name, "-l") && *value && value[strlen(value) - 1] == ',' &&
	       strchr(next, '=');
}

bool ge_arguments_split(struct arena *arena, const struct option *const *tables,
			const struct text_list *words, struct ge_arguments *arguments,
			struct error *err)
{
	struct operands *operands = &arguments->operands;
	size_t next = 0;

	*arguments = (struct ge_arguments){ 0 };
	while (next < words->n && !operands->has_dashes) {
		const char *word = options_plain_dash(arena, words->at[next]);

		if (word[0] != '-' || !word[1])
			break;
		next++;
		if (text_is(word, "-help") || text_is(word, "--help") ||
		    text_is(word, "--version")) {
			operands->question = text_is(word, "-help") ? "--help" : word;
			return true;
		}
		operands->has_dashes = text_is(word, "--");
		if (operands->has_dashes)
			break;
		struct ge_argument argument = recognise(tables, word);
		if (!argument.option)
			return fail(err, ERROR_USAGE, "invalid option argument \"%.80s\"", word);
		bool lacks_value = argument.option->value && !argument.value;
		if (lacks_value && next < words->n)
			argument.value = words->at[next++];
		if (argument.value && next < words->n && wants_more(&argument, words->at[next]))
			argument.value =
				arena_printf(arena, "%s %s", argument.value, words->at[next++]);
		if (lacks_value && !argument.value)
			return fail(err, ERROR_USAGE, "%s option must have argument",
				    argument.option->name);
		list_add(arena, &arguments->list, argument);
	}
	for (; next < words->n; next++)
		list_add(arena, &operands->words, words->at[next]);
	operands->before_dashes = operands->has_dashes ? 0 : operands->words.n;
	return arena_check(arena, err);
}

bool ge_arguments_apply(struct ge_settings *settings, const struct ge_arguments *arguments,
			struct error *err)
{
	list_each (argument, &arguments->list) {
		const struct option *option = argument->option;

		list_add(settings->common.arena, &settings->given, option->name);
		if (!option->apply && !option->offset)
			option = ge_pbs_option(option->name);
		if (!options_apply(option, settings, argument->value, err))
			return false;
	}
	return true;
}

/* Some tools write "-h True". */
static struct text_list without_hold_value(struct arena *arena, const struct text_list *words)
{
	struct text_list kept = { 0 };
	struct error ignored;
	bool wanted;

	list_each (word, words)
		if (!kept.n || !text_is(kept.at[kept.n - 1], "-h") ||
		    !parse_yes_no("", *word, &wanted, &ignored))
			list_add(arena, &kept, *word);
		else if (!wanted)
			kept.n--;
	return kept;
}

static bool has_option(const struct ge_arguments *arguments, const char *name)
{
	list_each (argument, &arguments->list)
		if (text_is(argument->option->name, name))
			return true;
	return false;
}

static bool apply_line(struct ge_settings *settings, const struct text_list *line,
		       struct error *err)
{
	struct pbs_settings *common = &settings->common;
	struct text_list words = without_hold_value(common->arena, line);
	struct ge_arguments arguments;

	if (!ge_arguments_split(common->arena, ge_qsub_tables, &words, &arguments, err))
		return false;
	if (arguments.operands.words.n) {
		const char *stray = arguments.operands.words.at[0];
		size_t left = arguments.operands.words.n;
		const char *last = words.at && words.n > left ? words.at[words.n - left - 1] : "";

		/* In "-par 1" the fault is -par, although it can be read as -p ar. */
		if (*last == '-' && text_only(last + 1, LETTERS "_") &&
		    !options_find(ge_qsub_tables, last, strlen(last)))
			return fail(err, ERROR_USAGE, "invalid option argument \"%.80s\"", last);
		settings->refusal = GE_STRAY_WORD;
		return fail(err, ERROR_USAGE, "\"%.80s\" is not an option; %s", stray,
			    strchr(stray, '=') ?
				    "join a list with commas, and write NAME=VALUE with no blanks" :
				    "put quotes round a value with blanks, and # before a comment");
	}
	const char *misplaced = has_option(&arguments, "--dry-run") ? "--dry-run" :
				has_option(&arguments, "--json")    ? "--json" :
								      arguments.operands.question;
	if (misplaced)
		return fail(err, ERROR_USAGE, "%s belongs on the command line", misplaced);
	return ge_arguments_apply(settings, &arguments, err);
}

bool ge_apply_directives(struct ge_settings *settings, const char *file, const char *text,
			 const char *prefix, struct error *err)
{
	struct pbs_settings *common = &settings->common;
	const char *outer = common->where;
	bool was_soft = settings->is_soft;
	struct directives directives;

	if (!directives_scan_all(common->arena, file, text, prefix, &directives, err))
		return false;
	if (directives.first_late_line)
		ge_notice(settings, "%s:%d: a %s line that starts with no option is ignored", file,
			  directives.first_late_line, prefix);
	list_each (directive, &directives.list) {
		common->where = arena_printf(common->arena, "%s:%d", file, directive->line);
		if (apply_line(settings, &directive->words, err))
			continue;
		if (err->kind == ERROR_USAGE)
			err->kind = ERROR_DIRECTIVE;
		if (!*err->where)
			error_locate(err, file, directive->line);
		return false;
	}
	common->where = outer;
	settings->is_soft = was_soft;
	return true;
}

bool ge_apply_option_file(void *context, const char *path, struct error *err)
{
	struct ge_settings *settings = context;
	struct arena *arena = settings->common.arena;
	struct buf text = { .arena = arena };

	if (++settings->files_read > OPTION_FILES_READ)
		return fail(err, ERROR_USAGE,
			    "more than %d files of options were read; does %.200s name itself?",
			    OPTION_FILES_READ, path);
	if (!file_read(path, OPTION_FILE_LIMIT, &text)) {
		settings->refusal = GE_UNREADABLE;
		return fail(err, ERROR_USAGE, "error opening %s: %s", path,
			    errno == EFBIG ? "it is larger than the limit of 1mb" :
					     strerror(errno));
	}
	return ge_apply_directives(settings, path, textfile_normalise(arena, buf_bytes(&text)).data,
				   "", err);
}

enum sign { SIGN_NONE, SIGN_PBS, SIGN_GE };

static enum sign sign_of(struct arena *arena, const struct ge_argument *argument)
{
	const char *name = argument->option->name, *value = text_or(argument->value, "");

	if (text_is(name, "-l"))
		return ge_resources_are_own(arena, value) ? SIGN_GE :
		       ge_resources_are_pbs(arena, value) ? SIGN_PBS :
							    SIGN_NONE;
	if (text_is(name, "-j") && text_is(value, "n"))
		return SIGN_NONE;
	if (text_is(name, "-j") || text_is(name, "-b") || text_is(name, "-R"))
		return ge_is_yes_or_no(value) ? SIGN_GE : SIGN_PBS;
	if (text_is(name, "-w"))
		return strlen(value) == 1 && text_only(value, "ewnpv") ? SIGN_GE : SIGN_PBS;
	if (text_is(name, "-i"))
		return text_only(value, DIGITS) ? SIGN_PBS : SIGN_GE;
	if (text_is(name, "-t"))
		return strpbrk(value, ",%") ? SIGN_PBS : SIGN_NONE;
	if (text_is(name, "-C"))
		return text_is(value, "#$") ? SIGN_GE : SIGN_NONE;
	if (name[1] == '-' || text_is(name, "-h") || text_is(name, "-u"))
		return SIGN_NONE;
	if (argument->option == ge_pbs_option(name))
		return SIGN_PBS;
	return ge_pbs_option(name) ? SIGN_NONE : SIGN_GE;
}

static enum sign strongest_sign(struct arena *arena, const struct ge_arguments *arguments)
{
	enum sign strongest = arguments->operands.has_dashes ? SIGN_PBS : SIGN_NONE;

	list_each (argument, &arguments->list) {
		enum sign sign = sign_of(arena, argument);

		strongest = MAX(strongest, sign);
	}
	return strongest;
}

bool ge_tell_qsub(struct arena *arena, const struct text_list *words, bool is_usual,
		  struct script_copy *copy)
{
	struct ge_arguments arguments;
	const struct operands *operands = &arguments.operands;
	struct error ignored;
	bool is_whole = ge_arguments_split(arena, ge_qsub_tables, words, &arguments, &ignored);
	enum sign sign = strongest_sign(arena, &arguments);

	if (sign == SIGN_GE || (operands->question && text_listed(words, "-help")))
		return true;
	is_usual &= sign == SIGN_NONE;
	/* Standard input is left alone unless it is sure to be the script. */
	if (!is_whole || operands->question || operands->has_dashes ||
	    has_option(&arguments, "-C") || (has_option(&arguments, "-I") && !operands->words.n))
		return is_usual;
	const char *path = operands->words.n ? operands->words.at[0] : "-";
	if (!script_copy_read(arena, copy, text_is(path, "-") ? NULL : path, &ignored))
		return is_usual;
	size_t own = directives_count(copy->text.data, "#$"),
	       other = directives_count(copy->text.data, text_or(getenv("PBS_DPREFIX"), "#PBS"));
	return own == other ? is_usual : own > other;
}

bool ge_tell_qalter(struct arena *arena, const struct text_list *words, bool is_usual)
{
	struct ge_arguments arguments;
	struct error ignored;
	bool is_whole = ge_arguments_split(arena, ge_qalter_tables, words, &arguments, &ignored);
	enum sign sign = strongest_sign(arena, &arguments);

	if (sign != SIGN_NONE)
		return sign == SIGN_GE;
	if (arguments.operands.question && text_listed(words, "-help"))
		return true;
	/* In PBS, options may follow the ids. */
	list_each (word, &arguments.operands.words)
		if (**word == '-')
			return false;
	list_each (word, &arguments.operands.words)
		if (is_whole && ge_word_is_telling(*word))
			return true;
	return is_usual;
}
