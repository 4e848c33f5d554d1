#!/usr/bin/env bats
# Toil, whose torque batch system has one mode for PBS Pro and one for TORQUE.

load helpers

export TOIL_HISTORY=False TOIL_GRIDENGINE_PE=smp

workflow() {
	drive "$1" workflow
	assert_equal "$output" 338350
	assert_ends 0 0 0 0
	assert_equal "$(every_job .Resource_List.ncpus | sort | xargs)" "1 1 1 2"
}

failure() {
	drive "$1" failure
	assert_equal "$output" FailedJobsException
	grep -q 'failed with exit value 3' log
	assert_ends 3
}

cancel() {
	drive "$1" cancel
	assert_equal "$output" KeyboardInterrupt
	assert_deleted 1
}

@test "Toil's torque, as PBS Pro, runs a workflow" { workflow torque; }
@test "Toil's torque, as PBS Pro, notices a failing job" { failure torque; }
@test "Toil's torque, as PBS Pro, cancels a job" { cancel torque; }

@test "Toil's torque, as TORQUE, runs a workflow" { TICKQ_DIALECT=torque workflow torque; }
@test "Toil's torque, as TORQUE, notices a failing job" { TICKQ_DIALECT=torque failure torque; }
@test "Toil's torque, as TORQUE, cancels a job" { TICKQ_DIALECT=torque cancel torque; }

@test "Toil's grid_engine runs a workflow" { TICKQ_DIALECT=ge workflow grid_engine; }
@test "Toil's grid_engine notices a failing job" { TICKQ_DIALECT=ge failure grid_engine; }
@test "Toil's grid_engine cancels a job" { TICKQ_DIALECT=ge cancel grid_engine; }
