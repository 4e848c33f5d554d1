#include "libcore/gaussian/sizing.h"

#include "libcore/base/text.h"

#define MARGIN_MB 1024
#define LEAST_BARE_MEMORY (100 * MIB) /* below it, a number with no unit was not meant as words */

/* The most that Gaussian is told of a job's memory, in whole megabytes. */
static int64_t gaussian_share(const struct gaussian_site *site, int64_t allocated)
{
	int64_t all = allocated / MIB;

	return MIB * MAX(site->memory_percent ? all * site->memory_percent / 100 :
						MAX(all / 2, all - MAX(MARGIN_MB, all / 5)),
			 1);
}

/* The least memory of which Gaussian's share is that much. */
static int64_t allocation_for(const struct gaussian_site *site, int64_t share)
{
	int64_t too_little = 0, enough = SIZE_LIMIT / MIB;

	while (enough - too_little > 1) {
		int64_t middle = too_little + (enough - too_little) / 2;

		*(gaussian_share(site, middle * MIB) >= share ? &enough : &too_little) = middle;
	}
	return enough * MIB;
}

static void read_link0(struct sizing *sizing, const struct link0 *link0, struct findings *findings)
{
	struct input_value *value = link0->kind == LINK0_MEMORY ? &sizing->input_memory :
				    link0->kind == LINK0_GPUS	? &sizing->input_gpus :
								  &sizing->input_cores;
	int64_t amount = link0_amount(sizing->arena, link0);

	sizing->input_counts_threads |= link0->kind == LINK0_THREADS;
	if (!amount) {
		findings_add(findings, LEVEL_WARNING, link0->line->place,
			     "the value of %.60s was not understood, and is not used",
			     link0->line->code);
	} else if (link0->kind == LINK0_MEMORY && text_only(link0->value, DIGITS)) {
		findings_add(
			findings, LEVEL_WARNING, link0->line->place,
			"%%Mem with no unit counts 8-byte words, so this is %s%s; add MB or GB",
			format_size_roughly(sizing->arena, amount),
			amount < LEAST_BARE_MEMORY ? ", and is not used" : "");
		amount = amount < LEAST_BARE_MEMORY ? 0 : amount;
	}
	if (amount > value->amount)
		*value = (struct input_value){ amount, link0->line->place };
}

static int64_t wanted_memory(const struct sizing *sizing)
{
	return ((sizing->options->memory ? sizing->options->memory : sizing->input_memory.amount) +
		MIB - 1) /
	       MIB * MIB;
}

static int64_t usual_allocation(const struct sizing *sizing)
{
	return MIN(multiply_capped(sizing->site->memory_per_core, sizing->amount.cores),
		   SIZE_LIMIT) /
	       MIB * MIB;
}

static const char *origin(struct arena *arena, int64_t option, int64_t input, const char *shown)
{
	if (option && input && option != input)
		return arena_printf(arena, "option; the input said %s", shown);
	return option ? "option" : input ? "input" : "default";
}

void sizing_begin(struct sizing *sizing, const struct deck *deck, struct findings *findings)
{
	const struct gaussian_options *options = sizing->options;
	struct arena *arena = sizing->arena;
	struct amount *amount = &sizing->amount;

	list_each (step, &deck->steps)
		list_each (link0, &step->link0)
			if (link0->kind >= LINK0_MEMORY && link0->kind <= LINK0_GPUS)
				read_link0(sizing, link0, findings);
	int64_t cores = sizing->input_cores.amount, memory = sizing->input_memory.amount;
	amount->gpus = options->gpus != NOT_GIVEN ?
			       options->gpus :
			       MAX(MIN(sizing->input_gpus.amount, GPU_LIMIT),
				   text_is(text_or(options->jobtype, ""), "gpu"));
	/* Each GPU needs a core to control it. */
	amount->cores = options->cores ? options->cores :
					 MAX(cores ? cores : sizing->site->cores, amount->gpus);
	if (options->gpus == NOT_GIVEN)
		amount->gpus = MIN(amount->gpus, amount->cores);
	amount->memory = wanted_memory(sizing) ?
				 allocation_for(sizing->site, wanted_memory(sizing)) :
				 usual_allocation(sizing);
	sizing->gaussian_memory = wanted_memory(sizing) ?
					  wanted_memory(sizing) :
					  gaussian_share(sizing->site, amount->memory);
	sizing->walltime = options->walltime ? options->walltime : sizing->site->walltime;
	sizing->cores_from = origin(arena, options->cores, cores, format_integer(arena, cores));
	sizing->memory_from = origin(arena, options->memory, memory, format_size(arena, memory));
	sizing->walltime_from = origin(arena, options->walltime, 0, "");
}

static const char *adjusted(struct arena *arena, const char *from)
{
	return arena_printf(arena, "%s, changed to fit", from);
}

/* The service's advice is in qsub's terms. */
static const char *bare_reason(struct arena *arena, const char *refusal)
{
	return arena_text(arena, refusal, strcspn(refusal, ";"));
}

static bool settle_cores(struct sizing *sizing, const struct fit *fit, struct findings *findings,
			 struct error *err)
{
	const struct gaussian_options *options = sizing->options;
	const struct amount wanted = sizing->amount, offered = fit->amount;
	const char *why = bare_reason(sizing->arena, fit->why_smaller);

	if (wanted.gpus > wanted.cores)
		return fail(err, ERROR_TOO_LARGE,
			    "each GPU needs a core to control it; give -np %" PRId64 " or more",
			    wanted.gpus);
	if (offered.gpus != wanted.gpus && options->gpus != NOT_GIVEN)
		return fail(err, ERROR_TOO_LARGE,
			    "-ng %" PRId64 " does not fit: %s; -ng %" PRId64 " would", wanted.gpus,
			    why, offered.gpus);
	if (offered.cores != wanted.cores && options->cores)
		return fail(err, ERROR_TOO_LARGE,
			    "-np %" PRId64 " does not fit: %s; -np %" PRId64 " would", wanted.cores,
			    why, offered.cores);
	if (offered.gpus < sizing->input_gpus.amount && options->gpus == NOT_GIVEN)
		findings_add(findings, LEVEL_WARNING, sizing->input_gpus.place,
			     "the job cannot have %" PRId64 " GPU%s, and gets %" PRId64,
			     sizing->input_gpus.amount, plural(sizing->input_gpus.amount),
			     offered.gpus);
	if (offered.cores != wanted.cores && sizing->input_cores.amount)
		findings_add(findings, LEVEL_WARNING, sizing->input_cores.place,
			     "%" PRId64 " cores do not fit, so the job gets %" PRId64 ": %s",
			     wanted.cores, offered.cores, why);
	if (offered.cores != wanted.cores)
		sizing->cores_from = adjusted(sizing->arena, sizing->cores_from);
	sizing->amount = offered;
	return true;
}

static const char *room_advice(struct arena *arena, const struct fit *fit)
{
	if (!fit->roomy_cores)
		return "no job here can have that much";
	return arena_printf(arena, "%s%s%s-np %" PRId64 " would have enough",
			    text_given(fit->roomy_type) ? "-j " : "", text_or(fit->roomy_type, ""),
			    text_given(fit->roomy_type) ? " " : "", fit->roomy_cores);
}

static bool settle_memory(struct sizing *sizing, const struct fit *fit, struct findings *findings,
			  struct error *err)
{
	struct arena *arena = sizing->arena;
	int64_t wanted = wanted_memory(sizing), cores = sizing->amount.cores;

	if (!wanted && !fit->memory_is_fixed)
		sizing->amount.memory = MIN(sizing->amount.memory, usual_allocation(sizing));
	int64_t most = gaussian_share(sizing->site, sizing->amount.memory);
	sizing->gaussian_memory = wanted ? MIN(wanted, most) : most;
	if (wanted && wanted < most / 2)
		sizing->memory_from =
			arena_printf(arena, "%s; up to -mem %" PRId64 "MB comes with the cores",
				     sizing->memory_from, most / MIB);
	if (wanted <= most)
		return true;
	const char *why = arena_printf(arena,
				       "with %" PRId64 " core%s %%Mem can be at most %" PRId64
				       "MB, of the job's %" PRId64 "MB; %s",
				       cores, plural(cores), most / MIB,
				       sizing->amount.memory / MIB, room_advice(arena, fit));
	if (sizing->options->memory)
		return fail(err, ERROR_TOO_LARGE, "-mem %" PRId64 "MB does not fit: %s",
			    wanted / MIB, why);
	findings_add(findings, LEVEL_WARNING, sizing->input_memory.place,
		     "%%Mem was lowered from %" PRId64 "MB: %s", wanted / MIB, why);
	sizing->memory_from = adjusted(arena, sizing->memory_from);
	return true;
}

static bool settle_walltime(struct sizing *sizing, const struct fit *fit, struct error *err)
{
	int64_t most = fit->walltime;

	if (most == sizing->walltime)
		return true;
	/* The time that is left until a maintenance shrinks while we work. */
	if (most > 10 * MINUTE_S && most % (10 * MINUTE_S))
		most = (most / MINUTE_S - 1) * MINUTE_S;
	if (sizing->options->walltime)
		return fail(err, ERROR_TOO_LARGE,
			    "%s; --walltime %s would fit, and --restart-auto can go on from there",
			    bare_reason(sizing->arena, fit->why_shorter),
			    format_duration(sizing->arena, most));
	sizing->walltime = most;
	sizing->walltime_from = adjusted(sizing->arena, sizing->walltime_from);
	return true;
}

bool sizing_settle(struct sizing *sizing, const struct fit *fit, struct findings *findings,
		   struct error *err)
{
	return settle_cores(sizing, fit, findings, err) &&
	       settle_memory(sizing, fit, findings, err) && settle_walltime(sizing, fit, err);
}
