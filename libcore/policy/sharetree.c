#include "libcore/policy/sharetree.h"

#include "libcore/base/text.h"

static struct branch *find_child(const struct branch *parent, const char *name)
{
	list_each (child, &parent->children)
		if (text_is((*child)->name, name))
			return *child;
	return NULL;
}

static struct branch *child_for(struct arena *arena, struct branch *parent, const char *name,
				const struct holder_list *holders)
{
	struct branch *child = find_child(parent, name);

	if (child || !(child = arena_alloc(arena, 1, sizeof *child)))
		return child;
	const struct holder *holder = holder_find(holders, name);
	child->name = name;
	child->shares = holder ? (double)holder->shares : DEFAULT_SHARES;
	child->parent = parent;
	list_add(arena, &parent->children, child);
	return child;
}

static double cores_of(const struct job *job)
{
	return (double)job_cores(job);
}

static void add_job(struct arena *arena, struct branch *root, const struct job *job,
		    const struct policy *policy, int64_t now)
{
	int64_t starts =
		text_listed(&policy->stopped_queues, job->queue) ? 0 : job_startable(job, now);

	if (!starts && !job_is_placed(job))
		return;
	struct branch *project = child_for(arena, root, policy->ignore_projects ? "" : job->project,
					   &policy->projects);
	struct branch *leaf =
		project ? child_for(arena, project, job->owner, &policy->users) : NULL;
	if (leaf && starts) {
		list_add(arena, &leaf->turns, (struct turn){ job, starts });
		return;
	}
	double so_far = usage_of_run(job_cores(job), (double)(now - job->started), policy);
	for (struct branch *branch = leaf; branch; branch = branch->parent) {
		branch->cores_ahead += cores_of(job);
		branch->usage += so_far;
	}
}

/* A project answers for its idle members' past too. */
static void add_usage(struct branch *root, const struct usage *usage, const struct policy *policy,
		      int64_t now)
{
	struct branch *project = find_child(root, policy->ignore_projects ? "" : usage->project);
	struct branch *user = project ? find_child(project, usage->user) : NULL;

	for (struct branch *branch = user ? user : project; branch; branch = branch->parent)
		branch->usage += usage_at(usage, now, policy);
}

static double weight_of(const struct branch *branch)
{
	return branch->target > 0 ?
		       branch->shares * branch->shares / MAX(branch->usage, branch->target) :
		       0;
}

/* Shares out what the capped children leave, and caps any that is then over. True if one was. */
static bool entitle_children(const struct branch *parent, double compensation)
{
	double left = parent->entitlement, weights = 0;
	bool capped_one = false;

	list_each (child, &parent->children) {
		if ((*child)->capped)
			left -= (*child)->entitlement;
		else
			weights += weight_of(*child);
	}
	list_each (each, &parent->children) {
		struct branch *child = *each;

		if (child->capped)
			continue;
		child->entitlement = weights > 0 ? MAX(left, 0) * weight_of(child) / weights : 0;
		if (compensation > 0 && child->entitlement > compensation * child->target) {
			child->entitlement = compensation * child->target;
			child->capped = capped_one = true;
		}
	}
	return capped_one;
}

static int by_priority(const void *left, const void *right)
{
	const struct job *a = ((const struct turn *)left)->job,
			 *b = ((const struct turn *)right)->job;

	return a->priority != b->priority ? COMPARE(b->priority, a->priority) : COMPARE(a, b);
}

const struct turn *sharetree_front(const struct branch *root)
{
	while (root->next_up)
		root = root->next_up;
	return root->turns_taken < root->turns.n ? &root->turns.at[root->turns_taken] : NULL;
}

static bool goes_before(const struct branch *a, const struct branch *b)
{
	double lead = a->entitlement * (1 + b->cores_ahead) - b->entitlement * (1 + a->cores_ahead);

	if (lead > 0 || lead < 0)
		return lead > 0;
	return sharetree_front(a)->job < sharetree_front(b)->job;
}

static void choose_next(struct branch *parent)
{
	parent->next_up = NULL;
	list_each (child, &parent->children)
		if (sharetree_front(*child) &&
		    (!parent->next_up || goes_before(*child, parent->next_up)))
			parent->next_up = *child;
}

static void settle(struct branch *parent, double compensation)
{
	double shares = 0;

	list_each (child, &parent->children)
		shares += (*child)->shares;
	list_each (child, &parent->children)
		(*child)->target = shares > 0 ? parent->target * (*child)->shares / shares : 0;
	while (entitle_children(parent, compensation))
		continue;
	list_each (child, &parent->children)
		settle(*child, compensation);
	list_sort(&parent->turns, by_priority);
	choose_next(parent);
}

struct branch *sharetree_build(struct arena *arena, const struct snapshot *snapshot,
			       const struct policy *policy, int64_t now)
{
	struct branch *root = arena_alloc(arena, 1, sizeof *root);

	if (!root)
		return NULL;
	root->target = root->entitlement = 1;
	list_each (job, &snapshot->jobs)
		add_job(arena, root, job, policy, now);
	list_each (usage, &snapshot->usage)
		add_usage(root, usage, policy, now);
	settle(root, policy->compensation);
	return arena->exhausted ? NULL : root;
}

void sharetree_step(struct branch *root, int64_t starts)
{
	struct branch *leaf = root;

	while (leaf->next_up)
		leaf = leaf->next_up;
	struct turn *turn = &leaf->turns.at[leaf->turns_taken];
	turn->starts -= starts;
	if (turn->starts <= 0)
		leaf->turns_taken++;
	for (struct branch *branch = leaf; branch; branch = branch->parent) {
		branch->cores_ahead += cores_of(turn->job) * (double)starts;
		choose_next(branch);
	}
}
