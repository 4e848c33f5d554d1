/* The checks of a step's route section. */
#include "libcore/base/text.h"
#include "libcore/gaussian/check.h"

#include <strings.h>

/* Names as papers and other programs have them. */
static const struct {
	const char *written, *meant;
} spellings[] = {
	{ "m06-2x", "M062X" },
	{ "m05-2x", "M052X" },
	{ "m06-l", "M06L" },
	{ "m06-hf", "M06HF" },
	{ "m11-l", "M11L" },
	{ "mn15-l", "MN15L" },
	{ "wb97x-d", "wB97XD" },
	{ "b97-d", "B97D" },
	{ "b97-d3", "B97D3" },
	{ "pbe0", "PBE1PBE" },
	{ "pbe", "PBEPBE" },
	{ "tpss", "TPSSTPSS" },
	{ "hse06", "HSEH1PBE" },
	{ "camb3lyp", "CAM-B3LYP" },
	{ "b3lyp-d3", "B3LYP EmpiricalDispersion=GD3" },
	{ "b3lyp-d3bj", "B3LYP EmpiricalDispersion=GD3BJ" },
	{ "b3lpy", "B3LYP" },
	{ "otp", "Opt" },
};

/* A word that is one slip from one of these, and is no start or ending of it, is likely meant for
 * it. */
static const char *const common[] = {
	"Freq", "Geom", "Guess", "SCRF", "NoSymm", "Integral", "EmpiricalDispersion"
};

static const char *meant_by(struct arena *arena, const char *name)
{
	size_t length = strlen(name);

	for (size_t i = 0; i < COUNT_OF(spellings); i++)
		if (strcasecmp(name, spellings[i].written) == 0 ||
		    (char_in(*name, "urUR") && strcasecmp(name + 1, spellings[i].written) == 0))
			return arena_printf(arena, "%.*s%s",
					    (int)(length - strlen(spellings[i].written)), name,
					    spellings[i].meant);
	if (strncasecmp(name, "def2-", strlen("def2-")) == 0)
		return arena_printf(arena, "def2%.40s", name + strlen("def2-"));
	for (size_t i = 0; length >= 4 && length < 40 && i < COUNT_OF(common); i++)
		if (strncasecmp(name, common[i], MIN(length, strlen(common[i]))) != 0 &&
		    text_distance(name, common[i]) == 1)
			return common[i];
	return NULL;
}

void check_route(const struct step *step, struct findings *findings)
{
	const struct place place = step->route_lines.first->place;
	const struct route *route = &step->route;

	if (route->is_unbalanced)
		findings_add(findings, LEVEL_ERROR, place,
			     "the route's brackets are unbalanced; give each ( its ), and leave no "
			     "blank line within the route");
	list_each (keyword, &route->keywords) {
		const char *meant = meant_by(findings->arena, keyword->name);

		if (meant)
			findings_add(findings, LEVEL_WARNING, place,
				     "Gaussian may not know %.60s; did you mean %s?", keyword->name,
				     meant);
	}
	if (route_find(route, "sp", NULL) &&
	    (route_find(route, ROUTE_FREQ, NULL) || route_find(route, ROUTE_OPT, NULL)))
		findings_add(
			findings, LEVEL_WARNING, place,
			"SP does not go with Freq or Opt, which give the energy anyway; remove SP");
	list_each (link0, &step->link0)
		if (link0->line > step->route_lines.first)
			findings_add(findings, LEVEL_WARNING, link0->line->place,
				     "this Link 0 line is within the route; move it above the #");
}
