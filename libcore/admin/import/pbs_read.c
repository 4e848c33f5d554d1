/* Reads qmgr's directives, the blocks of pbsnodes and of qmgr's list, and TORQUE's nodes file. */
#include "libcore/admin/import/pbs.h"
#include "libcore/base/hostrange.h"
#include "libcore/base/text.h"
#include "libcore/base/textfile.h"

#include <strings.h>

#define KEY_CHARACTERS LETTERS DIGITS "_.-"
#define FACT_LIMIT 20000 /* of one object */
#define LISTS "acl_*s managers operators properties route_destinations max_* " AVAILABLE "*"
#define NODE_WORDS "np=* gpus=* mics=* num_node_boards=* numa_board_str=*"

struct reader {
	struct facts *facts;
	struct arena *arena;
	struct origin origin;
	struct object *block; /* whose attributes are being listed */
	bool is_nodes_file;   /* and nothing else, so that a bare name is a node */
	bool understood;
};

struct assignment {
	const char *key, *value;
	char sign; /* '=', '+' or '-' */
};

static bool scan_assignment(struct arena *arena, const char *text, struct assignment *found)
{
	text += strspn(text, BLANKS);
	size_t length = strspn(text, KEY_CHARACTERS);

	length -= length && text_after(text + length - 1, "-=");
	const char *at = text + length + strspn(text + length, BLANKS);
	found->sign = *at;
	at += char_in(*at, "+-");
	if (!length || *at != '=')
		return false;
	found->key = arena_text(arena, text, length);
	found->value = at + 1 + strspn(at + 1, BLANKS);
	return true;
}

const char *pbs_unquoted(struct arena *arena, const char *text)
{
	size_t length = strlen(text);

	return length > 1 && char_in(*text, "\"'") && text[length - 1] == *text ?
		       arena_text(arena, text + 1, length - 2) :
		       text;
}

/* Those of any value, if it is NULL. */
static void forget(struct object *object, const char *key, const char *value)
{
	size_t kept = 0;

	list_each (fact, &object->facts)
		if (strcasecmp((*fact)->key, key) != 0 ||
		    (value && !text_is((*fact)->value, value)))
			object->facts.at[kept++] = *fact;
	object->facts.n = kept;
}

static void assign(struct reader *reader, struct object *object, struct assignment given)
{
	const char *value = pbs_unquoted(reader->arena, text_trimmed(reader->arena, given.value));
	struct text_list items = { &value, 1 };

	if (object->facts.n >= FACT_LIMIT)
		return;
	if (matches_any(LISTS, given.key))
		items = words_of(reader->arena, value, ",");
	if (given.sign == '=')
		forget(object, given.key, NULL);
	list_each (item, &items)
		if (given.sign == '-')
			forget(object, given.key, *item);
		else
			facts_add(reader->facts, object, given.key,
				  pbs_unquoted(reader->arena, *item), reader->origin);
	reader->understood = true;
}

/* Up to a comma that is outside quotes and comes before another assignment. */
static size_t value_length(struct arena *arena, const char *value)
{
	struct assignment next;
	char quote = 0;
	size_t i = 0;

	for (; value[i]; i++) {
		if (quote ? value[i] == quote : char_in(value[i], "\"'"))
			quote = (char)(quote ? 0 : value[i]);
		else if (!quote && value[i] == ',' && scan_assignment(arena, value + i + 1, &next))
			break;
	}
	return i;
}

static const char *next_word(struct arena *arena, const char **text)
{
	const char *start = *text;
	size_t length = strcspn(start, BLANKS);
	const char *closing = *start == '"' ? strchr(start + 1, '"') : NULL;

	length = closing ? (size_t)(closing + 1 - start) : length;
	*text += length + strspn(start + length, BLANKS);
	return pbs_unquoted(arena, arena_text(arena, start, length));
}

static bool abbreviates(const char *word, const char *whole)
{
	return *word && strncasecmp(word, whole, strlen(word)) == 0;
}

static const char *kind_named(const char *word)
{
	static const char *const kinds[] = { "server", "queue", "node",	  "resource",
					     "sched",  "hook",	"pbshook" };

	for (size_t i = 0; i < COUNT_OF(kinds); i++)
		if (abbreviates(word, kinds[i]))
			return kinds[i];
	return NULL;
}

static struct object *object_named(struct reader *reader, const char *kind, const char *name)
{
	return facts_object(reader->facts, kind, text_is(kind, "server") ? "" : name,
			    reader->origin);
}

static bool read_directive(struct reader *reader, const char *rest)
{
	struct arena *arena = reader->arena;
	const char *verb = next_word(arena, &rest), *kind = kind_named(next_word(arena, &rest));
	bool creates = abbreviates(verb, "create");
	struct assignment given;

	if (!kind || !(creates || abbreviates(verb, "set")))
		return false;
	const char *name = scan_assignment(arena, rest, &given) ? "" : next_word(arena, &rest);
	if ((!*name && !matches_any("server sched", kind)) ||
	    (!scan_assignment(arena, rest, &given) && (*rest || !creates)))
		return false;
	struct object *object = object_named(reader, kind, name);
	while (scan_assignment(arena, rest, &given)) {
		size_t length = value_length(arena, given.value);

		rest = given.value + length + (given.value[length] == ',');
		given.value = arena_text(arena, given.value, length);
		assign(reader, object, given);
	}
	reader->understood = true;
	return true;
}

/* KEY = VALUE, with the blanks, which a nodes file does not have. */
static bool is_attribute(struct arena *arena, const char *line, struct assignment *given)
{
	return scan_assignment(arena, line, given) && given->sign == '=' &&
	       char_in(strchr(line, '=')[-1], BLANKS);
}

/* A node's name, or a kind and a name. */
static struct object *read_heading(struct reader *reader, const char *line)
{
	struct text_list words = words_of(reader->arena, line, BLANKS);

	if (words.n == 1)
		return object_named(reader, "node", line);
	const char *kind =
		words.n == 2 ?
			kind_named(arena_text(reader->arena, line, strcspn(line, BLANKS ":"))) :
			NULL;
	return kind ? object_named(reader, kind, words.at[1]) : NULL;
}

static bool describes_node(struct arena *arena, const char *line)
{
	struct text_list words = words_of(arena, line, BLANKS);

	for (size_t i = 1; i < words.n && !matches_any("create set c s #*", words.at[0]); i++)
		if (matches_any(NODE_WORDS, words.at[i]))
			return true;
	return false;
}

static bool read_node_line(struct reader *reader, const char *line)
{
	struct arena *arena = reader->arena;
	struct text_list words =
		words_of(arena, arena_text(arena, line, strcspn(line, "#")), BLANKS);
	struct text_list names = { 0 };
	struct error ignored;

	if (!words.n)
		return false;
	const char *range = words.at[0];
	if (matches_any("*:ts", range))
		range = arena_text(arena, range, strlen(range) - strlen(":ts"));
	if (!*range || !hostrange_expand(arena, range, &names, &ignored))
		return false;
	list_each (name, &names) {
		struct object *node = object_named(reader, "node", *name);

		assign(reader, node,
		       (struct assignment){
			       "ntype", range == words.at[0] ? "cluster" : "time-shared", '+' });
		for (size_t i = 1; i < words.n; i++) {
			struct assignment given;

			if (!scan_assignment(arena, words.at[i], &given))
				given = (struct assignment){ "properties", words.at[i] };
			given.sign = '+';
			assign(reader, node, given);
		}
	}
	return true;
}

static void read_line(struct reader *reader, const char *next)
{
	const char *line = reader->origin.line;
	struct assignment given;

	if (reader->block && is_attribute(reader->arena, line, &given)) {
		reader->origin.line =
			arena_printf(reader->arena, "%s: %s",
				     text_or(reader->block->name, reader->block->kind), line);
		given.sign = '+';
		assign(reader, reader->block, given);
		return;
	}
	if (read_directive(reader, line)) {
		reader->block = NULL;
		return;
	}
	bool heads_block = is_attribute(reader->arena, next, &given);
	reader->block = heads_block ? read_heading(reader, line) : NULL;
	if (reader->block || (describes_node(reader->arena, line) && read_node_line(reader, line)))
		return;
	omit_line(reader->facts, reader->origin,
		  reader->is_nodes_file && read_node_line(reader, line) ?
			  "Taken as a node. It has no np, so its cores will be detected." :
			  "This line was not understood as one of qmgr, pbsnodes or a nodes file.");
}

/* Text that went through a web page or a word processor gets its plain characters back. */
static const char *plain_line(struct arena *arena, const char *line)
{
	struct buf out = { .arena = arena };

	while (*line) {
		char plain;
		size_t size = textfile_lookalike(line, &plain);

		if (size)
			buf_char(&out, plain);
		else
			buf_add(&out, line, size = textfile_character_size(line));
		line += size;
	}
	return text_trimmed(arena, buf_text(&out));
}

struct origin_list LIST_OF(struct origin);

/* Without comments and empty lines. A backslash continues a line, and so does qmgr's tab. */
static struct origin_list whole_lines(struct arena *arena, const char *name, const char *text)
{
	struct text_list lines = text_split(arena, text, '\n');
	struct origin_list whole = { 0 };

	for (size_t i = 0; i < lines.n; i++) {
		const char *where = arena_printf(arena, "%s:%zu", name, i + 1);
		bool may_wrap = *lines.at[i] == ' ' && strstr(lines.at[i], " = ");
		struct buf line = { .arena = arena };

		buf_puts(&line, plain_line(arena, lines.at[i]));
		if (!line.size || *line.data == '#')
			continue;
		while (i + 1 < lines.n && line.size) {
			const char *next = lines.at[i + 1];

			if (line.data[line.size - 1] == '\\')
				buf_truncate(&line, line.size - 1);
			else if (!may_wrap || *next != '\t' || strstr(next, " = "))
				break;
			buf_puts(&line, plain_line(arena, next));
			i++;
		}
		list_add(arena, &whole, (struct origin){ where, buf_text(&line) });
	}
	return whole;
}

bool pbs_read(struct facts *facts, const char *name, struct bytes file, struct error *err)
{
	struct reader reader = { facts, facts->arena };
	struct bytes text = textfile_normalise(facts->arena, file);
	struct origin_list lines = whole_lines(facts->arena, name, text.data);
	bool has_nodes = text_is(path_base(name), "nodes"), has_others = false;

	if (strlen(text.data) != text.size)
		return fail(err, ERROR_VALUE, "%s is not text; give what qmgr or pbsnodes prints",
			    name);
	list_each (each, &lines) {
		has_nodes |= describes_node(facts->arena, each->line);
		has_others |=
			strstr(each->line, " = ") || matches_any("create[[:blank:]]*", each->line);
	}
	reader.is_nodes_file = has_nodes && !has_others;
	for (size_t i = 0; i < lines.n && facts->objects.n <= HOST_LIMIT; i++) {
		reader.origin = lines.at[i];
		read_line(&reader, i + 1 < lines.n ? lines.at[i + 1].line : "");
	}
	list_each (object, &facts->objects)
		if ((*object)->facts.n >= FACT_LIMIT || facts->objects.n > HOST_LIMIT)
			return fail(err, ERROR_VALUE,
				    "%s is past the limit of %d nodes and queues, or of %d values "
				    "for one",
				    name, HOST_LIMIT, FACT_LIMIT);
	return arena_check(facts->arena, err) &&
	       (reader.understood ||
		fail(err, ERROR_VALUE,
		     "%s has nothing to import; give the plain output of qmgr -c 'print server' or "
		     "of pbsnodes -a, or a TORQUE nodes file; for Grid Engine, use --qconf",
		     name));
}
