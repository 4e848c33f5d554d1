/* What a Grid Engine sets for the whole site. */
#include "libcore/admin/import/ge.h"

#include "libcore/base/text.h"

struct text_list ge_people(struct sketch *sketch, const char *sets)
{
	struct text_list names = ge_items(sketch->arena, sets), people = { 0 };

	list_each (name, &names) {
		const struct fact *entries = fact_take(
			&sketch->facts, facts_find(&sketch->facts, "userset", *name), "entries");
		struct text_list more = ge_items(sketch->arena, entries ? entries->value : "");

		text_add_all(sketch->arena, &people, &more);
	}
	return people;
}

/* NULL also for 0, which turns such a setting off. */
static struct fact *take_number(struct sketch *sketch, const char *kind, const char *key)
{
	struct fact *fact = fact_take(&sketch->facts, facts_find(&sketch->facts, kind, ""), key);

	return fact && !text_is(fact->value, "0") ? fact : NULL;
}

/* Without the zeros of 5.000000. */
static const char *short_number(struct arena *arena, const char *text)
{
	size_t length = strlen(text);

	while (memchr(text, '.', length) && char_in(text[length - 1], "0."))
		length--;
	return arena_text(arena, text, length);
}

static void carry_scheduling(struct sketch *sketch)
{
	struct facts *facts = &sketch->facts;
	struct fact *hours = fact_take(facts, facts_find(facts, "sched", ""), "halftime"),
		    *factor = take_number(sketch, "sched", "compensation_factor"),
		    *running = take_number(sketch, "sched", "maxujobs"),
		    *submitted = take_number(sketch, "conf", "max_u_jobs");

	if (hours)
		sketch_set(sketch, &sketch->top, "half_life",
			   arena_printf(sketch->arena, "%sh", hours->value), hours);
	if (factor)
		sketch_set(sketch, &sketch->top, "compensation_factor",
			   short_number(sketch->arena, factor->value), factor);
	sketch_carry(sketch, &sketch->top, "reservation_depth",
		     take_number(sketch, "sched", "max_reservation"));
	if (running)
		sketch_limit(sketch, "user", "", "running_jobs", running->value, running);
	if (submitted)
		sketch_limit(sketch, "user", "", "submitted_jobs", submitted->value, submitted);
}

static void carry_rights(struct sketch *sketch)
{
	struct facts *facts = &sketch->facts;
	struct fact_list managers = fact_take_all(facts, facts_find(facts, "site", ""), "manager");
	struct text_list reservers = ge_people(sketch, "arusers");

	list_each (manager, &managers)
		if (!text_is((*manager)->value, "root"))
			sketch_add(sketch, &sketch->top, "managers", (*manager)->value, *manager);
	list_each (reserver, &reservers)
		sketch_add(sketch, &sketch->top, "reservers", *reserver,
			   fact_peek(facts_find(facts, "userset", "arusers"), "entries"));
}

static void carry_consumables(struct sketch *sketch)
{
	struct facts *facts = &sketch->facts;
	struct fact *values = fact_take(facts, facts_find(facts, "global", ""), "complex_values");
	struct text_list items = ge_items(sketch->arena, values ? values->value : "");

	list_each (item, &items) {
		struct text_list sides = text_split(sketch->arena, *item, '=');
		struct fact *how =
			sides.n == 2 ?
				fact_peek(facts_find(facts, "complex", sides.at[0]), "consumable") :
				NULL;

		if (!how || matches_any("no", how->value) || text_is(sides.at[0], "slots")) {
			omit(facts, values, "%.80s is left out: only consumables are counted.",
			     *item);
			continue;
		}
		sketch_count(sketch, sides.at[0], short_number(sketch->arena, sides.at[1]), values);
		if (matches_any("yes", how->value))
			omit(facts, how, "A job holds as many as it asks for, not so many a slot.");
	}
}

/* Shortcuts are listed only for the complexes that the site has made. */
static void list_shortcuts(struct sketch *sketch)
{
	struct stanza_list resources = sketch_of_kind(sketch, "resource");

	list_each (resource, &resources) {
		struct fact *shortcut = fact_peek(
			facts_find(&sketch->facts, "complex", (*resource)->name), "shortcut");

		if (shortcut && !text_is(shortcut->value, (*resource)->name))
			omit(&sketch->facts, shortcut, "Jobs must ask for it by its full name.");
	}
}

bool import_grid_engine(struct arena *arena, const char *qconf, struct imported *result,
			struct error *err)
{
	struct sketch sketch = { arena, { arena } };

	if (!ge_read(&sketch.facts, qconf, err))
		return false;
	sketch_put(&sketch, &sketch.top, "dialect", "ge");
	ge_translate_queues(&sketch);
	ge_translate_policy(&sketch);
	carry_scheduling(&sketch);
	carry_rights(&sketch);
	carry_consumables(&sketch);
	list_shortcuts(&sketch);
	fact_take_all(&sketch.facts, facts_find(&sketch.facts, "complex", "slots"), "default");
	fact_take_all(&sketch.facts, facts_find(&sketch.facts, "complex", "slots"), "urgency");
	omit_the_rest(&sketch.facts, ge_hints);
	return sketch_write(&sketch, result, err);
}
