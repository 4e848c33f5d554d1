#!/usr/bin/env bats
# batchtools, for R.

load helpers

workflow() {
	drive "$1" workflow
	assert_equal "$output" "338350 TRUE"
	if [ "$1" = torque ]; then assert_ends 0 0 0 0; else assert_ends 0 0; fi
}

failure() {
	drive "$1" failure
	assert_equal "$output" "FALSE 1"
}

cancel() {
	drive "$1" cancel
	assert_equal "$output" TRUE
	assert_deleted 1
}

@test "batchtools for TORQUE runs a workflow" { workflow torque; }
@test "batchtools for TORQUE notices a failing job" { failure torque; }
@test "batchtools for TORQUE cancels a job" { cancel torque; }

@test "batchtools for SGE runs a workflow" { workflow sge; }
@test "batchtools for SGE notices a failing job" { failure sge; }
@test "batchtools for SGE cancels a job" { cancel sge; }
