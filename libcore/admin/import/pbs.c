/* The server and the queues of OpenPBS and TORQUE. */
#include "libcore/admin/import/pbs.h"

#include "libcore/base/file.h"
#include "libcore/base/text.h"
#include "libcore/base/units.h"

#include <errno.h>
#include <unistd.h>

#define FILE_LIMIT ((size_t)(64 * MIB))
#define ROUTE_DEPTH 8
#define TORQUE_KEYS \
	"np keep_completed node_check_rate tcp_timeout mom_job_sync next_job_number " \
	"moab_array_compatible max_user_queuable *.neednodes"

static bool is_torque(const struct facts *facts)
{
	list_each (object, &facts->objects)
		list_each (fact, &(*object)->facts)
			if (matches_any(TORQUE_KEYS, (*fact)->key) ||
			    (text_is((*fact)->key, "ntype") && text_is((*fact)->value, "cluster")))
				return true;
	return false;
}

/* Entries are [+|-]NAME[@HOST]. Returns whether they admit everyone. */
static bool carry_people(struct sketch *sketch, struct stanza *stanza, const char *key,
			 const char *mark, struct fact_list entries)
{
	bool admits_all = false;

	list_each (entry, &entries)
		admits_all |= matches_any("[*] [*]@* +[*] +[*]@* +", (*entry)->value);
	list_each (each, &entries) {
		const char *entry = (*each)->value + (*(*each)->value == '+');
		const char *name = arena_text(sketch->arena, entry, strcspn(entry, "@"));

		if (!stanza->kind && text_is(name, "root"))
			continue;
		if (*name == '-' || (admits_all ? !stanza->kind : strchr(name, '*') != NULL))
			omit(&sketch->facts, *each,
			     "tickq has no patterns or exclusions: name each user or @group that "
			     "is let in.");
		else if (!admits_all &&
			 sketch_add(sketch, stanza, key,
				    arena_printf(sketch->arena, "%s%s", mark, name), *each) &&
			 !matches_any("*@[*]", entry) && strchr(entry, '@'))
			omit(&sketch->facts, *each,
			     "Taken without its host: a user has the same rights on every host.");
	}
	return admits_all;
}

/* The entries of a list such as acl_users, if it is in force. */
static struct fact_list enabled_list(struct sketch *sketch, const struct object *object,
				     const char *name)
{
	struct facts *facts = &sketch->facts;

	if (!fact_is_true(fact_take(facts, object, arena_printf(sketch->arena, "%s_enable", name))))
		return (struct fact_list){ 0 };
	return fact_take_all(facts, object, arena_printf(sketch->arena, "%ss", name));
}

static void carry_access(struct sketch *sketch, const struct object *server,
			 const struct object *queue, struct stanza *stanza)
{
	struct fact_list users = enabled_list(sketch, queue, "acl_user"),
			 groups = enabled_list(sketch, queue, "acl_group"),
			 general = enabled_list(sketch, server, "acl_user");
	bool takes_either = fact_is_true(fact_take(&sketch->facts, queue, "acl_logic_or")) ||
			    fact_is_true(fact_take(&sketch->facts, server, "acl_logic_or"));

	if (!users.n && !groups.n)
		users = general;
	else if (general.n)
		omit(&sketch->facts, general.at[0],
		     "The server's list of users went only to queues that have none of their own.");
	bool is_open = !users.n || carry_people(sketch, stanza, "users", "", users);
	if (groups.n && !is_open && !takes_either)
		omit(&sketch->facts, groups.at[0],
		     "A user had to be in both lists; only the list of users was taken.");
	else if (groups.n && !(is_open && users.n && takes_either))
		is_open = carry_people(sketch, stanza, "users", "@", groups) && is_open;
	if (is_open || stanza_values(stanza, "users"))
		return;
	sketch_put(sketch, stanza, "enabled", "false");
	omit_line(&sketch->facts, queue->origin,
		  "None of its users could be named, so the queue is disabled: set its users.");
}

static int64_t seconds_of(const char *text)
{
	struct error ignored;
	int64_t seconds;

	return text && parse_duration("", text, &seconds, &ignored) ? seconds : 0;
}

static void carry_defaults(struct sketch *sketch, const struct object *object,
			   struct stanza *stanza)
{
	struct facts *facts = &sketch->facts;
	struct fact *usual = fact_take(facts, object, "resources_default.walltime");

	sketch_carry(sketch, stanza, "max_walltime",
		     fact_take(facts, object, "resources_max.walltime"));
	const char *most = stanza_value(
		stanza_value(stanza, "max_walltime") ? stanza : &sketch->top, "max_walltime");
	if (usual && seconds_of(most) && seconds_of(usual->value) > seconds_of(most)) {
		sketch_put(sketch, stanza, "default_walltime", most);
		omit(facts, usual, "It is longer than max_walltime, and was cut to that.");
	} else {
		sketch_carry(sketch, stanza, "default_walltime", usual);
	}
	if (!sketch_carry(sketch, stanza, "default_memory",
			  fact_take(facts, object, "default_chunk.mem")))
		sketch_carry(sketch, stanza, "default_memory",
			     fact_take(facts, object, "resources_default.mem"));
}

static void carry_maxima(struct sketch *sketch, const struct object *server,
			 const struct object *queue, struct stanza *stanza)
{
	static const char *const maxima[][2] = { { "resources_max.ncpus", "max_cores" },
						 { "resources_max.procct", "max_cores" },
						 { "resources_max.procs", "max_cores" },
						 { "resources_max.ngpus", "max_gpus" },
						 { "resources_max.mem", "max_memory" } };

	for (size_t i = 0; i < 2 * COUNT_OF(maxima); i++) {
		const char *const *pair = maxima[i % COUNT_OF(maxima)];
		const struct object *object = i < COUNT_OF(maxima) ? queue : server;
		struct fact *fact = fact_peek(object, pair[0]);
		const char *set = stanza_value(stanza, pair[1]);

		if (!fact || (set && object == queue && !text_is(set, fact->value)))
			continue;
		fact->is_settled = true;
		if (set || !sketch_carry(sketch, stanza, pair[1], fact) ||
		    !text_is(pair[1], "max_memory") || stanza_value(stanza, "default_memory") ||
		    stanza_value(&sketch->top, "default_memory"))
			continue;
		sketch_put(sketch, stanza, "default_memory", fact->value);
		omit(&sketch->facts, fact,
		     "As in PBS it is the default too, but for each chunk: lower default_memory.");
	}
}

static void carry_limit(struct sketch *sketch, struct fact *fact, const char *key, int whose,
			bool is_only_queue)
{
	const char *count = fact->value, *holder = "", *equals = strrchr(count, '=');
	bool of_queue = text_is(fact->object->kind, "queue");

	if (matches_any("[[][ougp]:*=*]", count)) {
		whose = (unsigned char)count[1];
		holder = text_trimmed(sketch->arena, arena_text(sketch->arena, count + 3,
								(size_t)(equals - count - 3)));
		count = text_trimmed(sketch->arena,
				     arena_text(sketch->arena, equals + 1, strlen(equals) - 2));
	}
	fact->is_settled = true;
	if (whose == 'o' && of_queue)
		sketch_limit(sketch, "queue", fact->object->name, key, count, fact);
	else if (whose == 'o')
		omit(&sketch->facts, fact,
		     "There is no limit on the whole site; limit \"queue\" sets one on each "
		     "queue.");
	else if (of_queue && !is_only_queue)
		omit(&sketch->facts, fact,
		     "A limit on a user, group or project counts its jobs in all queues: see limit "
		     "\"user\", and a queue's exempt.");
	else
		sketch_limit(sketch,
			     whose == 'u' ? "user" :
			     whose == 'g' ? "group" :
					    "project",
			     text_is(holder, "PBS_GENERIC") ? "" :
							      pbs_unquoted(sketch->arena, holder),
			     key, count, fact);
}

static void carry_limits(struct sketch *sketch, const struct object_list *objects,
			 bool has_one_queue)
{
	/* The hard ones come first, as the soft ones are checked against them. */
	static const char *const limits[][2] = {
		{ "max_run max_running max_user_run max_group_run", "running_jobs" },
		{ "max_*_res.ncpus", "running_cores" },
		{ "max_*_res.ngpus", "running_gpus" },
		{ "max_queued max_queuable max_user_queuable", "submitted_jobs" },
		{ "max_run_soft max_*_run_soft", "soft_running_jobs" },
		{ "max_*_res_soft.ncpus", "soft_running_cores" },
		{ "max_*_res_soft.ngpus", "soft_running_gpus" },
	};

	for (size_t i = 0; i < COUNT_OF(limits); i++) {
		list_each (object, objects) {
			list_each (fact, &(*object)->facts) {
				const char *key = (*fact)->key;

				if (matches_any(limits[i][0], key) &&
				    !matches_any("max_queued_res*", key))
					carry_limit(sketch, *fact, limits[i][1],
						    matches_any("max_user_*", key)  ? 'u' :
						    matches_any("max_group_*", key) ? 'g' :
										      'o',
						    has_one_queue);
			}
		}
	}
}

static bool carry_queue(struct sketch *sketch, const struct object *server,
			const struct object *queue)
{
	struct facts *facts = &sketch->facts;
	const struct fact *type = fact_take(facts, queue, "queue_type");

	if (type && matches_any("r*", type->value)) {
		omit_object(facts, queue,
			    "There are no routing queues: jobs name their queue, or job types pick "
			    "nodes by a job's size; see tickq-points(7).");
		return false;
	}
	struct stanza *stanza = sketch_section(sketch, "queue", queue->name, queue->origin);
	if (!stanza)
		return false;
	carry_defaults(sketch, queue, stanza);
	carry_maxima(sketch, server, queue, stanza);
	sketch_carry(sketch, stanza, "priority", fact_take(facts, queue, "Priority"));
	pbs_place_queue(sketch, queue, stanza);
	if (!fact_is_true(fact_take(facts, queue, "enabled")))
		sketch_put(sketch, stanza, "enabled", "false");
	if (!fact_is_true(fact_take(facts, queue, "started")))
		sketch_put(sketch, stanza, "started", "false");
	carry_access(sketch, server, queue, stanza);
	return true;
}

static void carry_default_queue(struct sketch *sketch, const struct object *server)
{
	struct fact *fact = fact_take(&sketch->facts, server, "default_queue");
	const char *name = fact ? fact->value : NULL;

	for (int depth = 0; name && depth < ROUTE_DEPTH; depth++) {
		if (sketch_find(sketch, "queue", name)) {
			sketch_put(sketch, &sketch->top, "default_queue", name);
			if (depth)
				omit(&sketch->facts, fact,
				     "Its first destination is the default_queue instead.");
			return;
		}
		struct fact_list routes =
			fact_take_all(&sketch->facts, facts_find(&sketch->facts, "queue", name),
				      "route_destinations");
		name = routes.n ? arena_text(sketch->arena, routes.at[0]->value,
					     strcspn(routes.at[0]->value, "@")) :
				  NULL;
	}
	if (fact)
		omit(&sketch->facts, fact, "No such queue was imported: the first is the default.");
}

static void carry_server(struct sketch *sketch, const struct object *server)
{
	static const char *const plain[][2] = { { "mail_domain", "mail_domain" },
						{ "kill_delay", "kill_delay" },
						{ "job_history_duration", "keep_history" },
						{ "backfill_depth", "reservation_depth" } };
	struct facts *facts = &sketch->facts;
	struct fact *sender = fact_take(facts, server, "mail_from");
	struct stanza *top = &sketch->top;

	carry_defaults(sketch, server, top);
	for (size_t i = 0; i < COUNT_OF(plain); i++)
		sketch_carry(sketch, top, plain[i][1], fact_take(facts, server, plain[i][0]));
	if (sender && !text_is(sender->value, "adm"))
		sketch_carry(sketch, top, "mail_from", sender);
	carry_people(sketch, top, "managers", "", fact_take_all(facts, server, "managers"));
	carry_people(sketch, top, "reservers", "", enabled_list(sketch, server, "acl_resv_user"));
	carry_people(sketch, top, "reservers", "@", enabled_list(sketch, server, "acl_resv_group"));
	list_each (fact, &server->facts) {
		const char *name = text_after((*fact)->key, AVAILABLE);

		if (!name || matches_any("nodect nodes ncpus procct procs ngpus *mem", name))
			continue;
		(*fact)->is_settled = true;
		sketch_count(sketch, name, (*fact)->value, *fact);
	}
}

static void translate(struct sketch *sketch)
{
	struct facts *facts = &sketch->facts;
	struct object *server = facts_object(facts, "server", "", (struct origin){ "", "" });
	struct object_list queues = facts_of_kind(facts, "queue"), kept = { 0 };

	sketch_put(sketch, &sketch->top, "dialect", is_torque(facts) ? "torque" : "pbs");
	carry_server(sketch, server);
	pbs_translate_nodes(sketch);
	list_each (queue, &queues)
		if (carry_queue(sketch, server, *queue))
			list_add(sketch->arena, &kept, *queue);
	carry_default_queue(sketch, server);
	bool has_one_queue = kept.n == 1;
	list_add(sketch->arena, &kept, server);
	carry_limits(sketch, &kept, has_one_queue);
	omit_the_rest(facts, pbs_hints);
}

bool import_files(struct arena *arena, const struct text_list *paths, struct imported *result,
		  struct error *err)
{
	struct sketch sketch = { arena, { arena } };

	list_each (path, paths) {
		bool is_input = text_is(*path, "-");
		const char *name = is_input ? "standard input" : *path;
		struct buf file = { .arena = arena };

		if (!(is_input ? fd_read_all(STDIN_FILENO, FILE_LIMIT, &file) :
				 file_read(name, FILE_LIMIT, &file)))
			return errno == EFBIG ? fail(err, ERROR_VALUE,
						     "%s is larger than the limit of 64mb", name) :
						fail_errno(err, "cannot read %s", name);
		if (!pbs_read(&sketch.facts, name, buf_bytes(&file), err))
			return false;
	}
	translate(&sketch);
	return sketch_write(&sketch, result, err);
}
