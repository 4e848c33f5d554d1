#!/usr/bin/env bats
# dask-jobqueue.

load helpers

workflow() {
	drive "$1" workflow
	# The sum; the ids that the workers have; the ids that dask read from qsub.
	assert_equal "$output" $'338350\n1 2\n1 2'
	wait_until all_have_ended
	assert_equal "$(grep -rl 'Registered to' logs | wc -l)" 2
}

failure() {
	drive "$1" failure
	assert_equal "$output" KilledWorker
	assert_ends 3
}

cancel() {
	drive "$1" cancel
	assert_deleted 1
}

@test "PBSCluster runs a workflow" { workflow pbs; }
@test "PBSCluster notices a failing job" { failure pbs; }
@test "PBSCluster cancels a job" { cancel pbs; }

@test "SGECluster runs a workflow" { workflow sge; }
@test "SGECluster notices a failing job" { failure sge; }
@test "SGECluster cancels a job" { cancel sge; }
