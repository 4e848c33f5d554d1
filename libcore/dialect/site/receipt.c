#include "libcore/dialect/site/receipt.h"

#include "libcore/base/text.h"
#include "libcore/dialect/pbs/layouts.h"
#include "libcore/dialect/pbs/words.h"
#include "libcore/dialect/quote.h"

static void list_json(const struct reply_list *replies,
		      void (*add)(const struct reply *reply, struct json *json), struct buf *out)
{
	struct json json = { .out = out };

	json_open(&json, NULL, '{');
	json_open(&json, "jobs", '[');
	list_each (reply, replies)
		add(reply, &json);
	json_close(&json, ']');
	json_close(&json, '}');
}

void site_show_dry_runs(const struct reply_list *replies, bool as_json, struct buf *out)
{
	if (as_json) {
		list_json(replies, pbs_dry_run_json, out);
		return;
	}
	list_each (reply, replies) {
		if (reply > replies->at)
			buf_char(out, '\n');
		pbs_show_dry_run(reply, false, out);
	}
}

static void add_submission(const struct reply *reply, struct json *json)
{
	const struct job *job = reply->jobs.at;

	json_open(json, NULL, '{');
	json_text(json, "id", job_label(json->out->arena, job, reply->server));
	json_text(json, "name", job->name);
	json_text(json, "queue", job->queue);
	cost_json(json, reply);
	json_texts(json, "notices", &reply->details.at->notices);
	json_close(json, '}');
}

void site_submissions_json(const struct reply_list *replies, struct buf *out)
{
	list_json(replies, add_submission, out);
}

void site_changes_json(const struct reply *reply, struct buf *out)
{
	struct json json = { .out = out };

	json_open(&json, NULL, '{');
	json_texts(&json, "jobs", &reply->changed);
	json_open(&json, "failures", '[');
	list_each (failure, &reply->failures) {
		json_open(&json, NULL, '{');
		json_text(&json, "id", failure->subject);
		json_int(&json, "status", pbs_failure_status(failure->kind));
		json_text(&json, "message", text_or(failure->text, "there is no such job"));
		json_close(&json, '}');
	}
	json_close(&json, ']');
	json_close(&json, '}');
}
