/* Mending what Windows or a word processor did to a script. */
#include "libcore/base/text.h"
#include "libcore/base/textfile.h"
#include "libcore/dialect/script.h"

#define WORD_ENDS BLANKS "\n;&|()<>"

struct mender {
	const char *at;
	struct buf out;
	const char *here_end; /* the word that ends a here-document opened on this line */
	const char *first_repair;
};

static void copy_to(struct mender *mender, const char *end)
{
	buf_add(&mender->out, mender->at, (size_t)(end - mender->at));
	mender->at = end;
}

static const char *after_quoted(const char *at)
{
	char quote = *at++;

	while (*at && *at != quote)
		at += quote == '"' && *at == '\\' && at[1] ? 2 : 1;
	return at + (*at != '\0');
}

static void open_here_document(struct mender *mender)
{
	const char *at = mender->at + 2;
	struct buf word = { .arena = mender->out.arena };

	at += *at == '-';
	for (at += strspn(at, BLANKS); *at && !char_in(*at, WORD_ENDS); at++)
		if (!char_in(*at, "'\"\\"))
			buf_char(&word, *at);
	/* Before a digit it is a shift, in arithmetic. */
	if (word.size && !char_in(*word.data, DIGITS))
		mender->here_end = buf_text(&word);
	copy_to(mender, at);
}

static void copy_here_document(struct mender *mender)
{
	while (mender->here_end && *mender->at) {
		const char *rest =
			text_after(mender->at + strspn(mender->at, "\t"), mender->here_end);
		const char *end = strchrnul(mender->at, '\n');

		if (rest == end)
			mender->here_end = NULL;
		copy_to(mender, end + (*end != '\0'));
	}
}

static bool mend_lookalike(struct mender *mender, bool word_starts)
{
	char plain = 0;
	size_t size = textfile_lookalike(mender->at, &plain);

	if (plain != ' ' && !(plain == '-' && word_starts && char_in(mender->at[size], LETTERS)))
		return false;
	/* The wide space of Japanese is typed on purpose, and in other encodings a lone byte is
	 * half a letter. */
	if (text_after(mender->at, u8"\u3000") ||
	    (size == 1 && mender->out.size && mender->out.data[mender->out.size - 1] & 0x80))
		return false;
	if (!mender->first_repair)
		mender->first_repair = mender->at;
	buf_char(&mender->out, plain);
	mender->at += size;
	return true;
}

static void mend_token(struct mender *mender)
{
	const char *at = mender->at;
	bool word_starts =
		!mender->out.size || char_in(mender->out.data[mender->out.size - 1], WORD_ENDS);

	if (*at == '#' && word_starts) {
		copy_to(mender, strchrnul(at, '\n'));
	} else if (char_in(*at, "'\"")) {
		copy_to(mender, after_quoted(at));
	} else if (*at == '\\' && at[1]) {
		copy_to(mender, at + 1 + textfile_character_size(at + 1));
	} else if (text_after(at, "<<<")) {
		copy_to(mender, at + 3);
	} else if (text_after(at, "<<")) {
		open_here_document(mender);
	} else if (!mend_lookalike(mender, word_starts)) {
		copy_to(mender, at + textfile_character_size(at));
		if (*at == '\n')
			copy_here_document(mender);
	}
}

static bool names_a_shell(struct arena *arena, const char *interpreter_line)
{
	struct text_list words = text_split(arena, interpreter_line, ' ');

	list_each (word, &words)
		if (path_is_shell(*word))
			return true;
	return false;
}

static bool is_ascii(const char *text)
{
	while (*text && !(*text & 0x80))
		text++;
	return !*text;
}

struct bytes script_repair(struct arena *arena, struct bytes script, struct text_list *notices)
{
	struct bytes text = textfile_normalise(arena, script);
	struct mender mender = { .at = text.data, .out = { .arena = arena } };

	if (!bytes_equal(text, script))
		list_add(arena, notices,
			 "the script's line ends or encoding were mended in the job's copy");
	if (strlen(text.data) != text.size || is_ascii(text.data))
		return text;
	if (text_after(text.data, "#!")) {
		copy_to(&mender, text.data + 2);
		while (*mender.at && *mender.at != '\n')
			if (!mend_lookalike(&mender,
					    mender.at[-1] == ' ' || mender.at[-1] == '\xa0'))
				copy_to(&mender, mender.at + textfile_character_size(mender.at));
		if (mender.out.size > 2 && !names_a_shell(arena, buf_text(&mender.out) + 2))
			copy_to(&mender, text.data + text.size);
	}
	while (*mender.at && !arena->exhausted)
		mend_token(&mender);
	if (!mender.first_repair)
		return text;

	int line = 1;
	for (const char *at = text.data; at < mender.first_repair; at++)
		line += *at == '\n';
	list_add(arena, notices,
		 arena_printf(arena,
			      "typographic dashes or blanks, first on line %d, were made plain in "
			      "the job's copy",
			      line));
	return buf_bytes(&mender.out);
}
