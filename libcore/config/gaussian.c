/* The sections on revisions of Gaussian. */
#include "libcore/base/text.h"
#include "libcore/config/draft.h"

const struct setting gaussian_settings[] = {
	{ "command", SETTING_TEXT, IN(revision, command) },
	{ "family", SETTING_TEXT, IN(revision, family) },
	{ "root", SETTING_PATH, IN(revision, root) },
	{ "setup", SETTING_WORDS, IN(revision, setup) },
	{ 0 },
};

bool read_gaussian(const struct section *section, const char *title, void *top, struct error *err)
{
	struct draft *draft = top;
	struct revision revision = { title, text_after(title, "g09") ? "g09" : "g16", "", "" };

	if (!label_check("revision", title, err) || !section_store(section, &revision, err))
		return false;
	if (!text_is(revision.family, "g16") && !text_is(revision.family, "g09"))
		return fail(err, ERROR_CONFIG, "family must be \"g16\" or \"g09\"");
	if (!*revision.root && !*revision.command && !revision.setup.n)
		return fail(err, ERROR_CONFIG,
			    "say where it is with root, command or setup, like: root = "
			    "\"/opt/gaussian\"");
	list_add(draft->arena, &draft->config.gaussian.revisions, revision);
	return true;
}
