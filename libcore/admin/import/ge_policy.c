/* Grid Engine's projects, share tree and resource quotas. */
#include "libcore/admin/import/ge.h"
#include "libcore/base/text.h"
#include "libcore/base/units.h"

static int64_t shares_of(const struct object *node)
{
	const struct fact *shares = fact_peek(node, "shares");
	const char *text = shares ? shares->value : "";
	int64_t number;

	return scan_digits(&text, &number) ? MIN(number, INT32_MAX) : 0;
}

static const char *name_of(const struct object *node)
{
	const struct fact *name = fact_peek(node, "name");

	return name ? name->value : "";
}

/* Settles the children too, so that a tree with a loop still ends. */
static struct object_list take_children(struct sketch *sketch, const struct object *node)
{
	const struct fact *list = fact_take(&sketch->facts, node, "childnodes");
	struct text_list ids = ge_items(sketch->arena, list ? list->value : "");
	struct object_list children = { 0 };

	list_each (id, &ids) {
		struct object *child = facts_find(&sketch->facts, "share", *id);
		struct fact *shares = fact_peek(child, "shares");

		if (!shares || shares->is_settled)
			continue;
		shares->is_settled = true;
		shares->origin.line = arena_printf(sketch->arena, "name=%s shares=%s",
						   name_of(child), shares->value);
		list_add(sketch->arena, &children, child);
	}
	return children;
}

/* A user with no section has 1 share, so shares are counted in those of the user "default". */
static void carry_user(struct sketch *sketch, const char *name, const char *shares,
		       struct fact *from)
{
	struct stanza *user = sketch_section(sketch, "user", name, from->origin);
	const char *set = stanza_value(user, "shares");

	if (set && !text_is(set, shares))
		omit(&sketch->facts, from,
		     "A user has the same shares in every project, and the first were taken.");
	else
		sketch_set(sketch, user, "shares", shares, from);
}

static void carry_branch(struct sketch *sketch, const struct object *node, const char *parent)
{
	struct object_list children = take_children(sketch, node);
	int64_t unit = 1;

	list_each (child, &children)
		unit = text_is(name_of(*child), "default") ? shares_of(*child) : unit;
	unit = MAX(unit, 1);
	list_each (child, &children) {
		struct fact *from = fact_peek(*child, "shares");
		const char *name = name_of(*child);
		int64_t given = shares_of(*child);
		const char *shares =
			format_integer(sketch->arena, MAX((given + unit / 2) / unit, given > 0));
		bool is_project = facts_find(&sketch->facts, "project", name);

		if (given % unit || (!given && text_is(name, "default")))
			omit(&sketch->facts, from,
			     "Those with no section have 1 share, so shares were divided by those "
			     "of "
			     "\"default\", and rounded.");
		if (!is_project && !fact_peek(*child, "childnodes")) {
			if (!text_is(name, "default"))
				carry_user(sketch, name, shares, from);
			continue;
		}
		if (sketch_find(sketch, "project", name)) {
			omit(&sketch->facts, from,
			     "Another branch has this name: add a project for this one.");
			continue;
		}
		struct stanza *project = sketch_section(sketch, "project", name, from->origin);
		if (parent)
			sketch_put(sketch, project, "parent", parent);
		sketch_set(sketch, project, "shares", shares, from);
		if (!is_project)
			omit(&sketch->facts, from,
			     "This branch became a project: set its members, so that jobs are "
			     "counted there.");
		carry_branch(sketch, *child, project ? name : parent);
	}
}

static void carry_projects(struct sketch *sketch)
{
	struct object_list projects = facts_of_kind(&sketch->facts, "project");

	list_each (each, &projects) {
		struct stanza *stanza =
			sketch_section(sketch, "project", (*each)->name, (*each)->origin);
		struct fact *sets = fact_take(&sketch->facts, *each, "acl");
		struct text_list people = ge_people(sketch, sets ? sets->value : "");

		list_each (person, &people)
			sketch_add(sketch, stanza, "members", *person, sets);
		if (!sets || stanza_values(stanza, "members"))
			continue;
		sketch_put_item(sketch, stanza, "members", "root");
		omit(&sketch->facts, sets, "It admits nobody, so root is its only member.");
	}
}

/* One holder's limit by one rule of a set. The holder "" is each one. */
struct quota {
	struct fact *rule;
	const char *kind, *holder, *key;
	int64_t count;
};
struct quota_list LIST_OF(struct quota);

/* The holders that a filter limits one by one; none if it limits several together. */
static struct text_list holders_in(struct sketch *sketch, const char *kind, const char *filter)
{
	struct text_list names = words_of(sketch->arena, filter, "{},"), holders = { 0 };
	bool is_each = *filter == '{';

	list_each (name, &names) {
		struct text_list these = { name, 1 };

		if (**name == '@' && text_is(kind, "user"))
			these = ge_people(sketch, *name + 1);
		if (!is_each && (names.n > 1 || these.n > 1))
			return (struct text_list){ 0 };
		list_each (holder, &these) {
			bool is_all = is_each && text_is(*holder, "*");

			if (!is_all && strpbrk(*holder, "*?[!@"))
				return (struct text_list){ 0 };
			list_add(sketch->arena, &holders, is_all ? "" : *holder);
		}
	}
	return holders;
}

/* [name NAME] users|projects|queues FILTER to RESOURCE=COUNT,... */
static bool read_rule(struct sketch *sketch, struct fact *rule, struct quota_list *quotas)
{
	struct arena *arena = sketch->arena;
	struct text_list words = words_of(arena, rule->value, BLANKS);
	size_t at = words.n && text_is(words.at[0], "name") ? 2 : 0, to = at + 2;

	while (to < words.n && !text_is(words.at[to], "to") && matches_any("*,", words.at[to - 1]))
		to++;
	if (to + 1 >= words.n || !text_is(words.at[to], "to") ||
	    !matches_any("users projects queues", words.at[at]))
		return false;
	const char *kind = arena_text(arena, words.at[at], strlen(words.at[at]) - 1);
	struct text_list filter = { words.at + at + 1, to - at - 1 },
			 rest = { words.at + to + 1, words.n - to - 1 };
	struct text_list holders = holders_in(sketch, kind, text_join(arena, &filter, "")),
			 amounts = ge_items(arena, text_join(arena, &rest, ""));
	bool is_whole = holders.n;

	list_each (amount, &amounts) {
		struct text_list sides = text_split(arena, *amount, '=');
		struct quota quota = { rule, kind };
		struct error ignored;

		if (sides.n != 2 || !matches_any("slots " GE_GPUS, sides.at[0]) ||
		    !parse_integer("", sides.at[1], 0, INT32_MAX, &quota.count, &ignored)) {
			is_whole = false;
			continue;
		}
		quota.key = text_is(sides.at[0], "slots") ? "running_cores" : "running_gpus";
		list_each (holder, &holders) {
			quota.holder = *holder;
			list_add(arena, quotas, quota);
		}
	}
	return is_whole;
}

/* Of each set, the first rule that matches a holder counts; and every set counts. */
static void carry_quota(struct sketch *sketch, const struct quota_list *quotas,
			const struct quota *wanted)
{
	const struct object *decided = NULL;

	list_each (quota, quotas) {
		if (quota->rule->object == decided || !text_is(quota->kind, wanted->kind) ||
		    !text_is(quota->key, wanted->key) ||
		    (*quota->holder && !text_is(quota->holder, wanted->holder)))
			continue;
		decided = quota->rule->object;
		sketch_limit(sketch, wanted->kind, wanted->holder, wanted->key,
			     format_integer(sketch->arena, quota->count), quota->rule);
	}
}

static void carry_quotas(struct sketch *sketch)
{
	struct object_list sets = facts_of_kind(&sketch->facts, "quota");
	struct quota_list quotas = { 0 };

	list_each (set, &sets) {
		struct fact_list rules = fact_take_all(&sketch->facts, *set, "limit");

		if (!fact_is_true(fact_take(&sketch->facts, *set, "enabled"))) {
			omit_object(&sketch->facts, *set, "This set of quotas is not enabled.");
			continue;
		}
		list_each (rule, &rules)
			if (!read_rule(sketch, *rule, &quotas))
				omit(&sketch->facts, *rule,
				     "A limit section counts the cores, GPUs or jobs of one user, "
				     "group, project or queue, over all nodes.");
	}
	list_each (quota, &quotas)
		carry_quota(sketch, &quotas, quota);
}

void ge_translate_policy(struct sketch *sketch)
{
	carry_branch(sketch, facts_find(&sketch->facts, "share", "0"), NULL);
	carry_projects(sketch);
	carry_quotas(sketch);
}
