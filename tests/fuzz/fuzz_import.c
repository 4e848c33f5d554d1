/*
 * Input: what qadm imports. It is tried as a listing of PBS's, as the answers of Grid Engine's
 * qconf in the form of tests/import/gridengine.txt, and as a process accounting file.
 */
#include "libcore/admin/import/import.h"
#include "libcore/admin/pacct.h"
#include "libcore/base/errand.h"
#include "tests/fuzz/fence.h"
#include "tests/fuzz/fuzz.h"

static const char *answers;

WRAP(errand_run, bool,
     (struct arena * memory, const struct text_list *command, struct buf *printed,
      struct error *error))
{
	const struct text_list words = { command->at + 1, command->n - 1 };
	const char *heading = arena_printf(memory, "\n== %s\n", text_join(memory, &words, " ")),
		   *answer = strstr(answers, heading);

	if (!answer) {
		buf_puts(printed, "no such list defined");
		return fail(error, ERROR_SYSTEM, "it exited with 1");
	}
	answer += strlen(heading) - 1;
	const char *end = strstr(answer, "\n== ");
	buf_add(printed, answer, end ? (size_t)(end - answer) : strlen(answer));
	return true;
}

static void require_inert(const struct imported *result)
{
	REQUIRE(result->text.size && !strchr(buf_text(&result->text), '\033'));
}

static void read_accounts(void)
{
	struct pacct file;

	if (!ACCEPTS(pacct_read(arena, "old", &file, err)))
		return;
	for (size_t i = 0; i < file.count; i++) {
		struct pacct_record record = pacct_at(&file, i);

		REQUIRE(record.cpu_ms >= 0 && record.ended >= record.began &&
			strlen(record.name) < sizeof record.name);
	}
}

void fuzz_one(struct bytes input)
{
	const char *path = "old";
	struct imported result;

	put_file(path, input);
	answers = arena_printf(arena, "\n%s", input.data);
	if (ACCEPTS(import_files(arena, &(struct text_list){ &path, 1, 1 }, &result, err)))
		require_inert(&result);
	if (ACCEPTS(import_grid_engine(arena, "./qconf", &result, err)))
		require_inert(&result);
	if (!text_after(input.data, "\x1f\x8b")) /* or gzip would be started */
		read_accounts();
}
