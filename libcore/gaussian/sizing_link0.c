/* Link 0 outranks the variables that a job sets, so it must not be left to disagree with them. */
#include "libcore/base/text.h"
#include "libcore/gaussian/sizing.h"

#include <strings.h>

bool sizing_counts_threads(const struct sizing *sizing)
{
	return sizing->options->no_edit ? sizing->input_counts_threads :
					  text_is(sizing->options->family, "g09");
}

static void drop(struct link0 *link0, const char *why, struct findings *findings)
{
	link0->replacement = "";
	findings_add(findings, LEVEL_FIXED, link0->line->place, "removed %.60s: %s",
		     link0->line->code, why);
}

/* The first line of its kind gets the value, and the others go. */
static void set_once(const struct sizing *sizing, struct step *step, struct link0 wanted,
		     int64_t amount, struct findings *findings)
{
	const char *line = arena_printf(sizing->arena, "%%%s=%s", wanted.name, wanted.value);
	bool is_set = false;

	list_each (link0, &step->link0) {
		if (link0->kind != wanted.kind)
			continue;
		if (is_set) {
			drop(link0, "the step has one already", findings);
			continue;
		}
		link0->replacement = line;
		if (!text_is(line, link0->line->text))
			findings_add(findings, LEVEL_FIXED, link0->line->place,
				     "%.60s is now %s %s", link0->line->code,
				     link0_amount(sizing->arena, link0) == amount ? "written" :
										    "set to",
				     line);
		is_set = true;
	}
	if (is_set)
		return;
	wanted.replacement = line;
	list_add(sizing->arena, &step->link0, wanted);
	findings_add(findings, LEVEL_FIXED, step->route_lines.first->place, "added %s", line);
}

static void edit_step(const struct sizing *sizing, struct step *step, struct findings *findings)
{
	struct arena *arena = sizing->arena;

	list_each (link0, &step->link0) {
		if (link0->kind == LINK0_CPUS ||
		    (link0->kind == LINK0_THREADS && !sizing_counts_threads(sizing)))
			drop(link0, "Gaussian is given the job's own cores when it starts",
			     findings);
		else if (link0->kind == LINK0_GPUS)
			drop(link0,
			     sizing->amount.gpus ?
				     "Gaussian is given the job's own GPUs when it starts" :
				     "the job has no GPU",
			     findings);
	}
	set_once(sizing, step,
		 (struct link0){
			 NULL, LINK0_MEMORY, "Mem",
			 arena_printf(arena, "%" PRId64 "MB", sizing->gaussian_memory / MIB) },
		 sizing->gaussian_memory, findings);
	if (sizing_counts_threads(sizing))
		set_once(sizing, step,
			 (struct link0){ NULL, LINK0_THREADS, "NProcShared",
					 format_integer(arena, sizing->amount.cores) },
			 sizing->amount.cores, findings);
}

static void warn_unedited(const struct sizing *sizing, const struct link0 *link0,
			  struct findings *findings)
{
	int64_t amount = link0_amount(sizing->arena, link0);
	const char *fault = NULL;

	if (link0->kind == LINK0_MEMORY && amount > sizing->gaussian_memory)
		fault = arena_printf(sizing->arena,
				     "is above the %" PRId64
				     "MB that the job has for it, and may get it killed",
				     sizing->gaussian_memory / MIB);
	else if (link0->kind == LINK0_THREADS && amount != sizing->amount.cores)
		fault = arena_printf(sizing->arena, "differs from the job's %" PRId64 " cores",
				     sizing->amount.cores);
	else if (link0->kind == LINK0_CPUS || link0->kind == LINK0_GPUS)
		fault = "names cores that may be another job's";
	else if (link0_names_file(link0) && strchr(link0->value, '\\'))
		fault = "is a Windows path";
	if (fault)
		findings_add(findings, LEVEL_WARNING, link0->line->place,
			     "%.60s %s; -noedit leaves it so", link0->line->code, fault);
}

static bool treat_linda(const struct sizing *sizing, struct link0 *link0, struct findings *findings,
			struct error *err)
{
	if (strncasecmp(link0->name, "nproc", strlen("nproc")) == 0 &&
	    link0_amount(sizing->arena, link0) == 1) {
		if (!sizing->options->no_edit)
			drop(link0, "one node needs no Linda", findings);
		return true;
	}
	if (sizing->site->allows_linda) {
		findings_add(
			findings, LEVEL_WARNING, link0->line->place,
			"the job has one node, and Linda's workers on others are not part of it");
		return true;
	}
	error_set(err, ERROR_SCRIPT,
		  "%%%s asks for Linda, on several nodes, which this site has not enabled; remove "
		  "the line, and use -np",
		  link0->name);
	error_locate(err, link0->line->place.file, link0->line->place.line);
	return false;
}

bool sizing_impose(const struct sizing *sizing, struct deck *deck, struct findings *findings,
		   struct error *err)
{
	list_each (step, &deck->steps) {
		list_each (link0, &step->link0) {
			if (link0->kind == LINK0_LINDA &&
			    !treat_linda(sizing, link0, findings, err))
				return false;
			if (sizing->options->no_edit)
				warn_unedited(sizing, link0, findings);
		}
		if (step_has_route(step) && !sizing->options->no_edit)
			edit_step(sizing, step, findings);
	}
	return true;
}
