# shellcheck shell=bash
# For tests of what a pass decides, on a quiet site whose jobs run until the test is over.

# job CORES WALLTIME [OPTION...]: the walltime may be empty.
job() { qsub -z -l "ncpus=$1${2:+,walltime=$2}" "${@:3}" -- /bin/sleep 600 3>&-; }

# assert_running IDS: after a pass, these run, and no others.
assert_running() { sched 3>&- && assert_equal "$(ids qselect -s R)" "$1"; }

assert_reason() { assert_contains "$(attribute "$1" comment)" "$2"; }

seconds() { date -d "$1" +%s; }
written() { date -d "@$1" '+%F %T'; }
estimate() { seconds "$(attribute "$1" estimated.start_time)"; }

# after_start JOB HOURS
after_start() { echo $(($(seconds "$(attribute "$1" stime)") + $2 * 3600)); }

# in_hours N: a whole minute, about so many hours from now.
in_hours() { echo $((EPOCHSECONDS / 60 * 60 + $1 * 3600)); }
