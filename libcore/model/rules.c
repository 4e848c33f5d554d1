#include "libcore/model/rules.h"

#include "libcore/base/text.h"

SCHEMA(grant, CHOICE(1, grant, kind, GRANT_KIND_COUNT), VALUE(2, grant, name),
       VALUE(3, grant, tickets), VALUE(4, grant, expires), VALUE(5, grant, by));

const char *const term_names[TERM_COUNT] = {
	[TERM_FAIR_SHARE] = "fair_share",
	[TERM_USAGE] = "usage",
	[TERM_SLOWDOWN] = "slowdown",
	[TERM_OVERDUE] = "overdue",
	[TERM_XFACTOR] = "xfactor",
	[TERM_WAIT] = "wait",
	[TERM_SIZE] = "size",
	[TERM_BYPASS] = "bypass",
	[TERM_QUEUE] = "queue",
	[TERM_QOS] = "qos",
	[TERM_TICKETS] = "tickets",
	[TERM_USER_PRIORITY] = "user_priority",
};
const char *const holder_kind_names[HOLDER_KIND_COUNT] = { "user", "group", "project", "queue" };
const char *const measure_nouns[MEASURE_COUNT] = { "job", "core", "GPU" };
const char *const grant_kind_names[GRANT_KIND_COUNT] = { "user", "project", "job" };

/* With no other weight, jobs go in the order of their arrival. */
static const struct ordering easy = {
	.weights = { [TERM_QUEUE] = 10000, [TERM_QOS] = 10000, [TERM_TICKETS] = 100 },
	.overdue_after = INT64_C(48) * 3600,
	.xfactor_floor = 600,
	.backfill = true,
	.reservation_depth = 1,
	.queue_depth = NO_LIMIT,
};

/* Shares that a site states decide between holders; the other terms then only order each one's
 * jobs. */
static void make_default(bool shares_are_stated, struct ordering *ordering)
{
	ordering->weights[TERM_FAIR_SHARE] = shares_are_stated ? 200 : 0.05;
	ordering->weights[TERM_USAGE] = shares_are_stated ? 0 : 30;
	ordering->weights[TERM_SLOWDOWN] = 1;
	ordering->weights[TERM_OVERDUE] = shares_are_stated ? 20 : 100;
	ordering->smallest_first = true;
	ordering->keep_reservations = shares_are_stated;
}

bool ordering_named(const char *name, bool shares_are_stated, struct ordering *ordering,
		    struct error *err)
{
	*ordering = easy;
	if (text_is(name, "default")) {
		make_default(shares_are_stated, ordering);
	} else if (text_is(name, "fcfs")) {
		ordering->backfill = false;
	} else if (text_is(name, "conservative")) {
		ordering->reservation_depth = NO_LIMIT;
		ordering->keep_reservations = true;
	} else if (!text_is(name, "easy")) {
		return fail(err, ERROR_VALUE,
			    "policy \"%.80s\" is none of default, fcfs, easy and conservative",
			    name);
	}
	return true;
}

static void take_limit(int64_t *limit, int64_t own)
{
	*limit = own == INHERITED ? *limit : own;
}

static bool overlay(struct limits *limits, const struct limit_rule *rule)
{
	if (!rule)
		return false;
	for (enum measure measure = 0; measure < MEASURE_COUNT; measure++) {
		take_limit(&limits->hard[measure], rule->limits.hard[measure]);
		take_limit(&limits->soft[measure], rule->limits.soft[measure]);
	}
	take_limit(&limits->eligible, rule->limits.eligible);
	take_limit(&limits->submitted, rule->limits.submitted);
	return true;
}

bool limits_for(const struct limit_rule_list *rules, const struct limited *holder,
		struct limits *limits)
{
	const struct limit_rule *general = NULL, *tier = NULL, *own = NULL;

	list_each (rule, rules) {
		if (rule->kind != holder->kind || !text_is(rule->jobtype, holder->jobtype))
			continue;
		if (!rule->is_tier && !*rule->name)
			general = rule;
		else if (!rule->is_tier && text_is(rule->name, holder->name))
			own = rule;
		else if (rule->is_tier && rule->allocation <= holder->first_allocation &&
			 (!tier || rule->allocation > tier->allocation))
			tier = rule;
	}
	*limits = (struct limits){ { NO_LIMIT, NO_LIMIT, NO_LIMIT },
				   { NO_LIMIT, NO_LIMIT, NO_LIMIT },
				   NO_LIMIT,
				   NO_LIMIT };
	bool any = overlay(limits, general);
	any |= overlay(limits, tier);
	return overlay(limits, own) || any;
}

const struct qos *qos_find(const struct qos_list *list, const char *name)
{
	list_each (qos, list)
		if (text_is(qos->name, name))
			return qos;
	return NULL;
}
