/* The tables' keys and headings. Keys are promised to scripts: add, and never rename. */
#include "libcore/report/figures.h"

static const struct column summary[] = {
	{ "from", "From", UNIT_DATE },
	{ "to", "To", UNIT_DATE },
	{ "cores", "Cores", UNIT_COUNT },
	{ "jobs", "Jobs finished", UNIT_COUNT },
	{ "dropped", "Jobs not replayed", UNIT_COUNT },
	{ "core_hours", "Core-hours used", UNIT_HOURS },
	{ "down_core_hours", "Core-hours down", UNIT_HOURS },
	{ "reserved_core_hours", "Core-hours reserved", UNIT_HOURS },
	{ "utilisation", "Utilisation by job records", UNIT_FRACTION },
	{ "corrected_utilisation", "Corrected for downtime", UNIT_FRACTION },
	{ "snapshot_utilisation", "Utilisation by snapshots", UNIT_FRACTION },
	{ "target", "Target", UNIT_FRACTION },
	{ "time_on_target", "Time in steps on target", UNIT_FRACTION },
	{ "snapshots", "Snapshots", UNIT_COUNT },
	{ "missed_snapshots", "Snapshots missed", UNIT_COUNT },
	{ "mean_wait", "Mean wait", UNIT_SECONDS },
	{ "p50_wait", "Median wait", UNIT_SECONDS },
	{ "p90_wait", "90th percentile wait", UNIT_SECONDS },
	{ "max_wait", "Longest wait", UNIT_SECONDS },
	{ "mean_effective_wait", "Mean effective wait", UNIT_SECONDS },
	{ "mean_bounded_slowdown", "Mean bounded slowdown", UNIT_RATIO },
	{ "walltime_used", "Requested walltime used", UNIT_FRACTION },
	{ "points", "Points", UNIT_POINTS },
};

static const struct column utilisation[] = {
	{ "from", "From", UNIT_DATE },
	{ "core_hours", "Core-hours", UNIT_HOURS },
	{ "utilisation", "Records", UNIT_FRACTION },
	{ "corrected_utilisation", "Corrected", UNIT_FRACTION },
	{ "snapshot_utilisation", "Snapshots", UNIT_FRACTION },
	{ "down", "Down", UNIT_FRACTION },
	{ "reserved", "Reserved", UNIT_FRACTION },
};

static const struct column absences[] = {
	{ "from", "From", UNIT_DATE },	  { "to", "To", UNIT_DATE },
	{ "kind", "Kind", UNIT_TEXT },	  { "name", "Name", UNIT_TEXT },
	{ "cores", "Cores", UNIT_COUNT },
};

static const struct column size[] = {
	{ "band", "Cores", UNIT_TEXT },
	{ "jobs", "Jobs", UNIT_COUNT },
	{ "core_hours", "Core-hours", UNIT_HOURS },
};

static const struct column walltime[] = {
	{ "band", "Up to", UNIT_TEXT },
	{ "requested", "Requested", UNIT_COUNT },
	{ "used", "Used", UNIT_COUNT },
};

static const struct column accuracy[] = {
	{ "band", "Up to", UNIT_TEXT },
	{ "jobs", "Jobs", UNIT_COUNT },
	{ "core_hours", "Core-hours", UNIT_HOURS },
};

static const struct column waits[] = {
	{ "band", "Up to", UNIT_TEXT },
	{ "wait", "Wait", UNIT_COUNT },
	{ "effective_wait", "Effective wait", UNIT_COUNT },
};

static const struct column holders[] = {
	[HOLDER_NAME] = { "name", "Name", UNIT_TEXT },
	[HOLDER_SHARE] = { "share", "Share", UNIT_FRACTION },
	[HOLDER_USAGE] = { "usage", "Usage", UNIT_FRACTION },
	[HOLDER_HOURS] = { "core_hours", "Core-hours", UNIT_HOURS },
	[HOLDER_JOBS] = { "jobs", "Jobs", UNIT_COUNT },
	[HOLDER_WAIT] = { "mean_wait", "Mean wait", UNIT_SECONDS },
	[HOLDER_POINTS] = { "points", "Points", UNIT_POINTS },
};

static const struct column jobs[] = {
	{ "job", "Job", UNIT_TEXT },	     { "name", "Name", UNIT_TEXT },
	{ "user", "User", UNIT_TEXT },	     { "group", "Group", UNIT_TEXT },
	{ "state", "State", UNIT_TEXT },     { "start", "Start", UNIT_DATE },
	{ "used", "Used", UNIT_SECONDS },    { "walltime", "Walltime", UNIT_SECONDS },
	{ "wait", "Wait", UNIT_SECONDS },    { "cores", "Cores", UNIT_COUNT },
	{ "points", "Points", UNIT_POINTS }, { "nodes", "Nodes", UNIT_TEXT },
};

#define COLUMNS(columns) columns, COUNT_OF(columns)

const struct table_form table_forms[TOPIC_COUNT] = {
	[TOPIC_SUMMARY] = { "summary", "Summary", COLUMNS(summary) },
	[TOPIC_UTILISATION] = { "utilisation", "Utilisation over time", COLUMNS(utilisation) },
	[TOPIC_ABSENCES] = { "closures", "Downtime and reservations", COLUMNS(absences) },
	[TOPIC_SIZE] = { "size", "Job size", COLUMNS(size) },
	[TOPIC_WALLTIME] = { "walltime", "Walltime, requested and used", COLUMNS(walltime) },
	[TOPIC_ACCURACY] = { "accuracy", "Part of the requested walltime used", COLUMNS(accuracy) },
	[TOPIC_WAIT] = { "wait", "Time in the queue", COLUMNS(waits) },
	[TOPIC_GROUPS] = { "groups", "Share and usage by group", COLUMNS(holders) },
	[TOPIC_USERS] = { "users", "Share and usage by user", COLUMNS(holders) },
	[TOPIC_JOBS] = { "jobs", "Jobs", COLUMNS(jobs) },
};
