/* Asks a running Grid Engine for its configuration. */
#include "libcore/admin/import/ge.h"
#include "libcore/base/errand.h"
#include "libcore/base/process.h"
#include "libcore/base/text.h"

struct asker {
	struct facts *facts;
	struct arena *arena;
	const char *qconf;
	struct error *err;

	const char *question; /* the last, for people */
	struct text_list lines;
};

struct text_list ge_items(struct arena *arena, const char *list)
{
	return words_of(arena, matches_any("none", list) ? "" : list, BLANKS ",");
}

static bool run_qconf(struct arena *arena, const char *qconf, const char *option, const char *name,
		      struct buf *printed, struct error *err)
{
	struct text_list command = { 0 };

	text_add(arena, &command, qconf, option, name, NULL);
	return errand_run(arena, &command, printed, err);
}

static bool is_our_own(struct arena *arena, const char *qconf)
{
	struct buf printed = { .arena = arena };
	struct error ignored;

	return run_qconf(arena, qconf, "--version", NULL, &printed, &ignored) &&
	       strstr(buf_text(&printed), "tickq");
}

static bool locate(struct asker *asker, const char *name)
{
	struct arena *arena = asker->arena;
	bool is_path = strchr(name, '/');
	struct text_list folders =
		text_split(arena, is_path ? "" : text_or(getenv("PATH"), ""), ':');
	const char *here;

	if (!process_folder(arena, &here, asker->err))
		return false;
	list_each (folder, &folders) {
		const char *found = is_path ? name : program_find(arena, *folder, name);

		asker->qconf = found ? path_within(arena, here, found) : NULL;
		if (found && !is_our_own(arena, asker->qconf))
			return true;
	}
	return fail(asker->err, ERROR_VALUE,
		    is_path ? "%s is tickq's own; give the path of Grid Engine's qconf, which is "
			      "under $SGE_ROOT/bin" :
			      "PATH has no %s that is not tickq's own; give the path of Grid "
			      "Engine's, which is under $SGE_ROOT/bin",
		    name);
}

/* Sets `lines`, with those joined that a backslash continues. `name` may be NULL. */
static bool ask(struct asker *asker, const char *option, const char *name)
{
	struct arena *arena = asker->arena;
	struct buf printed = { .arena = arena }, line = { .arena = arena };
	struct error cause;

	asker->question =
		text_trimmed(arena, arena_printf(arena, "qconf %s %s", option, text_or(name, "")));
	asker->lines = (struct text_list){ 0 };
	if (name && *name == '-')
		return fail(asker->err, ERROR_VALUE,
			    "qconf would take the name \"%.80s\" for an option; rename it", name);
	/* It fails, with "no project list defined" or the like, where a list is empty. */
	if (!run_qconf(arena, asker->qconf, option, name, &printed, &cause))
		return (!name && matches_any("no?*defined* no?sharetree* no?resource?quota*",
					     buf_text(&printed))) ||
		       fail(asker->err, ERROR_SYSTEM,
			    "%s failed: %s; run this on a submit or admin host of the old cluster, "
			    "after reading its settings.sh",
			    asker->question, cause.text);
	struct text_list pieces = words_of(arena, buf_text(&printed), "\n");
	list_each (piece, &pieces) {
		size_t length = strlen(*piece);
		bool goes_on = (*piece)[length - 1] == '\\';

		buf_add(&line, *piece, length - goes_on);
		if (goes_on)
			continue;
		if (*buf_text(&line) != '#')
			list_add(arena, &asker->lines, buf_text(&line));
		line = (struct buf){ .arena = arena };
	}
	return arena_check(arena, asker->err);
}

/* With `opener`, each line of that key begins an object, and names it. */
static void add_attributes(struct asker *asker, const char *kind, const char *name,
			   const char *opener)
{
	struct arena *arena = asker->arena;
	struct object *object = NULL;

	list_each (line, &asker->lines) {
		size_t length = strcspn(*line, BLANKS "=");
		const char *key = arena_text(arena, *line, length);
		const char *value = text_trimmed(arena, *line + length + ((*line)[length] == '='));
		struct origin origin = { asker->question,
					 arena_printf(arena, "%s %s", key, value) };

		if (opener ? text_is(key, opener) : !object)
			object = facts_object(asker->facts, kind, opener ? value : name, origin);
		if (object && *value && !matches_any("none", value))
			facts_add(asker->facts, object, key, value, origin);
	}
}

static bool read_objects(struct asker *asker)
{
	static const char *const kinds[][3] = {
		{ "queue", "-sql", "-sq" },	  { "node", "-sel", "-se" },
		{ "group", "-shgrpl", "-shgrp" }, { "userset", "-sul", "-su" },
		{ "project", "-sprjl", "-sprj" }, { "user", "-suserl", "-suser" },
	};

	for (size_t i = 0; i < COUNT_OF(kinds); i++) {
		if (!ask(asker, kinds[i][1], NULL))
			return false;
		struct text_list names = asker->lines;
		list_each (name, &names) {
			if (!ask(asker, kinds[i][2], *name))
				return false;
			add_attributes(asker, kinds[i][0], *name, NULL);
		}
	}
	return true;
}

static bool read_singles(struct asker *asker)
{
	static const char *const singles[][4] = { { "global", "-se", "global" },
						  { "conf", "-sconf" },
						  { "sched", "-ssconf" },
						  { "share", "-sstree", NULL, "id" },
						  { "quota", "-srqs", NULL, "name" } };

	for (size_t i = 0; i < COUNT_OF(singles); i++) {
		if (!ask(asker, singles[i][1], singles[i][2]))
			return false;
		add_attributes(asker, singles[i][0], "", singles[i][3]);
	}
	return true;
}

static bool read_lists(struct asker *asker)
{
	static const char *const lists[][2] = {
		{ "manager", "-sm" },	    { "operator", "-so" }, { "pe", "-spl" },
		{ "calendar", "-scall" },   { "ckpt", "-sckptl" }, { "submit_host", "-ss" },
		{ "local_conf", "-sconfl" }
	};
	struct object *site = facts_object(asker->facts, "site", "", (struct origin){ "", "" });

	for (size_t i = 0; i < COUNT_OF(lists); i++) {
		if (!ask(asker, lists[i][1], NULL))
			return false;
		list_each (line, &asker->lines)
			facts_add(asker->facts, site, lists[i][0], *line,
				  (struct origin){ asker->question, *line });
	}
	return true;
}

static bool read_complexes(struct asker *asker)
{
	static const char *const columns[] = { "name",	      "shortcut",   "type",    "relop",
					       "requestable", "consumable", "default", "urgency" };

	if (!ask(asker, "-sc", NULL))
		return false;
	list_each (line, &asker->lines) {
		struct text_list words = words_of(asker->arena, *line, BLANKS);
		struct origin origin = { asker->question, text_join(asker->arena, &words, " ") };

		for (size_t i = 0; i < MIN(words.n, COUNT_OF(columns)); i++)
			facts_add(asker->facts,
				  facts_object(asker->facts, "complex", words.at[0], origin),
				  columns[i], words.at[i], origin);
	}
	return true;
}

bool ge_read(struct facts *facts, const char *qconf, struct error *err)
{
	struct asker asker = { facts, facts->arena, .err = err };

	if (!locate(&asker, qconf) || !read_complexes(&asker))
		return false;
	if (!facts_find(facts, "complex", "slots"))
		return fail(err, ERROR_VALUE,
			    "%s does not answer -sc as Grid Engine's qconf does; give the path of "
			    "that",
			    asker.qconf);
	return read_objects(&asker) && read_singles(&asker) && read_lists(&asker);
}
