#include "libcore/dialect/ge/placing.h"

#include "libcore/base/process.h"
#include "libcore/base/text.h"

#include <fnmatch.h>

#define PLACES_TRIED 64

struct place {
	const char *queue, *host; /* each may be empty */
};
struct place_list LIST_OF(struct place);

enum outcome { REFUSED, WAITS, STARTS };

struct search {
	const struct asker *asker;
	const struct ge_needs *needs;
	struct submission asked, best;
	const struct job *job;
	struct reply queues, nodes; /* empty until they are needed */
	enum error_kind refusal;    /* of the last dry run that was refused */
	bool has_choice; /* without one, it is only asked whether one node can hold the slots */
};

static bool is_pattern(const char *text)
{
	return strpbrk(text, "*?[|&!(");
}

/* Shell patterns joined by | and &, each of which may have ! before it, as may a whole (...). */
static bool matches(struct arena *arena, const char *expression, const char *name)
{
	const char *inner = text_after(expression, "!(");
	struct text_list choices = text_split(arena, inner ? inner : expression, '|');
	bool any = false;

	list_each (choice, &choices) {
		struct text_list terms = text_split(arena, *choice, '&');
		bool all = true;

		list_each (term, &terms) {
			const char *pattern = *term + strspn(*term, "(! ");

			all &= (fnmatch(arena_text(arena, pattern, strcspn(pattern, ") ")), name,
					FNM_CASEFOLD) == 0) != !!strchr(*term, '!');
		}
		any |= all;
	}
	return any != !!inner;
}

static bool learn(struct search *search, enum request_kind kind, struct reply *reply,
		  struct error *err)
{
	return reply->server ||
	       search->asker->ask(search->asker, &(struct request){ kind }, reply, err);
}

static bool list_queues(struct search *search, const char *pattern, struct text_list *names,
			struct error *err)
{
	struct arena *arena = search->asker->arena;

	if (!is_pattern(pattern) || text_is(pattern, "*")) {
		list_add(arena, names, text_is(pattern, "*") ? "" : pattern);
		return true;
	}
	if (!learn(search, REQUEST_QUEUES, &search->queues, err))
		return false;
	list_each (queue, &search->queues.queues)
		if (matches(arena, pattern, queue->name))
			list_add(arena, names, queue->name);
	/* A site with one queue leaves no choice. */
	if (!names->n && search->queues.queues.n <= 1)
		list_add(arena, names, "");
	return true;
}

static bool node_matches(struct arena *arena, const char *pattern, const char *name)
{
	return !*pattern ||
	       matches(arena, pattern, text_is(name, LOCAL_NODE) ? process_host(arena) : name) ||
	       text_is(pattern, name);
}

/* Those that match both patterns; one empty name if all do. */
static bool list_hosts(struct search *search, const char *first, const char *second,
		       struct text_list *names, struct error *err)
{
	struct arena *arena = search->asker->arena;

	if (!(*first && *second) && !is_pattern(text_or(first, second))) {
		list_add(arena, names, text_or(first, second));
		return true;
	}
	if (!learn(search, REQUEST_NODES, &search->nodes, err))
		return false;
	list_each (node, &search->nodes.nodes) {
		const char *name = node->record.settings.name;

		if (node_matches(arena, first, name) && node_matches(arena, second, name))
			list_add(arena, names, name);
	}
	if (names->n && names->n == search->nodes.nodes.n) {
		names->n = 1;
		names->at[0] = "";
	}
	return true;
}

static bool add_places(struct search *search, const char *written, struct place_list *places,
		       struct error *err)
{
	struct arena *arena = search->asker->arena;
	size_t length = strcspn(written, "@");
	const char *host = written + length + (written[length] == '@');
	struct text_list queues = { 0 }, hosts = { 0 };

	/* What Grid Engine has as a group of hosts is a property of nodes here. */
	if (*host == '@') {
		list_add(arena, &search->asked.foreign,
			 (struct foreign_resource){ host + 1, "", WHOLE_JOB, "", "" });
		host = "";
	}
	if (!list_queues(search, arena_text(arena, written, length), &queues, err) ||
	    !list_hosts(search, host, text_or(search->needs->hosts, ""), &hosts, err))
		return false;
	list_each (queue, &queues)
		list_each (name, &hosts)
			if (places->n < PLACES_TRIED)
				list_add(arena, places, (struct place){ *queue, *name });
	return true;
}

static struct submission draft(const struct search *search, const struct place *place,
			       int64_t slots, bool spread)
{
	struct submission submission = search->asked;

	submission.queue = text_or(place->queue, submission.queue);
	if (*place->host) {
		submission.wish.given |= WISH_HOST;
		submission.wish.whole_job.host = place->host;
	}
	if (slots)
		ge_needs_shape(search->asker->arena, search->needs, slots, spread,
			       &submission.wish);
	return submission;
}

static bool try(struct search *search, struct submission submission, enum outcome *outcome,
		struct error *err)
{
	struct request request = { .kind = REQUEST_DRY_RUN,
				   .submission = submission,
				   .only_admit = !search->has_choice };
	struct arena scratch = { 0 };
	struct reply reply;

	request.submission.script = text_bytes("");
	request.submission.detail.variables.n = 0;
	if (search->job) {
		request.submission.name = search->job->name;
		request.submission.queue = text_or(submission.queue, search->job->queue);
		request.submission.project = text_or(submission.project, search->job->project);
		request.submission.given &= ~(GIVEN_TASK_LIMIT | GIVEN_DEPENDENCIES);
	}
	bool ok = search->asker->ask_quietly(search->asker, &scratch, &request, &reply, err);
	if (ok)
		*outcome = reply.failures.n ? REFUSED : reply.would_start.n ? STARTS : WAITS;
	if (ok && reply.failures.n)
		search->refusal = reply.failures.at->kind;
	arena_free(&scratch);
	return ok;
}

/* Leaves in `found` the job as it would be there. */
static bool try_place(struct search *search, const struct place *place, struct submission *found,
		      enum outcome *outcome, struct error *err)
{
	int64_t fits = search->needs->least_slots, too_many = search->needs->most_slots + 1;
	bool spread = search->needs->is_mpi;

	*found = draft(search, place, fits, spread);
	if (!try(search, *found, outcome, err))
		return false;
	if (*outcome == REFUSED && search->refusal == ERROR_TOO_LARGE && !spread && fits > 1) {
		spread = true;
		*found = draft(search, place, fits, spread);
		if (!try(search, *found, outcome, err))
			return false;
	}
	while (*outcome == STARTS && too_many - fits > 1) {
		int64_t middle = fits + (too_many - fits) / 2;
		struct submission larger = draft(search, place, middle, spread);
		enum outcome result;

		if (!try(search, larger, &result, err))
			return false;
		*(result == STARTS ? &fits : &too_many) = middle;
		if (result == STARTS)
			*found = larger;
	}
	return true;
}

static bool choose(struct search *search, const struct place_list *places, struct error *err)
{
	const struct ge_needs *needs = search->needs;
	enum outcome best = REFUSED, outcome;
	struct submission found;

	search->best = draft(search, places->at, needs->least_slots, needs->is_mpi);
	search->has_choice = places->n > 1 || needs->least_slots != needs->most_slots;
	if (!search->has_choice && (needs->least_slots <= 1 || needs->is_mpi))
		return true;
	for (size_t i = 0; i < places->n && best != STARTS; i++) {
		if (!try_place(search, &places->at[i], &found, &outcome, err))
			return false;
		/* If all refuse it, the request itself will say why the first does. */
		if (!i || outcome > best) {
			search->best = found;
			best = outcome;
		}
	}
	return true;
}

bool ge_place(const struct asker *asker, struct ge_settings *settings, const struct job *job,
	      struct error *err)
{
	struct submission *submission = &settings->common.submission;
	const struct ge_needs *needs = &settings->needs;
	struct search search = { asker, needs, *submission, .job = job };
	struct place_list places = { 0 };

	if (!settings->queues.n && !add_places(&search, "", &places, err))
		return false;
	list_each (queue, &settings->queues)
		if (!add_places(&search, *queue, &places, err))
			return false;
	if (!places.n)
		return arena_check(asker->arena, err) &&
		       fail(err, ERROR_VALUE,
			    "no queue and host match \"%.200s%s%.200s\"; qstat -f lists them",
			    text_join(asker->arena, &settings->queues, ","),
			    needs->hosts ? "@" : "", text_or(needs->hosts, ""));
	if (!choose(&search, &places, err))
		return false;
	*submission = search.best;
	if (places.n > 1)
		ge_notice(settings, "of the queues and hosts that it may use, it was given %s%s%s",
			  submission->queue, submission->wish.given & WISH_HOST ? "@" : "",
			  text_or(submission->wish.whole_job.host, ""));
	if (needs->least_slots && !needs->is_mpi &&
	    resources_chunk_count(&submission->wish.resources) > 1)
		ge_notice(settings, "no node can hold all its slots, so they may be on several");
	return true;
}
