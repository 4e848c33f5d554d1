#include "libcore/policy/census.h"

#include "libcore/base/text.h"

/* Names are printable, so a line break can part them. */
static const char *key_of(struct census *census, const char *kind, const char *first,
			  const char *second)
{
	return arena_printf(census->arena, "%s\n%s\n%s", kind, first, second);
}

static struct branch *add_branch(struct census *census, const char *key, struct branch branch)
{
	struct branch *added = arena_alloc(census->arena, 1, sizeof *added);

	if (!added || !list_reserve(census->arena, &census->branches, 1))
		return NULL;
	*added = branch;
	added->place = census->branches.n;
	list_add(census->arena, &census->branches, added);
	namemap_put(census->arena, &census->known, key, added);
	return added;
}

static struct branch *project_named(struct census *census, const struct holder *holder)
{
	const char *key = key_of(census, "project", holder->name, "");
	struct branch *known = namemap_get(&census->known, key);

	if (known)
		return known;
	const struct branch *parent =
		text_given(holder->parent) ?
			namemap_get(&census->known, key_of(census, "project", holder->parent, "")) :
			NULL;
	const struct qos *qos = qos_find(&census->policy->qos, text_or(holder->qos, ""));
	parent = parent ? parent : census->branches.at[0];
	return add_branch(census, key,
			  (struct branch){ holder->name, .parent = parent,
					   .shares = (double)holder->shares,
					   .qos = qos ? qos : parent->qos,
					   .first_allocation = holder->points });
}

bool census_open(struct census *census, struct arena *arena, const struct policy *policy)
{
	*census = (struct census){ arena, policy };
	if (!add_branch(census, "root", (struct branch){ "", .shares = 1 }))
		return false;
	list_each (project, &policy->projects)
		if (!project_named(census, project))
			return false;
	return true;
}

struct branch *census_leaf(struct census *census, const char *project, const char *user)
{
	const struct policy *policy = census->policy;

	project = policy->ignore_projects ? "" : project;
	const char *key = key_of(census, "leaf", project, user);
	struct branch *leaf = namemap_get(&census->known, key);
	if (leaf)
		return leaf;
	const struct branch *parent =
		project_named(census, &(struct holder){ project, DEFAULT_SHARES });
	const struct holder *holder = holder_find(&policy->users, user);
	return parent ? add_branch(census, key,
				   (struct branch){ user, .parent = parent, .is_user = true,
						    .shares = holder ? (double)holder->shares :
								       DEFAULT_SHARES,
						    .qos = parent->qos }) :
			NULL;
}

void census_fund(struct census *census, const char *project, int64_t first_grant)
{
	struct branch *branch = namemap_get(&census->known, key_of(census, "project", project, ""));

	if (branch && !branch->first_allocation)
		branch->first_allocation = first_grant;
}

static void add_quota(struct census *census, struct party *party, enum holder_kind kind,
		      const char *name, const char *jobtype)
{
	struct limits limits;

	if (!*name || !limits_for(&census->policy->limits,
				  &(struct limited){ kind, name, jobtype,
						     party->leaf->parent->first_allocation },
				  &limits))
		return;
	const char *holder =
		arena_printf(census->arena, "%s%s%s %s", jobtype, *jobtype ? " jobs of " : "",
			     holder_kind_names[kind], name);
	struct quota *quota = namemap_get(&census->known, holder);
	if (!quota) {
		quota = arena_alloc(census->arena, 1, sizeof *quota);
		if (!quota || !list_reserve(census->arena, &census->quotas, 1))
			return;
		*quota = (struct quota){ holder, census->quotas.n, limits, kind };
		list_add(census->arena, &census->quotas, quota);
		namemap_put(census->arena, &census->known, holder, quota);
	}
	party->quotas[party->quota_count++] = quota;
}

static struct party *add_party(struct census *census, const struct party_names *names,
			       struct credentials credentials)
{
	static const struct qos usual = { "", 0, true };
	const struct policy *policy = census->policy;
	struct party *party = arena_alloc(census->arena, 1, sizeof *party);
	struct branch *leaf =
		census_leaf(census, names->holders[HOLDER_PROJECT], names->holders[HOLDER_USER]);

	if (!party || !leaf)
		return NULL;
	const struct qos *qos = qos_find(&policy->qos, text_or(names->demotion, ""));
	if (!qos)
		qos = leaf->qos ? leaf->qos : qos_find(&policy->qos, names->qos);
	*party = (struct party){ leaf, .qos = qos ? qos : &usual, .credentials = credentials };
	party->is_stopped = text_listed(&policy->stopped_queues, credentials.queue);
	list_each (rank, &policy->queue_ranks)
		if (text_is(rank->queue, credentials.queue))
			party->queue_priority = rank->priority;
	bool is_exempt = text_listed(&policy->charging.exempt_queues, credentials.queue);
	for (enum holder_kind kind = is_exempt ? HOLDER_QUEUE : 0; kind < HOLDER_KIND_COUNT;
	     kind++) {
		add_quota(census, party, kind, names->holders[kind], "");
		if (credentials.type)
			add_quota(census, party, kind, names->holders[kind], names->jobtype);
	}
	return party;
}

const struct party *census_party(struct census *census, const struct party_names *names)
{
	enum { NAME_ROOM = 400 };
	const char *others[] = { names->qos, text_or(names->jobtype, ""),
				 text_or(names->demotion, "") };
	struct credentials credentials =
		credentials_for(&census->policy->charging, names->holders[HOLDER_QUEUE], others[1],
				names->walltime);
	char key[(HOLDER_KIND_COUNT + COUNT_OF(others)) * (NAME_ROOM + 1) + 2];
	size_t length = 0;

	/* Not by printf, as this is asked for every job. No other key starts with a line break. */
	for (size_t i = 0; i < HOLDER_KIND_COUNT + COUNT_OF(others); i++) {
		const char *name =
			i < HOLDER_KIND_COUNT ? names->holders[i] : others[i - HOLDER_KIND_COUNT];
		size_t size = strnlen(name, NAME_ROOM);

		key[length++] = '\n';
		memcpy(key + length, name, size);
		length += size;
	}
	credentials.is_booked = names->is_booked;
	key[length++] = (char)('0' + credentials.may_borrow + 2 * credentials.is_long +
			       4 * credentials.is_booked);
	key[length] = '\0';
	struct party *party = namemap_get(&census->known, key);
	if (!party && (party = add_party(census, names, credentials)))
		namemap_put(census->arena, &census->known,
			    arena_text(census->arena, key, strlen(key)), party);
	return party;
}

void census_grant(struct census *census, const struct grant *grant)
{
	census->has_tickets = true;
	list_each (each, &census->branches) {
		struct branch *branch = *each;

		if (branch->parent &&
		    grant->kind == (branch->is_user ? GRANT_USER : GRANT_PROJECT) &&
		    text_is(branch->name, grant->name))
			branch->tickets += (double)grant->tickets;
	}
}
