#include "libcore/dialect/ge/asked.h"

#include "libcore/base/text.h"
#include "libcore/base/units.h"
#include "libcore/dialect/ge/traits.h"

const char *ge_trait(const struct text_list *traits, const char *name)
{
	return text_or(variable_get(traits, name), "");
}

struct text_list ge_comma_list(struct arena *arena, const char *text)
{
	return text_given(text) ? text_split(arena, text, ',') : (struct text_list){ 0 };
}

const char *ge_pair_name(struct arena *arena, const char *pair)
{
	return arena_text(arena, pair, strcspn(pair, "="));
}

const char *ge_pair_value(const char *pair)
{
	const char *sign = strchr(pair, '=');

	return sign ? sign + 1 : "";
}

static const char *exact_size(struct arena *arena, int64_t bytes)
{
	static const char *const units[] = { "", "K", "M", "G", "T" };
	size_t unit = 0;

	for (; bytes % KIB == 0 && unit + 1 < COUNT_OF(units); unit++)
		bytes /= KIB;
	return arena_printf(arena, "%" PRId64 "%s", bytes, units[unit]);
}

static void translate(struct arena *arena, const struct resources *resources,
		      struct ge_asked *asked)
{
	struct amount total = resources_total(resources);

	if (resources->cpu_time)
		variable_set(arena, &asked->hard, "h_cpu",
			     format_integer(arena, resources->cpu_time));
	if (total.memory)
		variable_set(arena, &asked->hard, "h_vmem",
			     exact_size(arena, MAX(total.memory / MAX(total.cores, 1), 1)));
	if (total.gpus)
		variable_set(arena, &asked->hard, "gpu", format_integer(arena, total.gpus));
	list_each (counted, &resources->counted)
		variable_set(arena, &asked->hard, counted->name,
			     format_integer(arena, counted->count));
	if (total.cores > 1) {
		asked->pe = resources_chunk_count(resources) > 1 ? "mpi" : "smp";
		asked->pe_range = format_integer(arena, total.cores);
	}
}

struct ge_asked ge_asked(struct arena *arena, enum dialect dialect, const struct text_list *traits,
			 const struct resources *resources)
{
	struct ge_asked asked = {
		ge_trait(traits, GE_PE),
		ge_trait(traits, GE_PE_RANGE),
		ge_comma_list(arena, ge_trait(traits, GE_HARD)),
		ge_comma_list(arena, ge_trait(traits, GE_SOFT)),
		ge_comma_list(arena, ge_trait(traits, GE_HARD_QUEUES)),
		ge_comma_list(arena, ge_trait(traits, GE_SOFT_QUEUES)),
	};

	/* Any dialect's qalter may have changed it. */
	if (resources->walltime && (dialect != DIALECT_GE || variable_get(&asked.hard, "h_rt")))
		variable_set(arena, &asked.hard, "h_rt",
			     format_integer(arena, resources->walltime));
	if (dialect != DIALECT_GE)
		translate(arena, resources, &asked);
	return asked;
}

struct ge_predecessors ge_predecessors(struct arena *arena, const struct job *job,
				       const struct job_detail *detail)
{
	struct ge_predecessors found = {
		.named = ge_comma_list(arena, ge_trait(&detail->traits, GE_HOLD_JID)),
		.arrays_named = ge_comma_list(arena, ge_trait(&detail->traits, GE_HOLD_JID_AD)),
	};

	list_each (dependency, &job->dependencies) {
		const char *number = format_integer(arena, dependency->on.number);

		if (dependency->kind > AFTER_TASK)
			continue;
		if (detail->dialect != DIALECT_GE)
			list_add(arena, &found.named, number);
		if (!dependency->met)
			list_add(arena,
				 dependency->kind == AFTER_TASK ? &found.arrays_left : &found.left,
				 number);
	}
	return found;
}
