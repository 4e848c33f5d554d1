#!/usr/bin/env bats
# AiiDA's scheduler plugins.

load helpers

workflow() {
	local size="1 900 1"
	[ "$1" != sge ] || size=2
	drive "$1" workflow
	assert_equal "$output" "queued held aiida-42 True True"$'\n'"workq True"$'\n'"$size"
	assert_equal "$(cat aiida.out)" 338350
	[ -e _scheduler-stdout.txt ]
	assert_ends 0
	assert_equal "$(every_job .Resource_List.ncpus)" 2
}

# What it keeps about a job's end comes from tracejob or qacct.
failure() {
	drive "$1" failure
	grep -Ei 'exit.status[ =]+3\b' <<<"$output"
	assert_ends 3
}

cancel() {
	drive "$1" cancel
	assert_equal "$output" True
	assert_deleted 1
}

@test "AiiDA's pbspro runs a workflow" { workflow pbspro; }
@test "AiiDA's pbspro notices a failing job" { failure pbspro; }
@test "AiiDA's pbspro cancels a job" { cancel pbspro; }

@test "AiiDA's torque runs a workflow" { workflow torque; }
@test "AiiDA's torque notices a failing job" { failure torque; }
@test "AiiDA's torque cancels a job" { cancel torque; }

@test "AiiDA's sge runs a workflow" { workflow sge; }
@test "AiiDA's sge notices a failing job" { failure sge; }
@test "AiiDA's sge cancels a job" { cancel sge; }
