#include "libcore/base/units.h"
#include "libcore/dialect/attributes.h"
#include "libcore/dialect/directives.h"
#include "libcore/dialect/pbs/values.h"
#include "libcore/dialect/script.h"
#include "tests/unit/check.h"

#define DASH u8"\u2013"
#define SPACE u8"\u00a0"

static const char *words_of(const char *script)
{
	struct buf all = { .arena = arena };
	struct directives directives;

	if (!directives_scan(arena, "f", script, "#PBS", &directives, err))
		return error_line(arena, err);
	list_each (directive, &directives.list)
		buf_printf(&all, "%d<%s>", directive->line,
			   text_join(arena, &directive->words, "|"));
	return buf_text(&all);
}

static void directive_words(void)
{
	CHECK_TEXT(words_of("#!/bin/sh\n\n  #PBS -q short -N a  # don't\n#PBS-Nb\t\n"),
		   "3<-q|short|-N|a>4<-Nb>");
	CHECK_TEXT(words_of("##PBS -h\n# PBS -h\n#PBS_O_WORKDIR x\n: y\n#PBS -V\ntrue\n#PBS -z\n"),
		   "5<-V>");
	CHECK_TEXT(words_of("#PBS -N 'a b' -A \"x\\\"y\" -o a\\ b#c\n"),
		   "1<-N|a b|-A|x\"y|-o|a b#c>");
	CHECK_TEXT(words_of("#PBS -l a=1,\\\nb=2 \\\n#PBS -V\n#PBS -h\n"), "1<-l|a=1,b=2|-V>4<-h>");
	CHECK_TEXT(words_of("#PBS" SPACE DASH "N a" DASH "b\n#PBS -N a" DASH "b -J 1" DASH "9\n"),
		   "1<-N|a-b>2<-N|a" DASH "b|-J|1-9>");
	CHECK_TEXT(words_of("\n#PBS -N 'a\n"), "f:2: a quote is never closed");
}

static const char *repaired(const char *script)
{
	struct text_list notices = { 0 };

	return script_repair(arena, (struct bytes){ script, strlen(script) }, &notices).data;
}

static void repairs(void)
{
	static const char *const untouched[] = {
		"echo 'a " DASH "b' \"c" SPACE "d\" 1 " DASH " 2 x" DASH "y\n",
		"cat <<-'END'\nx " DASH "y\n\tEND\n",
		"#!/usr/bin/env python3\nx = a " DASH "b\n",
		u8"echo \u00e0 \u5206\n",
	};

	CHECK_TEXT(repaired("#!/bin/bash " DASH "l\r\nls" SPACE DASH "l\r\n"),
		   "#!/bin/bash -l\nls -l\n");
	CHECK_TEXT(repaired("# it's\ncat <<E\n'\nE\nls " DASH "l\n"),
		   "# it's\ncat <<E\n'\nE\nls -l\n");
	for (size_t i = 0; i < COUNT_OF(untouched); i++)
		CHECK_TEXT(repaired(untouched[i]), untouched[i]);
}

static const char *date_of(const char *text)
{
	const int64_t now = 1798718400; /* 2026-12-31 12:00:00 */
	int64_t date;

	return pbs_parse_date(text, now, &date, err) ? format_time(arena, "%F %T", date) :
						       "refused";
}

static void start_times(void)
{
	static const char *const bad[] = { "",	       "930",	       "2460",	 "2500", "321200",
					   "13011200", "202702301200", "1200.5", "noon" };

	CHECK(setenv("TZ", "UTC", 1) == 0);
	tzset();
	CHECK_TEXT(date_of("1300.30"), "2026-12-31 13:00:30");
	CHECK_TEXT(date_of("1100"), "2027-01-01 11:00:00");
	CHECK_TEXT(date_of("301100"), "2027-01-30 11:00:00");
	CHECK_TEXT(date_of("02291100"), "2028-02-29 11:00:00");
	CHECK_TEXT(date_of("2001021100"), "2020-01-02 11:00:00");
	CHECK_TEXT(date_of("203001021100"), "2030-01-02 11:00:00");
	for (size_t i = 0; i < COUNT_OF(bad); i++)
		CHECK_TEXT(date_of(bad[i]), "refused");
}

static void variable_lists(void)
{
	struct text_list environment = text_split(arena, "A=1,2", ' '), variables = { 0 },
			 notices = { 0 };

	CHECK(pbs_parse_variables(arena, "A,B='x,y', C=p\\,q,D=it's,E=,F=a=b,G=\"'\",UNSET",
				  &environment, &variables, &notices, err));
	CHECK_TEXT(text_join(arena, &variables, "|"), "A=1,2|B=x,y|C=p,q|D=it's|E=|F=a=b|G='");
	CHECK_INT(notices.n, 1);
}

static void folding(void)
{
	struct attributes attributes = { .arena = arena };
	struct buf out = { .arena = arena };

	attribute_add(&attributes, "Variable_List",
		      "PBS_O_HOME=/home/ana,PBS_O_LOGNAME=ana,PBS_O_QUEUE=workq,PBS_O_WORKDIR=/x");
	attributes_as_text(&attributes, 4, true, &out);
	CHECK_TEXT(buf_text(&out),
		   "    Variable_List = "
		   "PBS_O_HOME=/home/ana,PBS_O_LOGNAME=ana,PBS_O_QUEUE=workq,\n\tPBS_O_WORKDIR=/"
		   "x\n\n");
}

const struct test tests[] = {
	{ "directives split into words", directive_words },
	{ "a script is mended only where it must be", repairs },
	{ "start times", start_times },
	{ "lists of variables", variable_lists },
	{ "long values fold as in PBS", folding },
	{ 0 },
};
