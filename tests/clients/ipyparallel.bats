#!/usr/bin/env bats
# ipyparallel. Its controller is a job, and its engines are the tasks of an array.

load helpers

workflow() {
	drive "$1" workflow
	assert_equal "$output" $'338350\n1 2'
	assert_deleted 3
}

failure() {
	drive "$1" failure
	assert_equal "$output" EngineError
	assert_deleted 2
	assert_equal "$(every_job 'select(.Exit_status == 3) | .Job_Name')" ipengine
}

# It interrupts a task with qsig, and then ends the cluster with qdel.
cancel() {
	drive "$1" cancel
	assert_equal "$output" interrupted
	assert_deleted 2
}

@test "ipyparallel's PBS launcher runs a workflow" { workflow pbs; }
@test "ipyparallel's PBS launcher notices a failing job" { failure pbs; }
@test "ipyparallel's PBS launcher cancels a job" { cancel pbs; }

@test "ipyparallel's SGE launcher runs a workflow" { workflow sge; }
@test "ipyparallel's SGE launcher notices a failing job" { failure sge; }
@test "ipyparallel's SGE launcher cancels a job" { cancel sge; }
