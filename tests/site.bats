#!/usr/bin/env bats
# shellcheck disable=SC2016 # scripts are written in single quotes
# What a site can define: node properties, counted resources, and the nodes and sizes of a queue.

load helpers
load table

# Only dry runs and refusals: no sched runs, so these nodes are never contacted.
cluster() {
	configure 'autostart = false' \
		'node "a[1-2]" { cores = 4  memory = "8gb"  gpus = 0  properties = {"ib", "model=zen4"} }' \
		'node "b1" { cores = 16  memory = "64gb"  gpus = 2  properties = {"model=sky", "gmem"} }' \
		'resource "matlab" { count = 3 }' 'queue "all" { }' 'queue "small" { nodes = {"a2"} }' \
		'queue "capped" { max_cores = 2  max_gpus = 1  max_memory = "1gb" }'
}

lands() { assert_equal "$(eval "qsub --dry-run --json $1 -- true" | jq -r '.start + (.notices | join(";"))')" "now, on $2"; }

@test "properties and a queue's nodes decide where a job goes" {
	cluster
	each lands <<-'END'
		-l ncpus=1 | a1
		-l select=1:model=SKY | b1
		-l model=sky | b1
		-l gmem=true | b1
		-l nodes=2:ib | a1, a2
		-l select=1:model=sky+1:ib=True | b1, a1
		-q small | a2
		-l matlab=3 | a1
	END
}

@test "what no node, licence or queue can give is refused, with both numbers" {
	cluster
	each refuses <<-'END'
		qsub -l select=1:ncpus=8:ib=true -- true | 188 | 8 cores | largest node with ib has 4
		qsub -l model=z80 -- true | 188 | with model=z80, and there is none
		qsub -l nodes=1:ib:gmem -- true | 190 | with ib and gmem
		qsub -q small -l ncpus=5 -- true | 188 | 5 cores | in queue small has 4
		qsub -q small -l host=b1 -- true | 188 | b1 | in queue small
		qsub -l matlab=4 -- true | 188 | 4 of matlab | has 3
		qsub -l select=2:matlab=2 -- true | 188 | 4 of matlab
		qsub -l matlab=some -- true | 166 | not a whole number
		qsub -q capped -l select=3:mem=1mb -- true | 188 | 3 cores | capped allows 2
		qsub -q capped -l ngpus=2,mem=1mb -- true | 188 | 2 GPUs | capped allows 1
		qsub -q capped -l mem=2gb -- true | 188 | 2gb | capped allows 1gb
		qsub -q capped -- true | 188 | no limit on its memory
	END
	assert_equal "$(qselect -x)" ""
}

@test "qstat and pbsnodes show them, and qalter and qmove respect them" {
	cluster
	qsub -l select=1:ncpus=8,matlab=2 -- true
	qalter -l model=sky 1
	assert_equal "$(attribute 1 Resource_List.select) $(attribute 1 Resource_List.matlab)" "1:ncpus=8:model=sky 2"
	qalter -l matlab=1 1
	assert_equal "$(attribute 1 Resource_List.matlab)" 1
	assert_refused 188 "in queue small" qmove small 1
	assert_equal "$(pbsnodes -F json a1 | jq -r '.nodes.a1.resources_available | .ib + .model')" Truezen4
	assert_equal "$(qstat -Q -f -F json | jq -c '.Queue | [.small.nodes, .capped.resources_max.ncpus]')" '["a2",2]'
}

@test "licences are never over-used, block no other job, and are kept for the first in line" {
	quiet_site 'resource "matlab" { count = 3 }'
	echo 'cd "$PBS_O_WORKDIR"; until [ -e go ]; do sleep 0.05; done' >job.sh
	qsub -l matlab=2 job.sh
	qsub -l matlab=3 job.sh
	qsub -l matlab=1 job.sh
	qsub job.sh
	sched
	assert_equal "$(ids qselect -s R)" "1 4"
	assert_contains "$(attribute 2 comment)" "needs 3 of matlab, and 1 is free"
	assert_contains "$(attribute 3 comment)" "kept for job 2"
	touch go
	run_all_jobs
	assert_equal "$(qstat -x -f -F json | jq -c '[.Jobs[].Exit_status]')" "[0,0,0,0]"
}

bad_config() { configure '# the site' "$1" && refuses pbsnodes 1 tickq.conf:2 "$2"; }

@test "a mistake in them is named with its line" {
	each bad_config <<-'END'
		queue "q" { nodes = {"n9"} } | n9, which has no node section
		resource "matlab" { } | how many
		resource "mem" { count = 1 } | already has a meaning
		node "localhost" { properties = {"big mem"} } | cannot be asked for
	END
}

@test "whole nodes count against a queue's max_cores" {
	quiet_site 'queue "small" { max_cores = 4 }'
	assert_refused 188 'it would hold 8 cores, having its nodes to itself, and queue small allows 4' \
		qsub -l select=1,place=excl -- true
}
