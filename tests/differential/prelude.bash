# shellcheck shell=bash
# Read before each scenario, under either system. Only Grid Engine's commands are used.

printf '#!/bin/sh\necho out; echo err >&2; pwd\n' >hello.sh
# shellcheck disable=SC2016 # for the job
printf '#!/bin/sh\nexit "$1"\n' >exit.sh
printf '#!/bin/sh\nexec sleep 100\n' >long.sh

# Submits from this folder, and prints the job's number.
job() { qsub -terse -cwd "$@" | cut -d . -f 1; }

await() { until "$@"; do sleep 0.05; done; }
is_gone() { ! qstat -j "$1" >/dev/null 2>&1; }
is_accounted() { qacct -j "$1" >/dev/null 2>&1; }
finish() { await is_gone "$1"; }

# has_rows JOB STATE COUNT
has_rows() { [ "$(qstat | awk -v job="$1" -v state="$2" '$1 == job && $5 == state' | wc -l)" -eq "$3" ]; }
reach() { await has_rows "$1" "$2" "${3:-1}"; }

# Submits, and waits for the end.
run() {
	local id
	id=$(job "$@") && [ -n "$id" ] && finish "$id"
}

# fields JOB REGEX: those lines of qstat -j.
fields() { qstat -j "$1" | grep -E "^($2)"; }

# held REGEX OPTION...: those lines, for a job that is submitted so and held.
held() {
	local id
	id=$(qsub -terse -h "${@:2}" | cut -d . -f 1) && [ -n "$id" ] && fields "$id" "$1"
}

# account JOB [REGEX]: those lines of qacct, when it has ended.
account() {
	finish "$1"
	await is_accounted "$1"
	qacct -j "$1" | grep -E "^(${2:-failed|exit_status})"
}

states() { qstat | awk 'NR > 2 { print $1, $3, $5, $NF }' | sort; }
