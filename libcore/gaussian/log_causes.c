/* From the complaints in Gaussian's log to a cause and its cure. */
#include "libcore/gaussian/log.h"

#define NEAR_LINES 40
#define ANY_LINK 0

#define MORE_MEMORY "give a larger -mem, or more cores if memory comes with them"
#define DISK_FULL "a disk is full; check your quota, and the size of the scratch disk"

/*
 * The first that applies is the cause. One with a link counts anywhere in the part if that link
 * failed; any counts within the last lines. Those with no words stand for their link.
 */
static const struct {
	const char *words;
	int64_t link;
	const char *meaning;
} causes[] = {
	{ "Erroneous write", ANY_LINK, DISK_FULL },
	{ "No space left on device", ANY_LINK, DISK_FULL },
	{ "Disk quota exceeded", ANY_LINK, DISK_FULL },
	{ "galloc", ANY_LINK,
	  "it could not get the memory that %Mem names; give a smaller -mem, and leave out "
	  "-noedit" },
	{ "Out-of-memory error", ANY_LINK, "%Mem is too small for it; " MORE_MEMORY },
	{ "Not enough memory", ANY_LINK, "%Mem is too small for it; " MORE_MEMORY },
	{ "Number of steps exceeded", 9999,
	  "the optimisation used up its cycles; look at the geometry, raise Opt=MaxCycles, and use "
	  "--restart" },
	{ "Wrong number of Negative eigenvalues", 9999,
	  "the geometry is not near a transition state; improve it, or use "
	  "Opt=(TS,CalcFC,NoEigenTest)" },
	{ "Convergence failure", 502,
	  "the SCF did not converge; check the charge, multiplicity and geometry, and try "
	  "SCF=XQC" },
	{ "FormBX had a problem", 103,
	  "the internal coordinates broke down, as an angle became straight; go on from the last "
	  "geometry with Geom=AllCheck, or use Opt=Cartesian" },
	{ "Error in internal coordinate system", 103,
	  "the internal coordinates broke down; go on from the last geometry with Geom=AllCheck, "
	  "or use Opt=Cartesian" },
	{ "Maximum number of corrector steps", 123,
	  "the IRC's corrector did not converge; try IRC=LQA, or a smaller StepSize" },
	{ "Inaccurate quadrature in CalDSu", ANY_LINK,
	  "the integration grid is too coarse for this basis; try Integral=SuperFine" },
	{ "QPErr", 1, "the route has a syntax error (QPErr); the log points at the word" },
	{ "End of file in ZSymb", 101,
	  "the molecule section ends too soon; check the blank lines" },
	{ "Problem with the distance matrix", 202, "some atoms are too close; move them apart" },
	{ "electrons is impossible", 301,
	  "the charge and multiplicity do not fit the electrons; correct them" },
	{ "Atomic number out of range", 301,
	  "the basis lacks an element; choose another, or use GenECP" },
	{ "operation on non-existent file", ANY_LINK,
	  "the checkpoint lacks what the route reads from it; check %Chk and %OldChk, or remove "
	  "Guess=Read and Geom=Check" },
	{ "NtrErr", ANY_LINK,
	  "a checkpoint or scratch file could not be used (NtrErr); check that it exists, and is "
	  "whole" },
	{ "ntrex1", ANY_LINK, "a file of Link 0 could not be opened; check its folder" },
	{ "Illegal instruction", ANY_LINK,
	  "this build of Gaussian does not suit the node's processor; choose another with -rev" },
	{ NULL, 1, "the route or Link 0 is wrong; check their spelling" },
	{ NULL, 101, "the title or molecule section is wrong; check it, and the blank lines" },
	{ NULL, 103, "the optimiser failed; go on from the last geometry, or use Opt=Cartesian" },
	{ NULL, 202,
	  "the geometry is unusable; check for atoms that are too close, or add NoSymm" },
	{ NULL, 301, "the basis or the multiplicity does not fit the molecule; check both" },
	{ NULL, 502, "the SCF failed; try SCF=XQC" },
	{ NULL, 9999,
	  "the optimisation did not finish; look at the geometry, raise Opt=MaxCycles, and use "
	  "--restart" },
};
_Static_assert(COUNT_OF(causes) <= COMPLAINT_KINDS, "each has its place in a part");

void log_note_complaint(struct gaussian_log *log, const char *line)
{
	for (size_t i = 0; causes[i].words; i++)
		if (strstr(line, causes[i].words))
			log->part.complaints[i] = log->lines;
}

const char *log_cause(struct arena *arena, const struct gaussian_log *log)
{
	const char *last_words =
		*log->last_words ?
			arena_printf(arena, " (its last words: \"%.120s\")", log->last_words) :
			"";

	for (size_t i = 0; i < COUNT_OF(causes); i++) {
		bool is_its_link = causes[i].link != ANY_LINK && causes[i].link == log->failed_link;
		int64_t seen = log->part.complaints[i];

		if (!causes[i].words && is_its_link)
			return arena_printf(arena, "%s%s", causes[i].meaning, last_words);
		if (seen && (is_its_link || log->lines - seen < NEAR_LINES))
			return causes[i].meaning;
	}
	if (log->has_error)
		return arena_printf(arena, "it reported an error%s", last_words);
	return log->lines ? arena_printf(arena,
					 "its log just stops%s; it may have been killed, or a disk "
					 "may be full",
					 last_words) :
			    "its log is empty; the job's own output may say why";
}
