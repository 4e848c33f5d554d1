#include "libcore/model/letter.h"

#include "libcore/base/buf.h"
#include "libcore/base/display.h"
#include "libcore/base/text.h"
#include "libcore/base/units.h"
#include "libcore/model/explain.h"

#define ADDRESS_LIMIT 254

SCHEMA(letter, VALUE(1, letter, number), RECORD(2, letter, job, job),
       CHOICE(3, letter, event, EVENT_KIND_COUNT), VALUE(4, letter, recipients),
       VALUE(5, letter, warning));

/* Its owner needs no telling about their own qdel. */
static bool was_aborted(const struct job *job)
{
	if (job->ending.cause == END_DELETED)
		return !job->deleted_by_owner;
	return job->ending.cause != END_EXITED || job->array.killed;
}

bool letter_is_due(const struct job *job, enum event_kind event)
{
	if (job_is_task(job) && !(job->mail & MAIL_EACH_TASK))
		return false;
	if (event == EVENT_STARTED)
		return job->mail & MAIL_BEGIN && !text_given(job->shunned);
	return event == EVENT_ENDED && ((job->mail & MAIL_END && job->started) ||
					(job->mail & MAIL_ABORT && was_aborted(job)));
}

bool letter_address_is_plain(const char *address)
{
	return char_in(*address, LETTERS DIGITS "_") && strlen(address) <= ADDRESS_LIMIT &&
	       text_only(address, LETTERS DIGITS "._-+='@") &&
	       strchr(address, '@') == strrchr(address, '@');
}

static void add_address(struct arena *arena, struct text_list *addresses, const char *address,
			const char *domain)
{
	if (*domain && !strchr(address, '@'))
		address = arena_printf(arena, "%s@%s", address, domain);
	if (letter_address_is_plain(address))
		list_add(arena, addresses, address);
}

struct text_list letter_addresses(struct arena *arena, const struct letter *letter,
				  const char *domain)
{
	struct text_list given = text_split(arena, letter->recipients, ','), addresses = { 0 };

	list_each (address, &given)
		add_address(arena, &addresses, *address, domain);
	if (!addresses.n)
		add_address(arena, &addresses, letter->job.owner, domain);
	return addresses;
}

static void add_line(struct buf *out, const char *name, const char *value)
{
	buf_printf(out, "%-11s", name);
	display_escaped(out, arena_printf(out->arena, "%.230s", value));
	buf_char(out, '\n');
}

static const char *verb_of(const struct letter *letter)
{
	if (letter->event == EVENT_STARTED)
		return "started";
	if (letter->job.ending.cause == END_DELETED)
		return "was deleted";
	return job_succeeded(&letter->job) ? "finished" : "failed";
}

/* Any other name would need encoding, or could pass for some. The body has it. */
static const char *plain_name(struct arena *arena, const char *name)
{
	return text_only(name, LETTERS DIGITS " ._-+,:") ? arena_printf(arena, " (%s)", name) : "";
}

static const char *subject_of(struct arena *arena, const struct letter *letter, const char *id)
{
	if (text_given(letter->warning))
		return arena_printf(arena, "Your project%s is short of points",
				    plain_name(arena, letter->job.project));
	return arena_printf(arena, "Job %s%s %s", id, plain_name(arena, letter->job.name),
			    verb_of(letter));
}

const char *letter_text(struct arena *arena, const struct letter *letter,
			const struct text_list *addresses, const char *from, const char *server)
{
	const struct job *job = &letter->job;
	const char *id = job_label(arena, job, server);
	struct text_list nodes = slots_nodes(arena, &job->slots);
	struct buf out = { .arena = arena };

	if (*from)
		buf_printf(&out, "From: %s\n", from);
	buf_printf(&out,
		   "To: %s\nSubject: %s\nAuto-Submitted: auto-generated\nMIME-Version: 1.0\n"
		   "Content-Type: text/plain; charset=UTF-8\nContent-Transfer-Encoding: 8bit\n\n",
		   text_join(arena, addresses, ",\n "), subject_of(arena, letter, id));
	if (text_given(letter->warning)) {
		display_escaped(&out, letter->warning);
		buf_puts(&out, ".\n\nshowlim has the figures.\n");
		return buf_text(&out);
	}
	add_line(&out, "Job:", id);
	add_line(&out, "Name:", job->name);
	add_line(&out, "Owner:", job->owner);
	if (nodes.n)
		add_line(&out, "Nodes:", text_join(arena, &nodes, " "));
	if (job->started)
		add_line(&out, "Started:", format_time(arena, DATE_LAYOUT, job->started));
	if (letter->event == EVENT_STARTED)
		return buf_text(&out);
	add_line(&out, "Ended:", format_time(arena, DATE_LAYOUT, job->ended));
	add_line(&out, "Outcome:", explain_ending(arena, job));
	if (nodes.n) {
		add_line(&out, "Walltime:", format_duration(arena, job->used.wall_ms / 1000));
		add_line(&out, "CPU time:", format_duration(arena, job->used.cpu_ms / 1000));
		add_line(&out, "Memory:", format_size_roughly(arena, job->used.peak_memory));
	}
	return buf_text(&out);
}
