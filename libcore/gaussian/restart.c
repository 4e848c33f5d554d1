#include "libcore/gaussian/restart.h"

#include "libcore/base/file.h"
#include "libcore/base/text.h"

#include <strings.h>

#define ROUTE_WIDTH 72
#define OLD_BASIS "ChkBasis"

/* These run several steps of their own making, each of which ends in a normal termination. */
static bool is_compound(const struct route *route)
{
	list_each (keyword, &route->keywords) {
		const char *name = keyword->name;

		name += strncasecmp(name, "ro", 2) == 0 ? 2 : char_in(*name, "urUR");
		if (text_is(keyword->joint, "//") ||
		    strncasecmp(name, "cbs-", strlen("cbs-")) == 0 ||
		    word_matches(name,
				 "g1 g2 g2mp2 g3 g3mp2 g3b3 g3mp2b3 g4 g4mp2 w1 w1u w1bd w1ro"))
			return true;
	}
	return false;
}

static int parts_of(const struct route *route)
{
	return route_find(route, ROUTE_OPT, NULL) && route_find(route, ROUTE_FREQ, NULL) &&
			       !route_find(route, ROUTE_OPT, "calcall") && !is_compound(route) ?
		       2 :
		       1;
}

struct position restart_position(const struct deck *deck, int64_t done_before,
				 const struct gaussian_log *log)
{
	struct position position = { 0 };
	size_t end = 0;

	list_each (step, &deck->steps) {
		position.count += step_has_route(step);
		const int parts = step_has_route(step) ? parts_of(&step->route) : 0;
		for (int part = 0; !position.step && part < parts; part++) {
			/* The last part takes in all the steps that Gaussian adds to it. */
			while (position.parts >= done_before && part == parts - 1 &&
			       end < log->ends.n && log->ends.at[end])
				end++;
			if (position.parts >= done_before && end++ >= log->ends.n)
				position = (struct position){ position.parts, step, position.count,
							      position.count, part };
			else
				position.parts++;
		}
	}
	return position;
}

enum form {
	FORM_AFRESH,
	FORM_OPT,
	FORM_IRC,
	FORM_NUMERICAL_FREQ,
	FORM_RWF,
	FORM_FREQ, /* from its start, at the optimised geometry */
};

struct writer {
	struct arena *arena;
	const struct step *step;
	struct buf out;
};

/* An @ line gives way to the lines that follow it, so that a step may begin within that file. */
static void add_lines(struct buf *out, struct span span)
{
	bool is_inlining = span.first < span.end && span.first->depth;

	span_each (line, span) {
		is_inlining &= line->depth > 0;
		if (is_inlining ? line->kind != LINE_INCLUDE : !line->depth)
			buf_printf(out, "%s\n", line->text);
	}
}

/* %OldChk would overwrite the progress; and the files of the step must outlast its first half. */
static void add_link0(struct writer *writer, bool is_last)
{
	list_each (link0, &writer->step->link0)
		if (link0->kind != LINK0_OLD_CHECKPOINT && link0->kind != LINK0_OLD_DATA &&
		    (is_last || link0->kind != LINK0_NO_SAVE))
			buf_printf(&writer->out, "%s\n", link0->line->text);
}

static const char *with_restart(struct arena *arena, const struct keyword *keyword)
{
	if (keyword_has(keyword, OPTION_RESTART))
		return keyword->written;
	return arena_printf(arena, "%s=(Restart%s%s)", keyword->name, keyword->options.n ? "," : "",
			    text_join(arena, &keyword->options, ","));
}

/* Whether it reads functions or core potentials that go with the basis. */
static bool adds_to_basis(const struct keyword *keyword)
{
	return word_matches(keyword->name, "extrabas|is") ||
	       (word_matches(keyword->name, "pseudo") &&
		(!keyword->options.n || keyword_has(keyword, "read cards old")));
}

/* The keyword that ChkBasis replaces, as some of the basis is in the input; or NULL. */
static const struct keyword *basis_from_input(const struct route *route)
{
	const struct keyword *basis = route_basis(route);

	list_each (keyword, &route->keywords)
		if (adds_to_basis(keyword))
			return basis;
	return basis && word_matches(basis->name, ROUTE_GEN) ? basis : NULL;
}

/*
 * Whether it reads a section that the checkpoint does not keep, and that add_sections cannot tell.
 */
static bool takes_own_input(const struct keyword *keyword, bool has_basis)
{
	if (adds_to_basis(keyword))
		return !has_basis;
	if (word_matches(keyword->name, ROUTE_OPT " " ROUTE_GEOM " " ROUTE_GUESS " " ROUTE_GEN
						  " irc pseudo scrf charge td tda cis"))
		return false;
	return keyword_is_gen(keyword) ||
	       word_matches(keyword->name, "massage readiso|topes extraden|sitybasis") ||
	       keyword_has(keyword,
			   "read input readiso|topes readanh|armonic readwindow readatoms "
			   "selectn|ormalmodes selectanh|armonicmodes readrad|ii readatrad|ii "
			   "rdfreq readfreq roa optrot dcshg readfcht readhind|eredrotor "
			   "hardf|irst softf|irst softo|nly");
}

const struct keyword *restart_obstacle(const struct step *step)
{
	if (is_compound(&step->route) || !span_first_text(step->rest) ||
	    !(route_find(&step->route, ROUTE_OPT " irc", NULL) ||
	      route_find(&step->route, ROUTE_FREQ, "numer|ical")))
		return NULL;
	bool has_basis = route_basis(&step->route) != NULL;
	list_each (keyword, &step->route.keywords)
		if (takes_own_input(keyword, has_basis))
			return keyword;
	return NULL;
}

/* What stands for a keyword once its input is in the checkpoint: "" for nothing. */
static const char *carried(struct arena *arena, const struct keyword *keyword, enum form form,
			   const struct keyword *replaced_basis)
{
	const char *name = keyword->name;

	/* That brings back the core potentials and the fitting set too. */
	if (replaced_basis && word_matches(name, ROUTE_GEN " extrabas|is pseudo"))
		return keyword == replaced_basis ? OLD_BASIS : "";
	if (keyword == replaced_basis || word_matches(name, ROUTE_GEN))
		return OLD_BASIS;
	if (word_matches(name, ROUTE_OPT))
		return form == FORM_OPT ? with_restart(arena, keyword) : "";
	if (word_matches(name, "irc"))
		return with_restart(arena, keyword);
	if (word_matches(name, ROUTE_GEOM " " ROUTE_GUESS) ||
	    (word_matches(name, ROUTE_FREQ) && form == FORM_OPT))
		return "";
	if (word_matches(name, "scrf"))
		return keyword_has(keyword, "read") ? "SCRF=Check" : keyword->written;
	if (word_matches(name, "charge"))
		return "Charge=Check";
	return word_matches(name, ROUTE_FREQ) && form == FORM_NUMERICAL_FREQ ?
		       with_restart(arena, keyword) :
		       keyword->written;
}

/* The two kinds of section that can be told by their looks, or their place. */
static void add_sections(struct writer *writer)
{
	const struct route *route = &writer->step->route;
	struct span rest = writer->step->rest, last = { 0 };

	while (rest.first < rest.end) {
		const struct span section = span_take_section(&rest);
		const struct line *first = span_first_text(section);

		last = first ? section : last;
		if (first && *first->code == '$' &&
		    route_mentions(route, "nboread nbo6read nbo7read nbodel")) {
			add_lines(&writer->out, section);
			buf_char(&writer->out, '\n');
		}
	}
	if (last.first && route_find(route, "out|put", "wfn wfx psi")) {
		add_lines(&writer->out, last);
		buf_char(&writer->out, '\n');
	}
}

static void add_step(struct writer *writer, enum form form, bool is_last)
{
	struct buf *out = &writer->out;
	const struct keyword *replaced_basis = basis_from_input(&writer->step->route);
	bool follows_kept = false;

	add_link0(writer, is_last);
	size_t line_start = out->size;
	buf_char(out, '#');
	list_each (keyword, &writer->step->route.keywords) {
		const char *word = carried(writer->arena, keyword, form, replaced_basis);
		bool is_kept = word == keyword->written || text_is(word, OLD_BASIS);
		bool is_tied = (is_kept && follows_kept && *keyword->joint) ||
			       (out->size == line_start + 1 && word_matches(word, "p n t"));
		follows_kept = is_kept;
		if (!*word)
			continue;
		if (!is_tied && out->size - line_start + strlen(word) > ROUTE_WIDTH) {
			buf_char(out, '\n');
			line_start = out->size - 1;
		}
		buf_printf(out, "%s%s", is_tied ? keyword->joint : " ", word);
	}
	buf_puts(out, form == FORM_FREQ ? "\n Geom=AllCheck Guess=Read\n\n" : "\n\n");
	add_sections(writer);
}

static bool has_file(const struct surroundings *around, const struct step *step,
		     enum link0_kind kind)
{
	const char *name = step_file(around->arena, step, kind);

	return name && *path_base(name) && file_exists(surroundings_path(around, name));
}

/* Until the log shows work, the files may still be those of an earlier step or run. */
static enum form choose_form(const struct surroundings *around, const struct position *position,
			     const struct gaussian_log *log, bool was_resumed)
{
	const struct route *route = &position->step->route;
	const struct log_part *part = &log->part;
	bool has_work = was_resumed || part->has_energy || part->cycle || part->has_points ||
			part->criteria->is_known;
	bool has_checkpoint = has_work && has_file(around, position->step, LINK0_CHECKPOINT);
	enum form otherwise = position->is_optimised ? FORM_FREQ : FORM_AFRESH;
	bool is_in_added_step =
		!position->is_optimised && log->ends.n && log->ends.at[log->ends.n - 1];

	if (is_compound(route) || is_in_added_step ||
	    (route_is_restart(route) && parts_of(route) == 1))
		return otherwise;
	if (route_find(route, ROUTE_OPT, NULL) && !position->is_optimised)
		return has_checkpoint ? FORM_OPT : FORM_AFRESH;
	if (route_find(route, "irc", NULL))
		return has_checkpoint ? FORM_IRC : FORM_AFRESH;
	if (route_find(route, ROUTE_FREQ, "numer|ical"))
		return has_checkpoint ? FORM_NUMERICAL_FREQ : otherwise;
	return has_work && !log->has_error && has_file(around, position->step, LINK0_RWF) ?
		       FORM_RWF :
		       otherwise;
}

static void add_current(struct writer *writer, enum form form)
{
	bool has_freq = form == FORM_OPT && parts_of(&writer->step->route) == 2;

	if (form == FORM_AFRESH) {
		add_lines(&writer->out, writer->step->all);
	} else if (form == FORM_RWF) {
		add_link0(writer, true);
		buf_puts(&writer->out, "#P Restart\n\n");
	} else {
		add_step(writer, form, !has_freq);
	}
	if (has_freq) {
		buf_puts(&writer->out, "--Link1--\n");
		add_step(writer, FORM_FREQ, true);
	}
}

bool restart_write(const struct surroundings *around, const struct deck *deck,
		   const struct position *position, const struct gaussian_log *log,
		   bool was_resumed, struct restart *restart, struct error *err)
{
	static const char *const deeds[] = {
		[FORM_AFRESH] = "begins again, as nothing of it was kept",
		[FORM_OPT] = "resumes its optimisation from the checkpoint",
		[FORM_IRC] = "resumes its IRC from the checkpoint",
		[FORM_NUMERICAL_FREQ] = "resumes its numerical frequencies from the checkpoint",
		[FORM_RWF] = "resumes from its read-write file",
		[FORM_FREQ] = "has finished its optimisation, and begins its Freq",
	};
	const struct step *step = position->step;
	struct writer writer = { around->arena, step, { .arena = around->arena } };
	enum form form = choose_form(around, position, log, was_resumed);
	bool is_own_restart = form == FORM_AFRESH && route_is_restart(&step->route);
	const struct keyword *obstacle = restart_obstacle(step);

	if (obstacle && form != FORM_AFRESH && form != FORM_RWF)
		return fail(err, ERROR_SCRIPT,
			    "%.60s takes input of its own, which g16sub cannot carry over "
			    "to a restart; write a step with Geom=AllCheck by hand",
			    obstacle->written);
	add_current(&writer, form);
	add_lines(&writer.out,
		  (struct span){ step->all.end, deck->source.lines.at + deck->source.lines.n });
	*restart = (struct restart){
		buf_text(&writer.out),
		arena_printf(around->arena, "step %zu of %zu %s%s", position->number,
			     position->count,
			     is_own_restart ? "is a restart, and runs once more" : deeds[form],
			     form == FORM_OPT && parts_of(&step->route) == 2 ?
				     ", and its Freq follows as a new step" :
				     ""),
		is_own_restart || (form != FORM_AFRESH && form != FORM_FREQ),
	};
	return arena_check(around->arena, err);
}
