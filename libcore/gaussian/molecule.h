/* The lines of a molecule: its charge and multiplicity, and its atoms. */
#ifndef TICKQ_GAUSSIAN_MOLECULE_H
#define TICKQ_GAUSSIAN_MOLECULE_H

#include "libcore/gaussian/source.h"

#define NO_ELEMENT 0 /* a dummy, a ghost or a translation vector */
#define UNKNOWN_ELEMENT (-1)

struct atom {
	const struct line *line;
	int element;
	bool is_cartesian, is_vector;
	double position[3];
};
struct atom_list LIST_OF(struct atom);

/* The whole numbers at the start of a line of charges and multiplicities. */
struct int_list molecule_numbers(struct arena *arena, const char *code);

struct atom atom_parse(const struct line *line);
const char *element_symbol(int element);

/* Finds the first atom that is nearer than `limit` to an earlier one, in linear time. */
bool atoms_find_crowded(struct arena *arena, const struct atom_list *atoms, double limit,
			const struct atom *pair[2], double *distance);

#endif
