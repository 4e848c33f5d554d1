/* Input: an encoded struct session. Its requests are answered as the gate does, at site.h's site.
 */
#include "libcore/dialect/pbs/layouts.h"
#include "libcore/service/service.h"
#include "tests/fuzz/fence.h"
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/mutate.h"
#include "tests/fuzz/site.h"

#include <signal.h>

#define MOST_CALLS 3

enum caller { ANN, BOB, BOSS, CALLER_COUNT };

struct call {
	enum caller caller;
	struct request request;
	struct bytes tail; /* follows the encoded request */
};

struct session {
	struct LIST_OF(struct call) calls;
	bool has_job_types;
};

SCHEMA(call, CHOICE(1, call, caller, CALLER_COUNT), RECORD(2, call, request, request),
       VALUE(3, call, tail));
SCHEMA(session, RECORDS(1, session, calls, call), VALUE(2, session, has_job_types));

const struct schema *const input_schema = &session_schema;

void input_sample(unsigned number, struct buf *out)
{
	static const char *const names[] = { "5", "1", "2", "3[]", "3[2-4]", "4",
					     "",  "6", "7", "R8",  "cn1" };
	const unsigned kind = number % REQUEST_KIND_COUNT, rest = number / REQUEST_KIND_COUNT;
	const char *name = names[rest / 18 % COUNT_OF(names)];
	struct call call = { rest % CALLER_COUNT,
			     { kind, .details = true, .holds = HOLD_USER, .signal = SIGUSR1,
			       .marking.offline = true, .grant = { GRANT_USER, "bob", 100 },
			       .reservation = { .start = FENCE_DATE + HOUR_S,
						.end = FENCE_DATE + 3 * HOUR_S },
			       .entry = { .kind = ENTRY_GRANT,
					  .project = "chem",
					  .amount = POINT,
					  .why = "why" } } };

	if (kind <= REQUEST_DRY_RUN || kind == REQUEST_RESERVE || kind == REQUEST_FIT)
		call.request.submission = site_submission(rest / 3 % 3);
	else if (*name)
		list_add(arena, &call.request.names, name);
	codec_encode(out, input_schema, &(struct session){ { &call, 1, 1 }, rest / 9 % 2 });
}

/* Ann's jobs, encoded. */
static struct bytes anns_jobs(void)
{
	struct reply reply = site_ask(
		UID_ANN, &(struct request){ REQUEST_LIST, .history = true, .tasks = true });
	struct buf encoded = { .arena = arena };

	list_each (job, &reply.jobs)
		if (text_is(job->owner, "ann"))
			codec_encode(&encoded, &job_schema, job);
	REQUIRE(encoded.size);
	return buf_bytes(&encoded);
}

static void show(enum request_kind kind, const struct reply *reply)
{
	struct buf out = { .arena = arena };

	if (kind == REQUEST_DRY_RUN) {
		pbs_show_dry_run(reply, false, &out);
		pbs_show_dry_run(reply, true, &out);
	}
	pbs_show_reservations(reply, &(struct pbs_style){ LAYOUT_FULL }, &out);
	if (kind == REQUEST_TRACE)
		pbs_show_events(reply, &out);
	if (kind == REQUEST_NODES)
		pbs_show_nodes(reply, &(struct pbs_node_style){ 0 }, &out);
	require_inert(buf_bytes(&out));
}

static bool mentions_secret(struct bytes bytes)
{
	return memmem(bytes.data, bytes.size, SECRET, strlen(SECRET));
}

static void make_call(const struct call *call, bool knows_secret)
{
	struct buf encoded = { .arena = arena };
	struct bytes before = call->caller == BOB ? anns_jobs() : text_bytes("");
	int64_t commit = site_commit_number();
	struct request request;
	struct reply reply;

	codec_encode(&encoded, &request_schema, &call->request);
	buf_add(&encoded, call->tail.data, call->tail.size);
	bool is_sound =
		ACCEPTS(codec_decode(arena, &request_schema, buf_bytes(&encoded), &request, err));
	struct bytes answer = site_answer(UID_ANN + call->caller, buf_bytes(&encoded));
	REQUIRE(codec_decode(arena, &reply_schema, answer, &reply, err) &&
		reply_unpack(arena, &reply, err));
	REQUIRE(reply.refused ? reply.failures.n == 1 : is_sound);
	list_each (failure, &reply.failures)
		REQUIRE(*failure->text || *failure->subject);
	REQUIRE(call->caller == ANN || knows_secret || !mentions_secret(answer));
	if (!reply.refused)
		show(request.kind, &reply);
	if (site_commit_number() == commit)
		return;
	REQUIRE(!reply.refused && !service_only_looks(request.kind));
	REQUIRE(call->caller != BOB || bytes_equal(before, anns_jobs()));
	site_require_order();
}

static void hold_session(struct bytes input)
{
	struct session session;

	if (!ACCEPTS(codec_decode(arena, input_schema, input, &session, err)))
		return;
	round_trip(input_schema, &session);
	site_open(session.has_job_types);
	for (size_t i = 0; i < MIN(session.calls.n, MOST_CALLS); i++)
		make_call(&session.calls.at[i], mentions_secret(input));
	site_close();
}

/* libFuzzer begins with the empty input, which stands for each kind of request from each caller. */
void fuzz_one(struct bytes input)
{
	for (unsigned i = 0; !input.size && i < REQUEST_KIND_COUNT * CALLER_COUNT; i++) {
		struct buf sample = { .arena = arena };

		input_sample(i, &sample);
		hold_session(buf_bytes(&sample));
	}
	hold_session(input);
}
