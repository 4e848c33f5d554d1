#include "libcore/dialect/pbs/manager.h"

#include "libcore/base/text.h"

#include <strings.h>

#define SPACE " \t\r"

struct keyword {
	const char *word;
	int meaning;
};

/* An abbreviation means the first word that it fits. */
static const struct keyword verbs[] = {
	{ "list", VERB_LIST },	   { "print", VERB_PRINT },
	{ "active", VERB_ACTIVE }, { "set", VERB_CHANGE },
	{ "unset", VERB_CHANGE },  { "create", VERB_CHANGE },
	{ "delete", VERB_CHANGE }, { "import", VERB_CHANGE },
	{ "help", VERB_HELP },	   { "?", VERB_HELP },
	{ "quit", VERB_QUIT },	   { "exit", VERB_QUIT },
	{ "export", VERB_CHANGE }, { 0 },
};

static const struct keyword objects[] = {
	{ "server", OBJECT_SERVER },	  { "sched", OBJECT_SCHED },
	{ "queues", OBJECT_QUEUE },	  { "nodes", OBJECT_NODE },
	{ "resources", OBJECT_RESOURCE }, { "hooks", OBJECT_HOOK },
	{ "pbshooks", OBJECT_HOOK },	  { 0 },
};

/* The first of those characters that is outside quotes, or the end. */
static const char *find_unquoted(const char *text, const char *stops)
{
	for (char quote = '\0'; *text && (quote || !char_in(*text, stops)); text++)
		if (*text == quote)
			quote = '\0';
		else if (!quote && char_in(*text, "'\""))
			quote = *text;
	return text;
}

struct text_list manager_split(struct arena *arena, const char *line)
{
	struct text_list commands = { 0 };

	for (const char *end;; line = end + 1) {
		line += strspn(line, SPACE);
		end = find_unquoted(line, ";#\n");
		if (end > line)
			list_add(arena, &commands, arena_text(arena, line, (size_t)(end - line)));
		if (*end == '#')
			end = strchrnul(end, '\n');
		if (!*end)
			return commands;
	}
}

static const char *take(struct arena *arena, const char **text, const char *stops)
{
	const char *start = *text + strspn(*text, SPACE);

	*text = start + strcspn(start, stops);
	return arena_text(arena, start, (size_t)(*text - start));
}

static const struct keyword *look_up(const struct keyword *table, const char *word)
{
	for (; *word && table->word; table++)
		if (strncasecmp(table->word, word, strlen(word)) == 0)
			return table;
	return NULL;
}

/* The server and the scheduler need no name, so a word after them may be an attribute. */
static bool starts_with_names(const struct manager_command *command, const char *text)
{
	const char *rest = text + strcspn(text, SPACE ",=");

	rest += strspn(rest, SPACE);
	if (!*text || (*rest && char_in(*rest, "+-=")))
		return false;
	return command->object > OBJECT_SCHED || *text == '@' || (*rest && *rest != ',');
}

static void read_operands(struct arena *arena, const char *text, struct manager_command *command)
{
	text += strspn(text, SPACE);
	command->names_given = starts_with_names(command, text);
	if (command->names_given) {
		struct text_list names = text_split(arena, take(arena, &text, SPACE), ',');

		list_each (name, &names)
			if (**name && **name != '@')
				list_add(arena, &command->names,
					 arena_text(arena, *name, strcspn(*name, "@")));
	}
	while (*text) {
		const char *name = take(arena, &text, SPACE ",+=");

		if (*name)
			list_add(arena, &command->attributes, name);
		text = find_unquoted(text, command->verb == VERB_CHANGE ? "," : SPACE ",");
		text += *text != '\0';
	}
}

bool manager_parse(struct arena *arena, const char *text, struct manager_command *command,
		   struct error *err)
{
	const char *word = take(arena, &text, SPACE);
	const struct keyword *verb = look_up(verbs, word);

	if (!verb)
		return fail(err, ERROR_SCRIPT, "Illegal operation: %.80s; try list, print or help",
			    word);
	*command = (struct manager_command){ .verb = (enum manager_verb)verb->meaning };
	if (command->verb >= VERB_HELP)
		return true;
	word = take(arena, &text, SPACE);
	const struct keyword *object = look_up(objects, word);
	if (!object)
		return fail(err, ERROR_SCRIPT,
			    "Illegal object type: \"%.80s\" is none of server, sched, queue, node, "
			    "resource and hook",
			    word);
	command->object = (enum manager_object)object->meaning;
	if (command->verb != VERB_CHANGE && strchr(text, '='))
		return fail(err, ERROR_SCRIPT, "Syntax error: %s takes no values", verb->word);
	read_operands(arena, text, command);
	return true;
}

#define SERVER (1U << OBJECT_SERVER | 1U << OBJECT_SCHED)
#define QUEUE (1U << OBJECT_QUEUE)
#define NODE (1U << OBJECT_NODE)

/* The first row whose attribute starts the name counts. A key is in the object's own section. */
static const struct {
	unsigned objects;
	const char *attribute, *key, *otherwise;
} cures[] = {
	{ SERVER | QUEUE, "resources_max.walltime", "max_walltime" },
	{ SERVER | QUEUE, "resources_default.walltime", "default_walltime" },
	{ SERVER | QUEUE, "resources_default.mem", "default_memory" },
	{ SERVER | QUEUE, "default_chunk.mem", "default_memory" },
	{ SERVER | QUEUE, "max_run_res.ncpus", NULL, "set running_cores in a limit section" },
	{ SERVER | QUEUE, "max_run_res.ngpus", NULL, "set running_gpus in a limit section" },
	{ SERVER | QUEUE, "max_run_res_soft.ncpus", NULL,
	  "set soft_running_cores in a limit section" },
	{ SERVER | QUEUE, "max_run_res_soft.ngpus", NULL,
	  "set soft_running_gpus in a limit section" },
	{ SERVER | QUEUE, "max_run_res" },
	{ SERVER | QUEUE, "max_run_soft", NULL, "set soft_running_jobs in a limit section" },
	{ SERVER | QUEUE, "max_run", NULL, "set running_jobs in a limit section" },
	{ SERVER | QUEUE, "max_user_run", NULL, "set running_jobs in a limit section" },
	{ SERVER | QUEUE, "max_group_run", NULL, "set running_jobs in a limit section" },
	{ SERVER | QUEUE, "max_queu", NULL, "set submitted_jobs in a limit section" },
	{ SERVER | QUEUE, "max_user_queuable", NULL, "set submitted_jobs in a limit section" },
	{ SERVER | QUEUE, "kill_delay", NULL, "set kill_delay among the general settings" },
	{ SERVER, "default_queue", "default_queue" },
	{ SERVER, "managers", "managers" },
	{ SERVER, "operators", "managers" },
	{ SERVER, "acl_resv_", "reservers" },
	{ SERVER, "mail_from", "mail_from" },
	{ SERVER, "mail_domain", "mail_domain" },
	{ SERVER, "job_history_duration", "keep_history" },
	{ SERVER, "backfill_depth", "reservation_depth" },
	{ SERVER, "job_sort_formula", "the weight_ settings" },
	{ SERVER, "scheduling", NULL, "set started in each queue section" },
	{ SERVER, "resources_available.", NULL, "set count in a resource section" },
	{ QUEUE, "resources_max.ncpus", "max_cores" },
	{ QUEUE, "resources_max.ngpus", "max_gpus" },
	{ QUEUE, "resources_max.mem", "max_memory" },
	{ QUEUE, "priority", "priority" },
	{ QUEUE, "enabled", "enabled" },
	{ QUEUE, "started", "started" },
	{ QUEUE, "acl_user", "users" },
	{ QUEUE, "acl_group", "users" },
	{ QUEUE, "queue_type", "what you need" },
	{ NODE, "resources_available.ncpus", "cores" },
	{ NODE, "resources_available.ngpus", "gpus" },
	{ NODE, "resources_available.mem", "memory" },
	{ NODE, "resources_available.", "properties" },
	{ NODE, "np", "cores" },
	{ NODE, "gpus", "gpus" },
	{ NODE, "properties", "properties" },
	{ NODE, "mom", "address" },
	{ NODE, "queue", NULL, "set nodes and exclusive in a queue section" },
};

static const char *section_of(struct arena *arena, const struct manager_command *command)
{
	static const char *const kinds[OBJECT_COUNT] = {
		[OBJECT_QUEUE] = "queue", [OBJECT_NODE] = "node", [OBJECT_RESOURCE] = "resource"
	};

	if (!kinds[command->object])
		return "the general settings";
	return arena_printf(arena, "the section %s \"%s\"", kinds[command->object],
			    command->names.n ? *command->names.at : "NAME");
}

static const char *cure_for(struct arena *arena, const struct manager_command *command,
			    const char *name)
{
	if (command->object == OBJECT_NODE && text_is(name, "state"))
		return "use pbsnodes -o or -r";
	if (command->object == OBJECT_NODE && (text_is(name, "comment") || text_is(name, "note")))
		return "use pbsnodes -C";
	for (size_t i = 0; i < COUNT_OF(cures); i++) {
		if (!(cures[i].objects & 1U << command->object) ||
		    strncasecmp(name, cures[i].attribute, strlen(cures[i].attribute)) != 0)
			continue;
		if (cures[i].key)
			return arena_printf(arena, "set %s in %s of tickq.conf", cures[i].key,
					    section_of(arena, command));
		if (cures[i].otherwise)
			return arena_printf(arena, "%s of tickq.conf", cures[i].otherwise);
		break;
	}
	return arena_printf(arena, "tickq.conf(5) has nothing like %s", name);
}

const char *manager_cure(struct arena *arena, const struct manager_command *command)
{
	struct buf all = { .arena = arena };

	if (command->object == OBJECT_HOOK)
		return "tickq-admin(7) describes the prologue, epilogue and health check";
	if (!command->attributes.n || command->object == OBJECT_RESOURCE)
		return arena_printf(arena, "edit %s of tickq.conf", section_of(arena, command));
	list_each (name, &command->attributes)
		buf_join(&all, "; ", cure_for(arena, command, *name));
	return buf_text(&all);
}
