#!/usr/bin/env bats
# Grid Engine's qsub: how a request is understood. Nothing here runs a job.

load helpers

setup() {
	setup_instance
	configure 'node localhost { cores = 8  memory = 64gb  gpus = 4 }'
	printf '#!/bin/sh\necho out\n' >a.sh
}

@test "the replies are Grid Engine's" {
	assert_equal "$(qsub -cwd -h a.sh 2>&1)" 'Your job 1 ("a.sh") has been submitted'
	assert_equal "$(qsub -terse -h a.sh 2>&1)" 2
	assert_equal "$(qsub -cwd -h -N x -t 1-3 a.sh)" 'Your job-array 3.1-3:1 ("x") has been submitted'
	assert_equal "$(qsub -terse -h -t 1-10:4 a.sh)" 4.1-10:4
	assert_equal "$(qsub -terse -h -t 5 a.sh)" 5.5-5:1
	assert_equal "$(qsub -h -b y /bin/echo a b)" 'Your job 6 ("echo") has been submitted'
	assert_equal "$(printf '#$ -h\ntrue\n' | qsub)" 'Your job 7 ("STDIN") has been submitted'
}
