#include "libcore/dialect/ge/asked.h"

#include "libcore/base/text.h"
#include "libcore/base/units.h"
#include "libcore/dialect/ge/resources.h"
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

static bool slots_agree(struct arena *arena, const struct ge_asked *asked, int64_t cores)
{
	struct ge_needs needs = { 0 };
	struct error ignored;

	return ge_slots_read(arena, asked->pe, asked->pe_range, &needs, &ignored) &&
	       needs.least_slots <= cores && cores <= needs.most_slots;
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
	bool is_foreign = dialect != DIALECT_GE;
	int64_t cores = resources_total(resources).cores;

	/* Any dialect's qalter may have changed what was written. */
	ge_resources_update(arena, &asked.hard, resources, is_foreign);
	if (*asked.pe && !slots_agree(arena, &asked, cores))
		asked.pe_range = format_integer(arena, cores);
	if (!is_foreign)
		return asked;
	list_each (counted, &resources->counted)
		variable_set(arena, &asked.hard, counted->name,
			     format_integer(arena, counted->count));
	if (cores > 1 && !*asked.pe) {
		asked.pe = resources_chunk_count(resources) > 1 ? "mpi" : "smp";
		asked.pe_range = format_integer(arena, cores);
	}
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
