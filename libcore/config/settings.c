#include "libcore/config/settings.h"

#include "libcore/base/text.h"
#include "libcore/base/units.h"
#include "libcore/config/prescan.h"
#include "libcore/model/points.h"

#include <confuse.h>
#include <strings.h>

#define SECTION_LIMIT 5000

struct section {
	struct arena *arena;
	const char *path;
	const struct setting *settings;
	cfg_t *cfg;
	bool is_titled; /* not the top */
};

/*
 * libconfuse keeps every value as one of these, so that we can convert it and still name its line.
 */
struct written_value {
	int line;
	char text[];
};

/* Its callbacks take no argument of ours. */
static const struct section *parsing;
static struct error *parse_error;

static bool blame(const struct section *section, int line, struct error *err)
{
	err->kind = ERROR_CONFIG;
	if (!*err->where)
		error_locate(err, section->path, line);
	return false;
}

static void on_error(cfg_t *cfg, const char *format, va_list args) PRINTF_LIKE(2, 0);

static void on_error(cfg_t *cfg, const char *format, va_list args)
{
	error_set(parse_error, ERROR_CONFIG, "%s; see tickq.conf(5)",
		  arena_vprintf(parsing->arena, format, args));
	blame(parsing, cfg->line, parse_error);
}

static int on_value(cfg_t *cfg, cfg_opt_t *option, const char *text, void *result)
{
	size_t size = strlen(text) + 1;
	struct written_value *value = malloc(sizeof *value + size);

	(void)option;
	if (!value) {
		cfg_error(cfg, "out of memory");
		return -1;
	}
	value->line = cfg->line;
	memcpy(value->text, text, size);
	*(void **)result = value;
	return 0;
}

/* libconfuse copies all that it is told of, which costs more than a small file's parsing. */
static cfg_opt_t *describe(struct arena *arena, const struct setting *settings,
			   const struct section_kind *kinds, const char *text)
{
	struct LIST_OF(cfg_opt_t) options = { 0 };
	size_t count = 1;

	for (const struct setting *setting = settings; setting->name; setting++)
		count++;
	for (const struct section_kind *kind = kinds; kind && kind->keyword; kind++)
		count++;
	if (!list_reserve(arena, &options, count))
		return NULL;
	for (; settings->name; settings++) {
		cfg_opt_t option = CFG_PTR_CB(settings->name, NULL, CFGF_NODEFAULT, on_value, free);

		option.flags |=
			settings->type == SETTING_WORDS || settings->type == SETTING_PEOPLE ?
				CFGF_LIST :
				0;
		list_add(arena, &options, option);
	}
	for (; kinds && kinds->keyword; kinds++) {
		static cfg_opt_t none[] = { CFG_END() };
		cfg_opt_t option = CFG_SEC(kinds->keyword,
					   strcasestr(text, kinds->keyword) ?
						   describe(arena, kinds->settings, NULL, text) :
						   none,
					   CFGF_MULTI | CFGF_TITLE | CFGF_NO_TITLE_DUPES);

		list_add(arena, &options, option);
	}
	list_add(arena, &options, (cfg_opt_t)CFG_END());
	return options.at;
}

static bool parse_factor(const char *name, const char *text, double *value, struct error *err)
{
	char *end;

	*value = strtod(text, &end);
	if (text_only(text, DIGITS ".") && !*end && (*value <= 0 || (*value >= 1 && *value <= 1e6)))
		return true;
	return fail(err, ERROR_VALUE,
		    "%s \"%.80s\" must be 0, or a number from 1 to 1000000, like 2.5", name, text);
}

static bool convert(struct arena *arena, const struct setting *setting, const char *text,
		    void *member, struct error *err)
{
	switch (setting->type) {
	case SETTING_PATH:
		if (*text != '/')
			return fail(err, ERROR_VALUE,
				    "%s \"%.80s\" must be a full path, starting with /",
				    setting->name, text);
		/* fall through */
	case SETTING_TEXT:
		*(const char **)member = arena_printf(arena, "%s", text);
		return true;
	case SETTING_PEOPLE:
		if (!text[*text == '@'] || strpbrk(text, BLANKS ",;:"))
			return fail(err, ERROR_VALUE,
				    "\"%.80s\" in %s is not one user or @group; write them like "
				    "{\"alice\", \"@chem\"}",
				    text, setting->name);
		/* fall through */
	case SETTING_WORDS:
		list_add(arena, (struct text_list *)member, arena_printf(arena, "%s", text));
		return true;
	case SETTING_SWITCH:
		return parse_yes_no(setting->name, text, member, err);
	case SETTING_REAL:
		return parse_real(setting->name, text, member, err);
	case SETTING_LIMIT:
		*(int64_t *)member = INT64_MAX;
		if (strcasecmp(text, "all") == 0 || strcasecmp(text, "unlimited") == 0)
			return true;
		/* fall through */
	case SETTING_NUMBER:
		return parse_integer(setting->name, text, setting->least, setting->most, member,
				     err);
	case SETTING_ALLOCATION:
		*(int64_t *)member = INT64_MAX;
		if (strcasecmp(text, "unlimited") == 0)
			return true;
		/* fall through */
	case SETTING_POINTS:
		return points_parse(setting->name, text, 0, setting->most, member, err);
	case SETTING_FACTOR:
		return parse_factor(setting->name, text, member, err);
	case SETTING_SIZE:
		if (!parse_size(setting->name, text, member, err))
			return false;
		return *(int64_t *)member >= setting->least ||
		       fail(err, ERROR_VALUE, "%s %.80s is under %s; give a unit, like \"32gb\"",
			    setting->name, text, format_size(arena, setting->least));
	case SETTING_DURATION:
		return parse_duration(setting->name, text, member, err) &&
		       (*(int64_t *)member >= setting->least ||
			fail(err, ERROR_VALUE, "%s must be at least %" PRId64 " second",
			     setting->name, setting->least));
	}
	return true;
}

bool section_store(const struct section *section, void *target, struct error *err)
{
	for (const struct setting *setting = section->settings; setting->name; setting++) {
		/* By its place, as describe() gave them in order; a search by name is slow. */
		cfg_opt_t *option =
			cfg_getnopt(section->cfg, (unsigned)(setting - section->settings));

		if (setting->type == SETTING_PEOPLE && !cfg_opt_size(option) &&
		    option->flags & CFGF_MODIFIED && section->is_titled)
			return fail(err, ERROR_CONFIG,
				    "%s is empty; name someone, or leave it out to admit everyone",
				    setting->name);
		for (unsigned i = 0; i < cfg_opt_size(option); i++) {
			const struct written_value *value = cfg_opt_getnptr(option, i);

			if (!convert(section->arena, setting, value->text,
				     (char *)target + setting->offset, err))
				return blame(section, value->line, err);
		}
	}
	return true;
}

static bool read_sections(const struct section *root, const struct prescan *prescan,
			  const struct section_kind *kind, void *top, struct error *err)
{
	unsigned count = 0;

	list_each (start, &prescan->sections) {
		if (strcasecmp(start->keyword, kind->keyword) != 0)
			continue;
		struct section section = { root->arena, root->path, kind->settings,
					   cfg_getnsec(root->cfg, kind->keyword, count++), true };
		if (!section.cfg)
			break;
		if (!kind->read(&section, arena_printf(root->arena, "%s", cfg_title(section.cfg)),
				top, err))
			return blame(root, start->line, err);
	}
	if (count == cfg_size(root->cfg, kind->keyword))
		return true;
	error_set(err, ERROR_CONFIG, "write each %s section as: %s \"NAME\" { ... }", kind->keyword,
		  kind->keyword);
	return blame(root, 1, err);
}

static bool read_all(const struct section *root, const struct prescan *prescan,
		     const struct grammar *grammar, void *top, struct error *err)
{
	const char *blamed = NULL;

	error_set(err, ERROR_CONFIG, "%s cannot be parsed; see tickq.conf(5)", root->path);
	parsing = root;
	parse_error = err;
	cfg_set_error_function(root->cfg, on_error);
	bool ok = cfg_parse_buf(root->cfg, prescan->text) == CFG_SUCCESS &&
		  section_store(root, top, err);
	for (const struct section_kind *kind = grammar->sections; ok && kind->keyword; kind++)
		ok = read_sections(root, prescan, kind, top, err);
	if (ok && !grammar->finish(top, &blamed, err)) {
		const struct written_value *value = cfg_getptr(root->cfg, blamed);

		ok = blame(root, value ? value->line : 1, err);
	}
	parsing = NULL;
	parse_error = NULL;
	return ok && arena_check(root->arena, err);
}

bool settings_parse(struct arena *arena, const char *path, struct bytes file,
		    const struct grammar *grammar, void *top, struct error *err)
{
	struct section root = { arena, path, grammar->settings, NULL };
	struct prescan prescan;

	if (!prescan_config(arena, path, file, &prescan, err))
		return false;
	if (prescan.sections.n > SECTION_LIMIT) {
		error_set(err, ERROR_CONFIG,
			  "there are more than %d sections; join nodes into ranges, like "
			  "\"cn[001-999]\"",
			  SECTION_LIMIT);
		return blame(&root, prescan.sections.at[SECTION_LIMIT].line, err);
	}
	cfg_opt_t *options = describe(arena, grammar->settings, grammar->sections, prescan.text);
	root.cfg = arena->exhausted ? NULL : cfg_init(options, CFGF_NOCASE);
	if (!root.cfg)
		return out_of_memory(err);
	bool ok = read_all(&root, &prescan, grammar, top, err);
	BEST_EFFORT(cfg_free(root.cfg));
	return ok;
}
