/*
 * Input: a job script; then qsub's options, a word a line; then the file "more", for -@. It is
 * submitted in each dialect, as far as the request.
 */
#include "libcore/dialect/directives.h"
#include "libcore/dialect/ge/submit.h"
#include "libcore/dialect/pbs/submit.h"
#include "libcore/dialect/torque/options.h"
#include "tests/fuzz/fuzz.h"

static void begin(struct pbs_settings *settings, struct script_copy *copy)
{
	REQUIRE(pbs_settings_init(arena, settings, err));
	settings->copy = copy;
}

static void submit_pbs(enum dialect usual, const struct text_list *words, struct script_copy *copy)
{
	const struct option *const tables[] = { pbs_job_options, pbs_qsub_options,
						torque_qsub_options, NULL };
	struct pbs_settings settings;
	struct operands operands;

	begin(&settings, copy);
	settings.usual = usual;
	if (ACCEPTS(options_parse(arena, tables, words, &settings, &operands, err)) &&
	    !operands.question &&
	    ACCEPTS(pbs_prepare_submission(&settings, NULL, words, &operands, err)))
		round_trip(&submission_schema, &settings.submission);
}

static void submit_ge(const struct text_list *words, struct script_copy *copy)
{
	struct ge_command_line line = { *words, .site_folder = scratch };
	struct ge_settings settings = { 0 };

	begin(&settings.common, copy);
	if (ACCEPTS(ge_arguments_split(arena, ge_qsub_tables, words, &line.arguments, err)) &&
	    !line.arguments.operands.question &&
	    ACCEPTS(ge_prepare_submission(&settings, &line, err)))
		round_trip(&submission_schema, &settings.common.submission);
}

/* A word that is quoted, as g16sub does it, is read back as it was. */
static void require_quoting(const struct text_list *words)
{
	list_each (word, words) {
		const char *script = arena_printf(arena, "#PBS -N %s\n", text_quoted(arena, *word));
		struct directives read;

		REQUIRE(directives_scan(arena, "quoted", script, "#PBS", &read, err));
		REQUIRE(read.list.n == 1 && read.list.at->words.n == 2 &&
			text_is(read.list.at->words.at[1], *word));
	}
}

void fuzz_one(struct bytes input)
{
	struct script_copy copy = { 0 };

	put_file("job.sh", take_part(&input));
	struct text_list words = take_words(&input);
	put_file("more", take_part(&input));
	require_quoting(&words);
	list_add(arena, &words, "job.sh");
	bool is_ge = ge_tell_qsub(arena, &words, false, &copy);
	REQUIRE(ge_tell_qsub(arena, &words, true, &copy) || !is_ge);
	submit_pbs(DIALECT_PBS, &words, &copy);
	submit_pbs(DIALECT_TORQUE, &words, &copy);
	submit_ge(&words, &copy);
}
