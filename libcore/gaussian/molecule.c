#include "libcore/gaussian/molecule.h"

#include "libcore/base/text.h"
#include "libcore/base/units.h"

#include <math.h>
#include <strings.h>

#define SEPARATORS BLANKS ",/"
#define NUMBER_LIMIT 1000000
#define COORDINATE_LIMIT 1e8

static const char *const symbols[] = {
	"X",  "H",  "He", "Li", "Be", "B",  "C",  "N",	"O",  "F",  "Ne", "Na", "Mg", "Al", "Si",
	"P",  "S",  "Cl", "Ar", "K",  "Ca", "Sc", "Ti", "V",  "Cr", "Mn", "Fe", "Co", "Ni", "Cu",
	"Zn", "Ga", "Ge", "As", "Se", "Br", "Kr", "Rb", "Sr", "Y",  "Zr", "Nb", "Mo", "Tc", "Ru",
	"Rh", "Pd", "Ag", "Cd", "In", "Sn", "Sb", "Te", "I",  "Xe", "Cs", "Ba", "La", "Ce", "Pr",
	"Nd", "Pm", "Sm", "Eu", "Gd", "Tb", "Dy", "Ho", "Er", "Tm", "Yb", "Lu", "Hf", "Ta", "W",
	"Re", "Os", "Ir", "Pt", "Au", "Hg", "Tl", "Pb", "Bi", "Po", "At", "Rn", "Fr", "Ra", "Ac",
	"Th", "Pa", "U",  "Np", "Pu", "Am", "Cm", "Bk", "Cf", "Es", "Fm", "Md", "No", "Lr", "Rf",
	"Db", "Sg", "Bh", "Hs", "Mt", "Ds", "Rg", "Cn", "Nh", "Fl", "Mc", "Lv", "Ts", "Og"
};

struct int_list molecule_numbers(struct arena *arena, const char *code)
{
	struct int_list numbers = { 0 };

	for (;;) {
		int64_t number;

		code += strspn(code, SEPARATORS);
		bool is_negative = *code == '-';
		code += char_in(*code, "+-");
		if (!scan_digits(&code, &number) || number > NUMBER_LIMIT ||
		    (*code && !char_in(*code, SEPARATORS)))
			return numbers;
		list_add(arena, &numbers, is_negative ? -number : number);
	}
}

const char *element_symbol(int element)
{
	return symbols[element];
}

static int element_of(const char *name, size_t length)
{
	const char *digits = name;
	int64_t number;

	if (scan_digits(&digits, &number))
		return digits == name + length && number < (int64_t)COUNT_OF(symbols) ?
			       (int)number :
			       UNKNOWN_ELEMENT;
	length = strspn(name, LETTERS);
	if (length == 2 && (strncasecmp(name, "bq", 2) == 0 || strncasecmp(name, "xx", 2) == 0 ||
			    strncasecmp(name, "tv", 2) == 0))
		return NO_ELEMENT;
	for (size_t i = 0; length && length <= 2 && i < COUNT_OF(symbols); i++)
		if (strncasecmp(name, symbols[i], length) == 0 && !symbols[i][length])
			return (int)i;
	return UNKNOWN_ELEMENT;
}

static void read_position(const char *at, struct atom *atom)
{
	double fields[4];
	size_t count = 0;

	at += strspn(at, SEPARATORS);
	bool is_whole = at[strspn(at, DIGITS "+-")] != '.';
	for (char *end; count < COUNT_OF(fields) && char_in(*at, DIGITS "+-."); count++) {
		fields[count] = strtod(at, &end);
		if ((*end && !char_in(*end, SEPARATORS)) ||
		    !(fabs(fields[count]) < COORDINATE_LIMIT))
			return;
		at = end + strspn(end, SEPARATORS);
	}
	/* A Z-matrix starts with the number of an atom, which is positive; a freeze code is not. */
	bool has_code = count == 4 && is_whole && fields[0] <= 0;
	atom->is_cartesian = count >= 3 && (has_code || !is_whole || (count == 3 && !*at));
	if (atom->is_cartesian)
		memcpy(atom->position, fields + has_code, sizeof atom->position);
}

struct atom atom_parse(const struct line *line)
{
	const char *at = line->code;
	size_t length = strcspn(at, SEPARATORS "-(");
	struct atom atom = { line, element_of(at, length),
			     .is_vector = strncasecmp(at, "tv", 2) == 0 };

	at += length;
	if (strncasecmp(at, "-bq", 3) == 0 && !char_in(at[3], LETTERS))
		atom.element = NO_ELEMENT;
	at += strcspn(at, SEPARATORS "(");
	at += strspn(at, BLANKS);
	if (*at == '(') {
		if (strcasestr(at, "znuc"))
			atom.element = UNKNOWN_ELEMENT;
		at += strcspn(at, ")");
		at += strcspn(at, SEPARATORS);
	}
	read_position(at, &atom);
	return atom;
}

/* Atoms by the cube that they are in. Each chain holds places in the list, counted from 1. */
struct lattice {
	double edge;
	size_t size, *first, *next;
};

static size_t *chain_at(const struct lattice *lattice, const struct atom *atom, int neighbour)
{
	uint64_t hash = 0;

	for (int axis = 0; axis < 3; axis++, neighbour /= 3) {
		hash += (uint64_t)((int64_t)floor(atom->position[axis] / lattice->edge) +
				   neighbour % 3 - 1);
		hash *= UINT64_C(0x9e3779b97f4a7c15);
		hash ^= hash >> 32;
	}
	return &lattice->first[hash % lattice->size];
}

static double distance_between(const struct atom *a, const struct atom *b)
{
	double sum = 0;

	for (int axis = 0; axis < 3; axis++)
		sum += (a->position[axis] - b->position[axis]) *
		       (a->position[axis] - b->position[axis]);
	return sqrt(sum);
}

bool atoms_find_crowded(struct arena *arena, const struct atom_list *atoms, double limit,
			const struct atom *pair[2], double *distance)
{
	enum { NEIGHBOURS = 27, OWN_CUBE = 13 };
	const size_t size = 4 * atoms->n + 1;
	const struct lattice lattice = { limit, size, arena_alloc(arena, size, sizeof(size_t)),
					 arena_alloc(arena, atoms->n + 1, sizeof(size_t)) };

	for (size_t i = 1; lattice.first && lattice.next && i <= atoms->n; i++) {
		pair[1] = &atoms->at[i - 1];
		if (!pair[1]->is_cartesian || pair[1]->element <= NO_ELEMENT)
			continue;
		for (int neighbour = 0; neighbour < NEIGHBOURS; neighbour++) {
			for (size_t k = *chain_at(&lattice, pair[1], neighbour); k;
			     k = lattice.next[k]) {
				pair[0] = &atoms->at[k - 1];
				*distance = distance_between(pair[0], pair[1]);
				if (*distance < limit)
					return true;
			}
		}
		size_t *own = chain_at(&lattice, pair[1], OWN_CUBE);
		lattice.next[i] = *own;
		*own = i;
	}
	return false;
}
