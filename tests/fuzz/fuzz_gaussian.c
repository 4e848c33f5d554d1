/* Input: a Gaussian input; then its log, for a restart; then the file @more; then g16sub's options.
 */
#include "libcore/dialect/directives.h"
#include "libcore/gaussian/draft.h"
#include "libcore/gaussian/log.h"
#include "tests/fuzz/fuzz.h"

/* A log is read as it grows, so where it was cut must make no difference. */
static void read_log(struct bytes text)
{
	struct gaussian_log whole = { arena }, pieces = { arena };

	put_file("job.out", (struct bytes){ text.data, text.size / 2 });
	REQUIRE(log_read(&pieces, "job.out", false, err));
	put_file("job.out", text);
	REQUIRE(log_read(&pieces, "job.out", true, err) && log_read(&whole, "job.out", true, err));
	REQUIRE(whole.lines == pieces.lines && whole.ends.n == pieces.ends.n);
	REQUIRE(text_is(log_figures(arena, &whole), log_figures(arena, &pieces)));
	REQUIRE(text_given(log_cause(arena, &whole)));
	REQUIRE(text_is(log_cause(arena, &whole), log_cause(arena, &pieces)));
}

/* Whatever the input names, the script's directives must all be read. */
static void check_script(const struct gaussian_draft *draft)
{
	struct directives directives;

	REQUIRE(directives_scan(arena, "job.sh", draft->script_text, "#PBS", &directives, err));
	REQUIRE(directives.list.n && !directives.first_late_line);
}

void fuzz_one(struct bytes input)
{
	const struct option *const tables[] = { gaussian_option_table, NULL };
	struct gaussian_options options = { arena, "g16", .gpus = NOT_GIVEN };
	const struct gaussian_site site = GAUSSIAN_DEFAULTS;
	struct gaussian_draft draft = { &options,
					&(struct revision){ NULL, "g16", "", "" },
					"job.gjf",
					{ arena, scratch },
					.sizing.site = &site };
	struct operands operands;

	put_file("job.gjf", take_part(&input));
	read_log(take_part(&input));
	put_file("more", take_part(&input));
	put_file("job.chk", text_bytes("checkpoint"));
	struct text_list words = take_words(&input);
	gaussian_plain_arguments(arena, &words);
	if (!ACCEPTS(options_parse(arena, tables, &words, &options, &operands, err)) ||
	    !ACCEPTS(draft_read(&draft, err)))
		return;
	const struct fit fit = { amount_least(draft.sizing.amount,
					      (struct amount){ 16, 64 * GIB, 2 }),
				 draft.sizing.walltime,
				 false,
				 "too large",
				 "too long",
				 0,
				 "" };
	if (ACCEPTS(draft_finish(&draft, &fit, err)))
		check_script(&draft);
	struct text_list lines = findings_lines(&draft.findings);
	REQUIRE(lines.n >= draft.findings.list.n);
}
