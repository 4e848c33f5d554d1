/* qadm tickets and qadm points. */
#include "cmd/admin/actions.h"
#include "libcore/admin/frontend.h"
#include "libcore/base/clock.h"
#include "libcore/base/units.h"
#include "libcore/dialect/ledger_layouts.h"
#include "libcore/dialect/share_layouts.h"

static bool read_grant(const struct qadm_settings *settings, struct grant *grant, struct error *err)
{
	const struct text_list *words = &settings->operands;
	int64_t duration = WEEK_S;

	while (grant->kind < GRANT_KIND_COUNT &&
	       !text_is(words->at[0], grant_kind_names[grant->kind]))
		grant->kind++;
	if (words->n != 3 || grant->kind == GRANT_KIND_COUNT ||
	    (settings->duration && settings->until))
		return fail(err, ERROR_USAGE,
			    "say user, project or job, its name, and a number of tickets; and at "
			    "most one of --for and --until");
	if (settings->duration && !parse_duration("--for", settings->duration, &duration, err))
		return false;
	grant->name = words->at[1];
	grant->expires = clock_date() + duration;
	return parse_integer("tickets", words->at[2], 0, TICKET_LIMIT, &grant->tickets, err) &&
	       (!settings->until ||
		parse_local_date("--until", settings->until, &grant->expires, err));
}

bool qadm_tickets(struct cli *cli, struct qadm_settings *settings, struct error *err)
{
	struct request request = { .kind = settings->operands.n ? REQUEST_GRANT : REQUEST_SHARES };
	struct reply reply;

	if ((settings->operands.n && !read_grant(settings, &request.grant, err)) ||
	    !cli_call(cli, &request, &reply, err))
		return false;
	show_grants(&reply, &cli->out.text);
	return true;
}

static bool post(struct cli *cli, const struct qadm_settings *settings, struct request request,
		 struct error *err)
{
	struct reply reply;

	request.kind = REQUEST_POST;
	request.entry.why = settings->why;
	if (!cli_call(cli, &request, &reply, err))
		return false;
	show_ledger_heading(&cli->out.text);
	show_entries(&reply.entries, &cli->out.text);
	list_each (funds, &reply.funds)
		buf_printf(&cli->out.text, "Now %s.\n", funds_sentence(&cli->arena, funds));
	return true;
}

bool qadm_grant_or_revoke(struct cli *cli, struct qadm_settings *settings, struct error *err)
{
	struct posting entry = { .kind = ENTRY_GRANT, .project = settings->operands.at[0] };

	if (!points_parse("points", settings->operands.at[1], 0, POINTS_LIMIT, &entry.amount, err))
		return false;
	if (text_is(cli->operands.words.at[1], "revoke"))
		entry.amount = -entry.amount;
	return post(cli, settings, (struct request){ .entry = entry }, err);
}

bool qadm_refund(struct cli *cli, struct qadm_settings *settings, struct error *err)
{
	const struct text_list *words = &settings->operands;
	struct request request = { .names = { words->at, 1 }, .entry.kind = ENTRY_REFUND };

	return (words->n == 1 || points_parse("points", words->at[1], 1, POINTS_LIMIT,
					      &request.entry.amount, err)) &&
	       post(cli, settings, request, err);
}

bool qadm_open_period(struct cli *cli, struct qadm_settings *settings, struct error *err)
{
	return post(cli, settings,
		    (struct request){
			    .entry = { .kind = ENTRY_PERIOD, .period = settings->operands.at[0] },
			    .carry_over = settings->carry },
		    err);
}

bool qadm_list_ledger(struct cli *cli, struct qadm_settings *settings, struct error *err)
{
	struct request request = { .kind = REQUEST_LEDGER,
				   .projects = settings->operands,
				   .entry.serial = settings->all };
	struct json json = { .out = &cli->out.text };
	struct reply reply;

	if (settings->json) {
		json_open(&json, NULL, '{');
		json_open(&json, "entries", '[');
	} else {
		show_ledger_heading(json.out);
	}
	for (;; request.entry.serial = reply.entries.at[LEDGER_PAGE - 1].serial + 1) {
		if (!cli_call(cli, &request, &reply, err))
			return false;
		if (settings->json)
			show_entries_json(&reply.entries, &json);
		else
			show_entries(&reply.entries, json.out);
		if (reply.entries.n < LEDGER_PAGE)
			break;
		if (!sink_flush(&cli->out, err))
			return false;
	}
	if (settings->json) {
		json_close(&json, ']');
		json_close(&json, '}');
	}
	return true;
}

bool qadm_import_usage(struct cli *cli, struct qadm_settings *settings, struct error *err)
{
	struct buf *out = &cli->out.text;
	struct importation outcome;

	if (!frontend_import(&settings->instance, &cli->arena, &settings->operands, &outcome, err))
		return false;
	if (outcome.entries.n)
		show_ledger_heading(out);
	show_entries(&outcome.entries, out);
	buf_printf(out, "Processes: %" PRId64 " new, %" PRId64 " imported before.\n", outcome.fresh,
		   outcome.seen);
	return true;
}
