#!/usr/bin/env bats
# shellcheck disable=SC2016 # rows are expanded when they run
# jsub, jdel, jhold and jrls: what they add to the commands that they share a core with.

load helpers
load table
load scenes

setup() {
	setup_instance
	quiet_site
	printf '#PBS -N first\n#PBS -l ncpus=2\necho "a$X" >>"$PBS_O_WORKDIR/ran"\n' >a.sh
	printf 'echo b >>"$PBS_O_WORKDIR/ran"\nexit 3\n' >b.sh
	printf 'echo c >>"$PBS_O_WORKDIR/ran"\n' >c.sh
}

jobs_as() { jobinfo --json 2>/dev/null | jq -r "[.jobs[] | \"$1\"] | join(\" \")"; }

@test "each script is a job with its own directives, under the options of the command line" {
	assert_equal "$(jsub -l walltime=60 a.sh c.sh | paste -sd ' ')" "1.$(server_name) 2.$(server_name)"
	assert_equal "$(echo true | ids jsub -N --step)" 3
	assert_equal "$(ids jsub -h -- echo a.sh c.sh)" 4
	assert_equal "$(jobs_as '\(.name)/\(.ncpus)/\(.walltime_s)/\(.reason)')" \
		"first/2/60/next c.sh/1/60/next --step/1/null/next STDIN/1/null/held"
}

@test "--step stops at the first failure, and --stepany goes on" {
	jsub --step -v X=1 a.sh b.sh c.sh
	assert_equal "$(jobs_as '\(.reason)')" "next depend depend"
	run_all_jobs
	assert_equal "$(paste -sd ' ' ran)" "a1 b"
	assert_contains "$(attribute 3 comment)" "never ran"
	rm ran
	jsub --stepany b.sh a.sh c.sh
	run_all_jobs
	assert_equal "$(paste -sd ' ' ran)" "b a c"
}

@test "a chain keeps the dependencies that were asked for, and may follow an array" {
	jsub -h c.sh
	printf '#PBS -J 1-2\ntrue\n' >array.sh
	jsub --step -W depend=afterany:1 array.sh c.sh
	assert_contains "$(attribute 3 depend)" "afterany:1."
	assert_contains "$(attribute 3 depend)" "afterok:2[]."
}

@test "a mistake in any script submits none, and the error names that script" {
	printf '#PBS -l ncpus=9\ntrue\n' >large.sh
	printf '#PBS -l walltime=soon\ntrue\n' >bad.sh
	printf '#PBS --step\ntrue\n' >step.sh
	each refuses <<-'END'
		jsub --step a.sh large.sh | 188 | large.sh:
		jsub a.sh bad.sh | 166 | bad.sh:1
		jsub a.sh step.sh | 1 | step.sh:1
		jsub --json a.sh absent.sh | 1 | absent.sh
		jsub --step --stepany a.sh c.sh | 2 | only one of
		jsub a.sh - | 2 | must be files
		jsub a.sh -- c.sh | 2 | must be files
	END
	assert_equal "$(qselect -x)" ""
}

@test "scripts that pass a limit only together are submitted as far as they fit" {
	quiet_site 'limit "user" { submitted_jobs = 2 }'
	run --separate-stderr -228 jsub --json a.sh b.sh c.sh
	assert_equal "$(jq -r '[.jobs[].name] | join(" ")' <<<"$output")" "first b.sh"
	# shellcheck disable=SC2154 # run sets it
	assert_contains "$stderr" "c.sh: "
	assert_contains "$stderr" "the last as 2."
}

@test "--json gives ids and costs, and a dry run of a chain submits nothing" {
	quiet_site 'points_per_core = 10'
	assert_equal "$(jsub --dry-run --json --step a.sh c.sh | jq -c '[.jobs[].starts_now]')" "[true,false]"
	assert_contains "$(jsub --dry-run --step a.sh c.sh)" "waits for job 1.$(server_name) to succeed"
	assert_equal "$(jsub --json -l walltime=1:00:00 a.sh c.sh | jq -r '.jobs[] | "\(.id) \(.points)"')" \
		"1.$(server_name) 20"$'\n'"2.$(server_name) 10"
}

@test "with block=true it awaits every job, and exits as the first that failed" {
	local_node 'cores = 2' 'login_shell = false'
	run -3 jsub --stepany -W block=true b.sh c.sh 3>&-
	assert_equal "$(paste -sd ' ' ran)" "b c"
}

@test "on a terminal an interactive job runs, but not in a chain" {
	local_node 'cores = 2' 'login_shell = false'
	assert_contains "$(script -qec 'jsub -I -- echo inside' /dev/null </dev/null 3>&-)" "jsub: job 1.$(server_name) completed"
	run -2 script -qec 'jsub -I a.sh c.sh' /dev/null </dev/null
	assert_contains "$output" "alone"
}

@test "jhold, jrls and jdel are silent, or say as JSON what they did and could not do" {
	jsub a.sh c.sh
	jsub -J 1-3 c.sh
	prints 'jhold 1 2'
	assert_equal "$(jrls --json 2 | jq -c .)" "{\"jobs\":[\"2.$(server_name)\"],\"failures\":[]}"
	assert_equal "$(jobs_as '\(.status)')" "Hold Queue Queue"
	prints 'jdel 1'
	run --separate-stderr -153 jdel --json 1 2 '3[2-3]' $'"\e'
	assert_equal "$(jq -c '[[.jobs[] | sub("\\..*"; "")], [.failures[].status], .failures[1].id]' <<<"$output")" \
		'[["2","3[2]","3[3]"],[35,153],"\"\u001b"]'
	assert_equal "$(jobs_as '\(.tasks)')" 1
	refuses jdel 2 "name at least one job"
}
