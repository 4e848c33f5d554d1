#include "libcore/sim/study.h"

#include "libcore/base/text.h"

static bool read_config(struct arena *arena, const char *path, const struct node_view_list *site,
			struct config *config, struct error *err)
{
	struct bytes text = text_bytes("");

	if ((*path && !config_read(arena, path, &text, err)) ||
	    !config_parse(arena, path, text, config, err))
		return false;
	list_each (node, &config->nodes) {
		list_each (seen, site) {
			if (!text_is(seen->record.settings.name, node->name))
				continue;
			node->configured = node_capacity(node, seen->capacity, node->configured);
			config->nodes_are_implied = false;
		}
	}
	return true;
}

static bool run_one(struct arena *arena, const struct study *study, const struct trace *trace,
		    const char *policy, struct summary *run, struct error *err)
{
	struct replay_options how = study->how;
	struct config config;

	if (!read_config(arena, run->config, &study->nodes, &config, err) ||
	    (*policy && !config_use_policy(&config, policy, err)))
		return false;
	if (study->qos && !qos_find(&config.policy.qos, study->qos))
		return fail(err, ERROR_USAGE,
			    "--qos needs a section qos \"%.80s\" in the configuration", study->qos);
	how.chronicle = study->source ? &run->chronicle : NULL;
	bool ok = replay_run(arena, &config, trace, &how, &run->replay, err) &&
		  summary_make(arena, trace, run, err);
	if (how.progress)
		how.progress(0, 0);
	run->chronicle.label = run->label;
	run->chronicle.source = study->source;
	return ok;
}

bool study_run(struct arena *arena, const struct study *study, const struct trace *trace,
	       struct summary_list *runs, struct error *err)
{
	list_each (path, &study->configs) {
		list_each (policy, &study->policies) {
			struct summary run = {
				text_or(*policy, text_or(path_base(*path), "default")),
				text_or(*policy, **path ? "configured" : "default"), *path
			};

			if (**policy && study->configs.n > 1)
				run.label = arena_printf(arena, "%s:%s", path_base(*path), *policy);
			if (!run_one(arena, study, trace, *policy, &run, err))
				return false;
			list_add(arena, runs, run);
		}
	}
	return true;
}

void study_save(const struct summary_list *runs, struct buf *out)
{
	struct chronicle_list chronicles = { 0 };

	list_each (run, runs)
		list_add(out->arena, &chronicles, run->chronicle);
	chronicles_write(&chronicles, out);
}
