#!/usr/bin/env bats
# shellcheck disable=SC2016 # scripts are written in single quotes
# One job, one node or one request must not bring down the rest.

load helpers
load table

@test "a script that writes in its own folder harms neither its result nor the node, and loses no file" {
	quiet_site "scratch_dir = \"$PWD\""
	echo 'cd "$(dirname "$0")"; mkdir result status; echo x >failure; echo x >started; exit 0' | qsub
	echo true | qsub
	run_all_jobs
	assert_equal "$(attribute 1 Exit_status) $(attribute 2 Exit_status)" "0 0"
	assert_equal "$(pbsnodes -l)" ""
	assert_equal "$(cat "$(grep -o '/[^ ]*-kept' STDIN.e1)/failure")" x
	assert_equal "$(cat STDIN.e2)" ""
}

@test "a job whose records on the node are damaged is lost, and the node goes on" {
	quiet_site
	echo 'echo ran >>"$PBS_O_WORKDIR/runs"; until [ -e "$PBS_O_WORKDIR/go" ]; do sleep 0.05; done' | qsub
	wait_until after_pass test -e runs
	touch go
	wait_until none_running tickq-shepherd
	for file in "$TICKQ_HOME"/spool/localhost-*/1.1/{result,started,status}; do
		echo 42 >"$file"
	done
	echo true | qsub
	run_all_jobs
	assert_equal "$(attribute 1 Exit_status) $(attribute 2 Exit_status) $(cat runs)" "-4 0 ran"
	assert_contains "$(attribute 1 comment)" damaged
}

@test "more dead nodes than there are descriptors do not stop the one that works" {
	mkdir bin
	printf '#!/bin/sh\nexit 255\n' >bin/ssh
	chmod +x bin/ssh
	quiet_site 'node "cn[01-40]" { address = "127.0.0.1"  cores = 1 }'
	echo true | qsub -l select=1:host=localhost
	(ulimit -Sn 48 && PATH=$PWD/bin:$PATH sched --until-idle)
	assert_equal "$(attribute 1 Exit_status)" 0
	assert_equal "$(pbsnodes -l | grep -c ' down ')" 40
}

# forty_nodes: all on this host. The ssh notes when it is called, and hangs while the file "hang" is there.
forty_nodes() {
	mkdir bin
	printf '#!/bin/sh\ncd "%s"; date +%%s >>dialled; while [ -e hang ]; do sleep 0.5; done; exec "%s"\n' \
		"$PWD" "$TICKQ_BUILD/libexec/tickq/tickq-agent" >bin/ssh
	chmod +x bin/ssh
	PATH=$PWD/bin:$PATH
	configure 'autostart = false' "node \"cn[01-40]\" { address = \"127.0.0.1\"  cores = 1  state_dir = \"$PWD/state\" }"
}

@test "nodes beyond the hard limit on descriptors are down, with the cure, and the others work" {
	forty_nodes
	qsub -J 1-4 -- true
	(ulimit -n 48 && sched --until-idle)
	assert_equal "$(attribute '1[]' Exit_status)" 0
	assert_contains "$(pbsnodes -l)" "raise the hard limit of ulimit -n"
}

@test "a new sched does not dial all busy nodes at once, and those that hang do not keep it from the rest" {
	forty_nodes
	echo 'cd "$PBS_O_WORKDIR"; touch runs; until [ -e go ]; do sleep 0.05; done' | qsub -l select=40
	sched --until-idle 3>&- &
	wait_until test -e runs
	signal_own KILL sched
	wait_until none_running sched
	: >dialled
	touch hang
	began=$EPOCHSECONDS
	sched --until-idle 3>&- &
	wait_until awk 'END { exit NR < 40 }' dialled
	# A slow machine only makes this later.
	[ "$(sort -n dialled | sed -n 33p)" -ge $((began + 2)) ]
	rm hang
	touch go
	wait_for_end 1
	assert_equal "$(attribute 1 Exit_status)" 0
}

@test "a job is followed to its end when its node gets another state folder" {
	configure 'autostart = false' 'node "localhost" { cores = 1 }'
	echo 'cd "$PBS_O_WORKDIR"; touch runs; until [ -e go ]; do sleep 0.05; done' | qsub
	echo true | qsub
	wait_until after_pass test -e runs
	configure 'autostart = false' "node \"localhost\" { cores = 1  state_dir = \"$PWD/state\" }"
	sched
	assert_equal "$(attribute 1 job_state)$(attribute 2 job_state)" RQ
	touch go
	run_all_jobs
	assert_equal "$(attribute 1 Exit_status) $(attribute 2 Exit_status)" "0 0"
}

@test "a dependant learns how its parent ended before qdel -x drops the record" {
	quiet_site
	qsub -h -- true
	qsub -W depend=afternotok:1 -- true
	qdel -x 1
	run_all_jobs
	assert_equal "$(attribute 2 Exit_status)" 0
}

@test "a dry run does not guess at a node that has never answered" {
	configure 'node "cn1" { address = "127.0.0.1" }'
	assert_contains "$(qsub --dry-run -J 1-10000000 -- true)" "node cn1 has not answered"
}

@test "in a job on another host the commands name the spool's host, and make no second spool" {
	assert_refused 1 "ssh far-away" env TICKQ_HEAD=far-away qsub -- true
	[ ! -e "$TICKQ_HOME/spool" ]
}
