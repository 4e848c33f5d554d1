/* Mending the paths that an input names. */
#include "libcore/gaussian/files.h"

#include "libcore/base/buf.h"
#include "libcore/base/file.h"
#include "libcore/base/namemap.h"
#include "libcore/base/text.h"

/* Gaussian splits a name at blanks and commas, ends it at a !, and may hand it to a shell. */
static const char *plain_name(struct arena *arena, const char *name, bool blanks_only)
{
	struct buf out = { .arena = arena };

	for (const char *at = name; *at; at++) {
		bool is_plain = blanks_only ? !char_in(*at, BLANKS) :
					      *at & 0x80 || char_in(*at, LETTERS DIGITS "._+") ||
						      (*at == '-' && at > name);

		buf_add(&out, is_plain ? at : "_", 1);
	}
	return buf_text(&out);
}

static const char *last_piece(const char *path)
{
	const char *name = path + (char_in(*path, LETTERS) && path[1] == ':' ? 2 : 0);

	for (const char *at = name; *at; at++)
		if (char_in(*at, "\\/"))
			name = at + 1;
	return name;
}

static void mend_path(const struct surroundings *around, struct link0 *link0,
		      struct findings *findings)
{
	struct arena *arena = around->arena;
	const char *value = link0->value,
		   *role = link0->kind == LINK0_CHECKPOINT ? "checkpoint" : link0->name;
	const char *origin = strchr(value, '\\') || (char_in(*value, LETTERS) && value[1] == ':') ?
				     "Windows" :
			     (text_after(value, "/Users/") || text_after(value, "/Volumes/")) &&
					     !is_folder(path_folder(arena, value)) ?
				     "macOS" :
				     NULL;

	if (origin && !*last_piece(value)) {
		*link0 = (struct link0){ link0->line, link0->kind, link0->name, "",
					 .replacement = "" };
		findings_add(findings, LEVEL_FIXED, link0->line->place,
			     "removed %%%s, which named a %s folder", link0->name, origin);
	} else if (origin) {
		link0_set(arena, link0, plain_name(arena, last_piece(value), true));
		findings_add(findings, LEVEL_FIXED, link0->line->place, "%s %s path is now %.500s",
			     origin, role, link0->value);
	} else if (!link0->is_quoted && strpbrk(path_base(value), BLANKS) &&
		   (link0->kind < LINK0_RWF || !strchr(value, ','))) {
		link0_set(arena, link0,
			  arena_printf(arena, "%.*s%s", (int)(path_base(value) - value), value,
				       plain_name(arena, path_base(value), true)));
		findings_add(findings, LEVEL_FIXED, link0->line->place,
			     "Gaussian takes no blanks in a name, so the %s is now %.500s", role,
			     link0->value);
	}
}

static void add_link0(struct arena *arena, struct step *step, struct link0 link0, const char *value,
		      struct findings *findings)
{
	link0_set(arena, &link0, value);
	list_add(arena, &step->link0, link0);
	findings_add(findings, LEVEL_FIXED, step->route_lines.first->place,
		     "added %s, so that the step can be restarted", link0.replacement);
}

static const char *unused_name(struct arena *arena, const struct deck *deck, const char *stem,
			       const char *extension)
{
	struct namemap used = { 0 };
	const char *name = arena_printf(arena, "%s.%s", stem, extension);

	list_each (step, &deck->steps) {
		list_each (link0, &step->link0) {
			const char *file =
				link0_names_file(link0) ? path_base(link0_file(arena, link0)) : "";

			if (!namemap_get(&used, file))
				namemap_put(arena, &used, file, link0);
		}
	}
	for (int number = 2; !arena->exhausted && namemap_get(&used, name); number++)
		name = arena_printf(arena, "%s-%d.%s", stem, number, extension);
	return name;
}

/* A checkpoint that is read may be beside an input that is in another folder. */
static void follow_strays(const struct surroundings *around, struct deck *deck,
			  struct findings *findings)
{
	struct namemap first_uses = { 0 };

	list_each (step, &deck->steps) {
		list_each (link0, &step->link0) {
			if (!link0_names_file(link0) || link0->kind > LINK0_OLD_DATA)
				continue;
			const char *name = link0_file(around->arena, link0),
				   *path = surroundings_stray(around, name);
			const struct link0 *first = namemap_get(&first_uses, name);
			if (!first)
				namemap_put(around->arena, &first_uses, name, link0);
			if (!path || (first ? !text_is(first->value, path) :
					      link0->kind == LINK0_CHECKPOINT &&
						      !step_reads_own_checkpoint(step)))
				continue;
			link0_set(around->arena, link0, path);
			findings_add(findings, LEVEL_FIXED, link0->line->place,
				     "%.200s is beside the input, and not in the job's folder, so "
				     "this is now %.500s",
				     name, link0->replacement);
		}
	}
}

const char *files_repair(const struct surroundings *around, struct deck *deck, const char *stem,
			 bool keeps_rwf, struct findings *findings)
{
	struct arena *arena = around->arena;
	const char *previous = NULL, *fresh = NULL;

	list_each (step, &deck->steps)
		list_each (link0, &step->link0)
			if (link0_names_file(link0))
				mend_path(around, link0, findings);
	follow_strays(around, deck, findings);
	stem = plain_name(arena, stem, false);
	const char *checkpoint = unused_name(arena, deck, stem, "chk"),
		   *rwf = unused_name(arena, deck, stem, "rwf");
	list_each (step, &deck->steps) {
		if (!step_has_route(step))
			continue;
		if (!step_link0(step, LINK0_CHECKPOINT)) {
			bool reads = step_reads_own_checkpoint(step);

			add_link0(arena, step,
				  (struct link0){ .kind = LINK0_CHECKPOINT, .name = "Chk" },
				  reads && previous ? previous : checkpoint, findings);
			if (!fresh && !(reads && previous))
				fresh = reads ? "" : checkpoint;
		}
		previous = step_file(arena, step, LINK0_CHECKPOINT);
		if (keeps_rwf && !step_link0(step, LINK0_RWF))
			add_link0(arena, step, (struct link0){ .kind = LINK0_RWF, .name = "RWF" },
				  rwf, findings);
	}
	return text_or(fresh, "");
}
