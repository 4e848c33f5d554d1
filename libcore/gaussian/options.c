#include "libcore/gaussian/options.h"

#include "libcore/base/text.h"
#include "libcore/base/units.h"
#include "libcore/gaussian/surroundings.h"
#include "libcore/model/request.h"

static struct gaussian_options *options_of(void *settings)
{
	return settings;
}

static bool misused(struct error *err)
{
	err->kind = ERROR_USAGE;
	return false;
}

static bool set_cores(void *settings, const char *value, struct error *err)
{
	return parse_integer("-np", value, 1, CORE_LIMIT, &options_of(settings)->cores, err) ||
	       misused(err);
}

static bool set_gpus(void *settings, const char *value, struct error *err)
{
	return parse_integer("-ng", value, 0, GPU_LIMIT, &options_of(settings)->gpus, err) ||
	       misused(err);
}

static bool set_memory(void *settings, const char *value, struct error *err)
{
	int64_t *memory = &options_of(settings)->memory;

	if (!parse_size("-mem", value, memory, err))
		return misused(err);
	return (*memory >= MIB && !text_only(value, DIGITS)) ||
	       fail(err, ERROR_USAGE, "-mem needs a size with its unit, like 24GB or 24000MB");
}

static bool set_walltime(void *settings, const char *value, struct error *err)
{
	int64_t *walltime = &options_of(settings)->walltime;

	if (!parse_duration("--walltime", value, walltime, err))
		return misused(err);
	return *walltime > 0 || fail(err, ERROR_USAGE, "--walltime must be more than 0, like 24h");
}

static bool set_renewals(void *settings, const char *value, struct error *err)
{
	return parse_integer("--restart-auto", value, 0, RENEWAL_LIMIT,
			     &options_of(settings)->renewals, err) ||
	       misused(err);
}

static bool add_after(void *settings, const char *value, struct error *err)
{
	struct gaussian_options *options = settings;

	do {
		size_t length = strcspn(value, ",:" BLANKS "\n");
		const char *id = arena_text(options->arena, value, length);

		if (!job_reference_parse(options->arena, id, &(struct job_reference){ 0 }))
			return fail(err, ERROR_USAGE,
				    "--after needs a job's id, and \"%.80s\" is none; g16sub "
				    "--terse prints the id alone",
				    id);
		list_add(options->arena, &options->after, id);
		value += length + strspn(value + length, ",:" BLANKS "\n");
	} while (*value);
	return true;
}

#define SETTING(member) STORED_IN(gaussian_options, member)

const struct option gaussian_option_table[] = {
	{ "-np", "N", "cores; else the input's, else the site's default", APPLIED_BY(set_cores) },
	{ "-ng", "N", "GPUs", APPLIED_BY(set_gpus) },
	{ "-ngpus", "N", NULL, APPLIED_BY(set_gpus) },
	{ "-mem", "SIZE", "Gaussian's %Mem; the job gets a margin above it",
	  APPLIED_BY(set_memory) },
	{ "--walltime", "TIME", "like 72:00:00, 24h or 3d", APPLIED_BY(set_walltime) },
	{ "-j", "TYPE", "the job type, such as largemem", SETTING(jobtype) },
	{ "-q", "QUEUE", "the queue", SETTING(queue) },
	{ "-g", "PROJECT", "the project that pays", SETTING(project) },
	{ "-N", "NAME", "the job's name", SETTING(name) },
	{ "-rev", "NAME", "the revision of Gaussian", SETTING(revision) },
	{ "-noedit", NULL, "leave Link 0 as it is", SETTING(no_edit) },
	{ "-save", NULL, "keep the scratch folder on the node", SETTING(saves_scratch) },
	{ "-mail", NULL, "send mail when the job begins and ends", SETTING(mails) },
	{ "-O", NULL, "accepted; an old log is renamed all the same", SETTING(ignored) },
	{ "-P", NULL, "write the copy and the script, and submit nothing", SETTING(writes_only) },
	{ "--check", NULL, "only check the inputs", SETTING(checks_only) },
	{ "--dry-run", NULL, "write and submit nothing; say what would be done", SETTING(dry_run) },
	{ "--json", NULL, "print one JSON object for each input", SETTING(json) },
	{ "--terse", NULL, "print the ids alone", SETTING(is_terse) },
	{ "--force", NULL, "submit in spite of errors in the input", SETTING(force) },
	{ "--after", "JOB", "start when that job has succeeded", APPLIED_BY(add_after) },
	{ "--hold", NULL, "hold the job until qrls", SETTING(hold) },
	{ "--fchk", NULL, "run formchk after a normal end", SETTING(formats_checkpoint) },
	{ "--restart", NULL, "go on from where the last run was stopped", SETTING(restart) },
	{ "--restart-auto", "N", "do so when the walltime ends, up to N times",
	  APPLIED_BY(set_renewals) },
	{ "--keep-rwf", NULL, "keep the read-write file, so that any step can be restarted",
	  SETTING(keeps_rwf) },
	{ "--beside", NULL, "run each job in its input's folder", SETTING(beside) },
	{ 0 },
};

static const struct option *option_named(const char *name, size_t length)
{
	for (const struct option *option = gaussian_option_table; option->name; option++) {
		const char *bare = option->name + strspn(option->name, "-");

		if (strncmp(bare, name, length) == 0 && !bare[length])
			return option;
	}
	return NULL;
}

void gaussian_plain_arguments(struct arena *arena, struct text_list *arguments)
{
	for (size_t i = 0; i < arguments->n && !text_is(arguments->at[i], "--"); i++) {
		const char *word = arguments->at[i], *name = word + 1 + (*word && word[1] == '-');

		if (*word != '-')
			continue;
		size_t length = strcspn(name, "=");
		const struct option *option = option_named(name, length);
		if (option) {
			arguments->at[i] = arena_printf(arena, "%s%s", option->name, name + length);
			i += option->value && !name[length];
		} else if (text_is(name, "help") || text_is(name, "h") ||
			   text_is(name, "version")) {
			arguments->at[i] = *name == 'h' ? "--help" : "--version";
		} else if (file_exists(word)) {
			arguments->at[i] = arena_printf(arena, "./%s", word);
		}
	}
}
