#include "libcore/cycle/postman.h"

#include "libcore/base/clock.h"
#include "libcore/base/text.h"
#include "spool/journal.h"
#include "spool/outbox.h"

#include <sysexits.h>
#include <unistd.h>

#define SENDMAIL_PATIENCE_S 30
#define LOOK_AGAIN_MS 20
#define RETRY_MS (60 * SECOND_MS)
#define STALE_AFTER_S (INT64_C(3) * 24 * 3600)

struct first_letter {
	struct letter letter;
	bool found;
};

static bool load_first(struct txn *txn, void *context, struct error *err)
{
	struct first_letter *first = context;

	return outbox_first(txn, &first->letter, &first->found, err);
}

static bool remove_letter(struct txn *txn, void *postman, struct error *err)
{
	return outbox_remove(txn, ((const struct postman *)postman)->letter, err);
}

static bool defer_letter(struct txn *txn, void *context, struct error *err)
{
	struct postman *postman = context;
	int64_t number = postman->letter;

	if (!outbox_defer(txn, &number, err))
		return false;
	if (!postman->first_deferred)
		postman->first_deferred = number;
	return true;
}

/* `failure` is NULL if it was sent. */
static bool settle(struct postman *postman, struct cycle *cycle, const char *failure, bool passing,
		   struct error *err)
{
	bool again = passing && !postman->is_stale;

	if (failure)
		journal_say(cycle->spool, "mail about job %s was not sent%s: %s", postman->subject,
			    again ? " yet" : "", failure);
	else
		journal_say(cycle->spool, "mail about job %s was sent", postman->subject);
	if (spool_write(cycle->spool, &cycle->scratch, again ? defer_letter : remove_letter,
			postman, err))
		return true;
	postman->retry_at = clock_boot_ms() + RETRY_MS;
	return false;
}

static bool hand_over(struct postman *postman, struct cycle *cycle, const struct letter *letter,
		      struct error *err)
{
	const struct config *config = &cycle->config;
	struct arena *arena = &cycle->scratch;
	struct text_list addresses = letter_addresses(arena, letter, config->mail_domain),
			 command = { 0 };
	const char *text = letter_text(arena, letter, &addresses, config->mail_from,
				       spool_identity(cycle->spool)->server);

	postman->letter = letter->number;
	postman->is_stale = clock_date() - letter->job.modified > STALE_AFTER_S;
	BEST_EFFORT(snprintf(postman->subject, sizeof postman->subject, "%s",
			     job_label(arena, &letter->job, "")));
	text_add(arena, &command, config->sendmail, "-oi", *config->mail_from ? "-f" : NULL,
		 config->mail_from, NULL);
	list_add(arena, &command, "--");
	text_add_all(arena, &command, &addresses);
	if (!addresses.n)
		return settle(postman, cycle, "its owner's name is no address", false, err);
	/* If the program is there, then memory, processes or descriptors are short. */
	return errand_start(arena, &postman->sendmail, &command, NULL, text_bytes(text),
			    SENDMAIL_PATIENCE_S, err) ||
	       settle(postman, cycle, arena_printf(arena, "%s", err->text),
		      access(config->sendmail, X_OK) == 0, err);
}

bool postman_work(struct postman *postman, struct cycle *cycle, struct error *err)
{
	const struct errand *sendmail = &postman->sendmail;
	struct first_letter first = { .found = true };

	if (sendmail->pid && errand_is_over(&postman->sendmail) &&
	    !settle(postman, cycle,
		    sendmail->status ?
			    arena_printf(&cycle->scratch, "sendmail %s", sendmail->summary) :
			    NULL,
		    sendmail->status == EX_TEMPFAIL || sendmail->status < 0, err))
		return false;
	if (sendmail->pid || clock_boot_ms() < postman->retry_at)
		return true;
	postman->retry_at = 0;
	if (!spool_read(cycle->spool, &cycle->scratch, load_first, &first, err))
		return false;
	postman->has_more = first.found;
	/* The round is over. */
	if (first.found && postman->first_deferred &&
	    first.letter.number >= postman->first_deferred) {
		postman->first_deferred = 0;
		postman->retry_at = clock_boot_ms() + RETRY_MS;
		return true;
	}
	return !first.found || hand_over(postman, cycle, &first.letter, err);
}

bool postman_is_busy(const struct postman *postman)
{
	return postman->has_more && !postman->retry_at;
}

int64_t postman_deadline(const struct postman *postman)
{
	if (postman_is_busy(postman))
		return postman->sendmail.pid ? clock_boot_ms() + LOOK_AGAIN_MS : 0;
	return postman->retry_at ? postman->retry_at : NEVER;
}
