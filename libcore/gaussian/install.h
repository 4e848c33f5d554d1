/* Which Gaussian a job will use: the site's, or else the one that the user has at hand. */
#ifndef TICKQ_GAUSSIAN_INSTALL_H
#define TICKQ_GAUSSIAN_INSTALL_H

#include "libcore/gaussian/deck.h"
#include "libcore/gaussian/options.h"
#include "libcore/model/gaussian.h"

/* Fails for a -rev that the site lacks. With no Gaussian at all, the revision's name is NULL. */
MUST_CHECK bool install_find(const struct gaussian_options *options,
			     const struct gaussian_site *site, const struct text_list *environment,
			     struct revision *revision, struct error *err);

/* What to tell a user who has none. */
const char *install_advice(struct arena *arena, const char *family);

/* Has Gaussian's testrt look at each route, if this host has it. Its objections are warnings. */
void install_test_routes(const struct surroundings *around, const struct revision *revision,
			 const struct deck *deck, struct findings *findings);

#endif
