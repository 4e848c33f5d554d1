#!/usr/bin/env bats
# Parsl.

load helpers

workflow() {
	drive "$1" workflow
	assert_equal "$output" 338350
	wait_until all_have_ended
	assert_equal "$(every_job .queue)" workq
}

failure() {
	drive "$1" failure
	assert_equal "$output" BadStateException
	assert_ends 3
}

cancel() {
	drive "$1" cancel
	assert_equal "$output" True
	assert_deleted 1
}

@test "PBSProProvider runs a workflow" { workflow pbspro; }
@test "PBSProProvider notices a failing job" { failure pbspro; }
@test "PBSProProvider cancels a job" { cancel pbspro; }

@test "TorqueProvider runs a workflow" { workflow torque; }
@test "TorqueProvider notices a failing job" { failure torque; }
@test "TorqueProvider cancels a job" { cancel torque; }

@test "GridEngineProvider runs a workflow" { TICKQ_DIALECT=ge workflow sge; }
@test "GridEngineProvider notices a failing job" { TICKQ_DIALECT=ge failure sge; }
@test "GridEngineProvider cancels a job" { TICKQ_DIALECT=ge cancel sge; }
