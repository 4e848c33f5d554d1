#include "libcore/gaussian/source.h"

#include "libcore/base/file.h"
#include "libcore/base/text.h"
#include "libcore/base/textfile.h"

#include <errno.h>
#include <fcntl.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#define SPACES BLANKS "\r\f\v"
#define HEAD_SIZE 4096

struct reader {
	const struct surroundings *around;
	struct source *source;
	struct findings *findings;
	size_t room; /* in bytes */
	int includes;
	size_t outermost; /* the place of the input's own line that is being read */
	struct stat open[INCLUDE_DEPTH + 1];
	struct error *err;
};

static bool too_large(const struct reader *reader, const char *name)
{
	return fail(reader->err, ERROR_SCRIPT,
		    "%.200s is too large: an input and its @ files may have 64mb, %d lines and %d "
		    "@ lines in all",
		    name, LINE_LIMIT, INCLUDE_LIMIT);
}

/* On failure errno tells the cause; EINVAL stands for a device or a pipe, which might never end. */
static bool load(struct reader *reader, const char *path, int depth, struct bytes *contents)
{
	struct buf read = { .arena = reader->around->arena };
	struct stat *status = &reader->open[depth];
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
	bool ok = fd >= 0 && fstat(fd, status) == 0;

	if (ok && (!S_ISREG(status->st_mode) || (size_t)status->st_size > reader->room)) {
		errno = S_ISREG(status->st_mode) ? EFBIG :
			S_ISDIR(status->st_mode) ? EISDIR :
						   EINVAL;
		ok = false;
	}
	ok = ok && fd_read_all(fd, reader->room, &read);
	fd_close(&fd);
	reader->room -= ok ? read.size : 0;
	*contents = buf_bytes(&read);
	return ok;
}

static const char *why_unread(void)
{
	return errno == EINVAL ? "it is not an ordinary file" : strerror(errno);
}

static const char *made_plain(struct arena *arena, const char *text, bool *changed)
{
	struct buf out = { .arena = arena };
	size_t ascii = 0;
	char plain;

	while (text[ascii] && !(text[ascii] & 0x80))
		ascii++;
	if (!text[ascii])
		return text;
	while (*text && *text != '!') {
		size_t size = textfile_character_size(text);
		/* In another encoding, a lone byte after a high one is half of a letter. */
		bool is_half = size == 1 && out.size && out.data[out.size - 1] & 0x80;

		if (!is_half && textfile_lookalike(text, &plain)) {
			buf_char(&out, plain);
			*changed = true;
		} else {
			buf_add(&out, text, size);
		}
		text += size;
	}
	return buf_text(&out);
}

static void classify(struct arena *arena, struct line *line)
{
	const char *code = made_plain(arena, line->text, &line->is_typographic);

	code += strspn(code, SPACES);
	size_t length = strcspn(code, "!");
	while (length && char_in(code[length - 1], SPACES))
		length--;
	line->code = code[length] ? arena_text(arena, code, length) : code;
	if (!length)
		line->kind = strchr(line->text, '!') ? LINE_COMMENT : LINE_BLANK;
	else
		line->kind = *code == '@' ? LINE_INCLUDE : LINE_TEXT;
}

static const char *included_name(const struct surroundings *around, const char *code)
{
	const char *name = code + 1 + strspn(code + 1, BLANKS);
	size_t length = strlen(name);

	if (file_exists(surroundings_path(around, name)))
		return name;
	if (length > 2 && strcasecmp(name + length - 2, "/n") == 0)
		length -= 2;
	while (length && char_in(name[length - 1], BLANKS))
		length--;
	return surroundings_expand(around, arena_text(around->arena, name, length));
}

static bool is_open(const struct reader *reader, int depth)
{
	const struct stat *newest = &reader->open[depth];

	for (const struct stat *outer = reader->open; outer < newest; outer++)
		if (outer->st_ino == newest->st_ino && outer->st_dev == newest->st_dev)
			return true;
	return false;
}

static bool refuse_at(const struct reader *reader, struct place place)
{
	error_locate(reader->err, place.file, place.line);
	return false;
}

/* Marks the outermost @ line, as only that one is in the input. */
static void require_inline(const struct reader *reader, const char *name, const char *why)
{
	struct line *line = &reader->source->lines.at[reader->outermost];

	if (!line->must_inline)
		findings_add(reader->findings, LEVEL_FIXED, line->place,
			     "the copy has the lines of %.200s in it, as that file %s", name, why);
	line->must_inline = true;
}

static bool scan(struct reader *reader, const char *name, const char *text, int depth);

static bool include(struct reader *reader, struct line *line)
{
	const struct surroundings *around = reader->around;
	const char *name = included_name(around, line->code),
		   *stray = surroundings_stray(around, name);
	const int depth = line->depth + 1;
	struct bytes file;

	if (++reader->includes > INCLUDE_LIMIT)
		return too_large(reader, reader->findings->input);
	if (depth > INCLUDE_DEPTH)
		return fail(reader->err, ERROR_SCRIPT,
			    "@ files are nested more than %d deep; join some of them",
			    INCLUDE_DEPTH) ||
		       refuse_at(reader, line->place);
	if (!load(reader, stray ? stray : surroundings_path(around, name), depth, &file)) {
		if (errno == EFBIG)
			return too_large(reader, name) || refuse_at(reader, line->place);
		line->kind = LINE_UNREAD;
		return true;
	}
	if (is_open(reader, depth))
		return fail(reader->err, ERROR_SCRIPT,
			    "@%.200s makes a loop, as that file is being read already; remove this "
			    "line",
			    name) ||
		       refuse_at(reader, line->place);
	struct bytes text = textfile_normalise(around->arena, file);
	if (strlen(text.data) != text.size)
		return fail(reader->err, ERROR_SCRIPT,
			    "%.200s is a binary file, and @ takes text; for a checkpoint use "
			    "%%OldChk",
			    name) ||
		       refuse_at(reader, line->place);
	if (stray)
		require_inline(reader, name, "is beside the input, and not in the job's folder");
	else if (!bytes_equal(text, file))
		require_inline(reader, name,
			       "has line ends or an encoding that Gaussian cannot read");
	return scan(reader, name, text.data, depth);
}

static bool scan(struct reader *reader, const char *name, const char *text, int depth)
{
	struct arena *arena = reader->around->arena;
	struct source *source = reader->source;

	for (int number = 1; *text; number++) {
		/* Files that were joined bring their marks with them. */
		if (text_after(text, BYTE_ORDER_MARK)) {
			text += strlen(BYTE_ORDER_MARK);
			if (depth)
				require_inline(reader, name, "has a byte-order mark within it");
			else
				findings_add(reader->findings, LEVEL_FIXED,
					     (struct place){ name, number },
					     "the byte-order mark (BOM) was removed");
		}
		size_t length = strcspn(text, "\n");

		if (source->lines.n == LINE_LIMIT)
			return too_large(reader, name);
		if (!list_reserve(arena, &source->lines, 1))
			return out_of_memory(reader->err);
		if (!depth)
			reader->outermost = source->lines.n;
		struct line *line = &source->lines.at[source->lines.n++];
		*line = (struct line){ arena_text(arena, text, length), .place = { name, number },
				       .depth = (uint8_t)depth };
		classify(arena, line);
		if (line->kind == LINE_INCLUDE && !include(reader, line))
			return false;
		text += length + (text[length] != '\0');
	}
	return arena_check(arena, reader->err);
}

static bool has_extension(const char *path, const char *extension)
{
	const char *dot = strrchr(path_base(path), '.');

	return dot && strcasecmp(dot + 1, extension) == 0;
}

static const char *kind_by_name(const char *path)
{
	if (has_extension(path, "chk") || has_extension(path, "fchk") || has_extension(path, "rwf"))
		return "a checkpoint or a like file of Gaussian's; name it with %Chk or %OldChk in "
		       "an input, and give that";
	if (has_extension(path, "log") || has_extension(path, "out"))
		return "named like a log; give the input, which usually ends in .gjf or .com, with "
		       "--restart to resume it";
	return NULL;
}

static const char *kind_by_contents(struct arena *arena, struct bytes text)
{
	const char *head = arena_text(arena, text.data, strnlen(text.data, HEAD_SIZE));

	if (strlen(text.data) != text.size)
		return "a binary file; save the input as plain text";
	if (text_after(head, "{\\rtf"))
		return "in rich text format; save it as plain text";
	if (text_after(head, "#!/"))
		return "a script; submit it with qsub, or give the Gaussian input";
	if (strstr(head, "Entering Gaussian System,") || strstr(head, "Entering Link 1 ="))
		return "a log; give the input that it came from";
	if (!text.data[strspn(text.data, SPACES "\n")])
		return "empty; write a route, a title and a molecule in it";
	return NULL;
}

static bool cannot_read(struct arena *arena, const char *path, struct error *err)
{
	static const char *const usual[] = { "gjf", "com" };
	const char *cause = why_unread();

	for (size_t i = 0; i < COUNT_OF(usual); i++)
		if (file_exists(arena_printf(arena, "%s.%s", path, usual[i])))
			return fail(err, ERROR_SCRIPT,
				    "cannot read %.200s: %s; did you mean %.200s.%s?", path, cause,
				    path, usual[i]);
	return fail(err, ERROR_SCRIPT, "cannot read %.1000s: %s; name a Gaussian input file", path,
		    cause);
}

static void list_repairs(struct bytes file, struct findings *findings)
{
	if (*file.data & 0x80 && char_in(*file.data, "\xff\xfe"))
		findings_add(findings, LEVEL_FIXED, WHOLE_INPUT, "UTF-16 is now plain text");
	else if (text_after(file.data, BYTE_ORDER_MARK))
		findings_add(findings, LEVEL_FIXED, WHOLE_INPUT,
			     "the byte-order mark (BOM) was removed");
	if (memchr(file.data, '\r', file.size) || file.data[file.size - 1] == '\x1a')
		findings_add(findings, LEVEL_FIXED, WHOLE_INPUT,
			     "Windows (CRLF) or old Mac line ends are now LF");
}

bool source_read(const struct surroundings *around, const char *path, struct source *source,
		 struct findings *findings, struct error *err)
{
	struct reader reader = { around, source, findings, INPUT_LIMIT, .err = err };
	const char *kind = kind_by_name(path);
	struct bytes file;

	*source = (struct source){ 0 };
	if (kind)
		return fail(err, ERROR_SCRIPT, "%.1000s is not an input: it is %s", path, kind);
	if (!load(&reader, path, 0, &file))
		return errno == EFBIG ? too_large(&reader, path) :
					cannot_read(around->arena, path, err);
	struct bytes text = textfile_normalise(around->arena, file);
	kind = kind_by_contents(around->arena, text);
	if (!arena_check(around->arena, err))
		return false;
	if (kind)
		return fail(err, ERROR_SCRIPT, "%.1000s is not an input: it is %s", path, kind);
	if (!bytes_equal(text, file))
		list_repairs(file, findings);
	return scan(&reader, path, text.data, 0);
}

bool source_scan(const struct surroundings *around, const char *name, const char *text,
		 struct source *source, struct findings *findings, struct error *err)
{
	struct reader reader = { around, source, findings, INPUT_LIMIT, .err = err };

	*source = (struct source){ 0 };
	return scan(&reader, name, text, 0);
}

void source_report_unread(const struct surroundings *around, const struct line *line,
			  struct findings *findings)
{
	const char *name = included_name(around, line->code),
		   *path = surroundings_path(around, name);
	const char *fault = !file_exists(path)	    ? "does not exist" :
			    access(path, R_OK) == 0 ? "is not an ordinary file" :
						      "cannot be read";

	surroundings_lack(around, findings, line->place, name,
			  arena_printf(around->arena,
				       "%.200s, which this @ line includes, %s; Gaussian needs it "
				       "in the job's folder, or by its full path",
				       name, fault));
}
