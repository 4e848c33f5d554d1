#include "tests/fuzz/fuzz.h"

#include "libcore/base/file.h"
#include "tests/fuzz/fence.h"

#include <fcntl.h>
#include <limits.h>
#include <unistd.h>

#define SEPARATOR "\n%%\n"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static struct arena memory;
static struct error last_error;
static int first_folder;

struct arena *const arena = &memory;
struct error *const err = &last_error;
const char *scratch;

void property_failed(const char *file, int line, const char *text)
{
	BEST_EFFORT(dprintf(STDERR_FILENO, "%s:%d: does not hold: %s\nlast error: %s\n", file, line,
			    text, err->text));
	abort();
}

struct bytes take_part(struct bytes *input)
{
	const char *end = memmem(input->data, input->size, SEPARATOR, strlen(SEPARATOR));
	size_t size = end ? (size_t)(end - input->data) + 1 : input->size,
	       taken = end ? size - 1 + strlen(SEPARATOR) : size;
	struct bytes part = { arena_text(arena, input->data, size), size };

	*input = (struct bytes){ input->data + taken, input->size - taken };
	return part;
}

struct text_list take_words(struct bytes *input)
{
	struct text_list lines = text_split(arena, take_part(input).data, '\n');

	lines.n -= !*lines.at[lines.n - 1];
	return lines;
}

/* Not with O_TRUNC, which makes ext4 write the file out when it is closed. */
void put_file(const char *name, struct bytes contents)
{
	int fd = open(name, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);

	REQUIRE(fd >= 0 && fd_write_all(fd, contents.data, contents.size) &&
		ftruncate(fd, (off_t)contents.size) == 0 && close(fd) == 0);
}

struct bytes round_trip(const struct schema *schema, const void *record)
{
	struct buf first = { .arena = arena }, second = { .arena = arena };
	void *copy = arena_alloc(arena, 1, schema->size);

	codec_encode(&first, schema, record);
	REQUIRE(codec_decode(arena, schema, buf_bytes(&first), copy, err));
	codec_encode(&second, schema, copy);
	REQUIRE(bytes_equal(buf_bytes(&first), buf_bytes(&second)));
	return buf_bytes(&first);
}

static void remove_scratch(void)
{
	REQUIRE(tree_remove(scratch, err));
}

/* Nothing of the caller's may change what an input does. */
static void set_up(void)
{
	static char folder[PATH_MAX];
	const char *pattern =
		path_within(arena, text_or(getenv("TMPDIR"), "/tmp"), "tickq-fuzz.XXXXXX");
	char *made = strdup(pattern);

	REQUIRE(made && mkdtemp(made) && realpath(made, folder));
	free(made);
	scratch = folder;
	first_folder = open(".", O_PATH | O_CLOEXEC);
	REQUIRE(first_folder >= 0 && atexit(remove_scratch) == 0 &&
		freopen("/dev/null", "r", stdin));
	REQUIRE(clearenv() == 0 && setenv("HOME", scratch, 1) == 0 &&
		setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3", 1) == 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	if (!scratch)
		set_up();
	REQUIRE(chdir(scratch) == 0);
	last_error = (struct error){ 0 };
	fence_raise(scratch);
	fuzz_one((struct bytes){ arena_text(arena, (const char *)data, size), size });
	fence_lower();
	REQUIRE(!arena->exhausted && fchdir(first_folder) == 0);
	arena_free(arena);
	return 0;
}
