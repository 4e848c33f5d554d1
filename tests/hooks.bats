#!/usr/bin/env bats
# shellcheck disable=SC2016 # scripts are expanded when they run
# The prologue, the epilogue and the health check.

load helpers
load scenes

# hook NAME TEXT: it runs in the test's working folder.
hook() {
	printf '#!/bin/sh\ncd "%s"\n%s\n' "$PWD" "$2" >"$TICKQ_HOME/$1.new"
	chmod +x "$TICKQ_HOME/$1.new"
	mv "$TICKQ_HOME/$1.new" "$TICKQ_HOME/$1"
}

logged() { grep -qF "$1" "$TICKQ_HOME/spool/tickq.log"; }

@test "the prologue and the epilogue frame the job, and get its name as text" {
	local_node 'cores = 1'
	hook prologue 'printf "before [%s]\n" "$*" >>order'
	hook epilogue 'printf "after [%s] %s\n" "$4" "$TICKQ_EXIT_STATUS" >>order'
	id=$(submit 'echo during >>order; exit 3' -N '$(touch x); *')
	assert_ends "$id" 3
	assert_file order "before [$id $(id -un) $(id -gn) \$(touch x); *]"$'\nduring\nafter [$(touch x); *] 3'
}

@test "a prologue that exits 1 fails the job with its last line" {
	local_node 'cores = 1'
	hook prologue 'echo chatter; echo "no licence for you" >&2; exit 1'
	assert_ends "$(submit 'touch ran')" -1
	comment_has 1 'exited with status 1: no licence for you'
	assert_absent ran
	node_state_is localhost free
}

@test "a prologue that fails otherwise, or hangs, sends the job back until it passes" {
	local_node 'cores = 1'
	hook prologue 'mkdir failed || exit 0; exit 2'
	assert_ends "$(submit 'echo one >>runs')" 0
	assert_contains "$(tracejob 1)" 'exited with status 2'
	local_node 'cores = 1' 'hook_timeout = 1'
	hook prologue 'mkdir hung || exit 0; exec sleep 300'
	assert_ends "$(submit 'echo two >>runs')" 0
	assert_contains "$(tracejob 2)" 'did not end within 1 second'
	assert_file runs $'one\ntwo'
}

@test "a job that its prologue keeps sending back is held, and others get the node" {
	local_node 'cores = 1' 'autostart = false'
	hook prologue '[ "$4" != cursed ] || exit 2'
	submit 'touch ran' -N cursed
	# Each try is brought forward, as the pauses between them grow.
	is_held() { qalter -a 202001010000 1 2>/dev/null; sched && state_is 1 H; }
	wait_until is_held
	assert_contains "$(tracejob 1)" 'sent back 10 times'
	assert_equal "$(pbsnodes -l)" ""
	assert_absent ran
	submit true
	sched --until-idle 3>&-
	assert_attribute 2 Exit_status 0
}

@test "a job deleted during its prologue never runs, and the epilogue still does" {
	local_node 'cores = 1'
	hook prologue 'echo in >prologue.runs; until [ -e prologue.go ]; do sleep 0.05; done'
	hook epilogue 'echo "[$TICKQ_EXIT_STATUS]" >epilogue'
	submit 'touch ran'
	wait_at_gate prologue
	control=$(echo "$TICKQ_HOME"/spool/localhost-*/1.1/control)
	cp "$control" control.before
	qdel 1
	has_changed() { ! cmp -s "$control" control.before; }
	wait_until has_changed
	open_gate prologue
	wait_for_end 1
	assert_absent ran
	assert_file epilogue '[]'
}

@test "an epilogue that fails is logged, and leaves the job's result alone" {
	local_node 'cores = 1'
	hook epilogue 'echo "cannot reset the GPU"; exit 5'
	assert_ends "$(submit true)" 0
	wait_until logged 'job 1 on localhost: the epilogue exited with status 5: cannot reset the GPU'
}

@test "the epilogue runs for a job whose shepherd was killed" {
	local_node 'cores = 1'
	hook epilogue 'echo "$1" >epilogue'
	id=$(submit_gated job)
	wait_at_gate job
	signal_own KILL tickq-shepherd
	assert_ends "$id" -4
	wait_until test -s epilogue
	assert_file epilogue "$id"
}

@test "a node that fails its health check keeps its jobs, takes no more, and returns by itself" {
	local_node 'cores = 2' 'health_interval = 1'
	hook health-check '[ ! -e ill ] || { echo "/scratch is not mounted"; exit 1; }'
	first=$(submit_gated first)
	wait_at_gate first
	touch ill
	wait_until node_state_is localhost down
	assert_contains "$(pbsnodes -l)" 'health check exited with status 1: /scratch is not mounted'
	second=$(submit true)
	wait_for_comment "$second" 'node localhost is not fit for jobs'
	open_gate first
	assert_ends "$first" 0
	assert_attribute "$second" job_state Q
	rm ill
	assert_ends "$second" 0
	logged 'node localhost is fit again'
}

@test "a single pass starts no job before the health check has answered" {
	local_node 'cores = 1' 'autostart = false'
	hook health-check 'exit 1'
	submit true
	sched 2>/dev/null
	assert_attribute 1 job_state Q
}

@test "qadm check names a hook that cannot run, a failing node and a broken configuration" {
	local_node 'cores = 1'
	run -0 qadm check
	assert_contains "$output" 'ok: node localhost: it answers'
	echo true >"$TICKQ_HOME/prologue"
	hook health-check 'echo too hot; exit 1'
	run -1 qadm check
	assert_contains "$output" $'prologue cannot be run\n  cure: use chmod +x'
	assert_contains "$output" 'problem: node localhost: it takes no jobs: its health check exited with status 1: too hot'
	configure 'node "localhost" {' ' cores = many' '}'
	run -1 qadm check
	assert_contains "$output" "problem: $TICKQ_HOME/tickq.conf:2: "
}
