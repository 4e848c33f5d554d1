#!/usr/bin/env bats
# Files that are copied before and after a job, its sandbox, and the fate of its output files.
# shellcheck disable=SC2016 # the jobs expand these

load helpers
load scenes
load sshd

setup() {
	setup_instance
	configure 'login_shell = false  kill_delay = 1' 'node "localhost" { cores = 4 }'
	mkdir store
	STORE=localhost:$PWD/store
}

teardown() {
	teardown_nodes
	teardown_instance
}

job() { qsub -o /dev/null -e "$PWD/error" "${@:2}" <<<"$1" >/dev/null; }
files_in() { find "$1" -mindepth 1 -printf '%P\n' | sort | xargs; }

# fake_scp LINE: what jobs find as scp.
fake_scp() {
	mkdir bin
	printf '#!/bin/sh\n%s\n' "$1" >bin/scp
	chmod +x bin/scp
	PATH=$PWD/bin:$PATH
}

# The real scp, with the host "far" behind a real sshd.
start_far_host() {
	TICKQ_HOME=$BATS_TEST_TMPDIR add_node far
	on_login far "cd $PWD"
	fake_scp "exec $(command -v scp) -F $(node_folder far)/ssh_config -oHostName=127.0.0.1 \"\$@\""
}

# round_trip STORE: files, folders and wildcards go in and out.
round_trip() {
	mkdir -p store/set/deep store/out store/results
	echo 1 >'store/a b;$(x),=.txt'
	echo 2 >store/set/deep/b
	echo 3 >store/c.dat
	echo 4 >store/d.dat
	echo old >store/results/old
	job 'cat in set/deep/b dat/* >sum; mkdir results; echo $PBS_JOBDIR >results/where; touch x.log y.log' \
		-W "stagein=in@$1/a b;\$(x)\\,=.txt,set@$1/set,dat@$1/*.dat,sandbox=PRIVATE" \
		-W "stageout=sum@$1/sum.\$JOB_ID,*.log@$1/out" -W "stageout=results@$1/results"
	wait_for_end 1
	assert_equal "$(attribute 1 Exit_status) $(attribute 1 Stageout_status) $(attribute 1 sandbox)" "0 1 PRIVATE"
	assert_equal "$(xargs <store/sum.1) / $(files_in store/out) / $(files_in store/results)" "1 2 3 4 / x.log y.log / old where"
	assert_equal "$(cat store/results/where)" "$(attribute 1 jobdir)"
	assert_contains "$(attribute 1 jobdir)" "$HOME/pbs.1."
	assert_equal "$(files_in "$HOME")" ""
	[ -f store/set/deep/b ]
}

# in_place HOST: each file is its own destination.
in_place() {
	mkdir "$HOME/results"
	echo in >"$HOME/in"
	job 'cp in out; cp in results/r' -W "stagein=in@$1:$HOME/in" \
		-W "stageout=out@$1:$HOME/out,out@$1:$PWD/store/,results@$1:$HOME/results"
	wait_for_end 1
	assert_equal "$(attribute 1 Stageout_status) $(files_in "$HOME")" "1 in out results results/r"
	assert_equal "$(cat "$HOME"/{in,out,results/r} store/out | xargs)" "in in in in"
}

@test "files, folders and wildcards are staged on this host" { round_trip "$STORE"; }

@test "files, folders and wildcards are staged by scp" {
	start_far_host
	round_trip far:store
}

@test "a file that is its own destination stays" { in_place "$(hostname)"; }

@test "a file that is its own destination stays, also through scp" {
	start_far_host
	in_place far
}

@test "a staged file stays if it has changed, was there before, or has lost its source" {
	touch store/{a,b,c,d} "$HOME/b"
	job "echo more >>a; rm $PWD/store/c" -W "stagein=.@$STORE/?"
	job 'touch scratch' -W sandbox=private
	wait_for_end 1
	wait_for_end 2
	assert_contains "$(attribute 2 comment)" "files that were not staged out are in $(attribute 2 jobdir) on"
	rm -r "$(attribute 2 jobdir)"
	assert_equal "$(files_in "$HOME")" "a b c"
}

@test "a failed stage-in keeps the script from running, and says why" {
	start_far_host
	touch store/a
	job "touch $PWD/ran" -W "stagein=a@$STORE/a,b@$STORE/absent,sandbox=PRIVATE,stageout=a@$STORE/b"
	job "touch $PWD/ran" -W stagein=b@far:absent
	for id in 1 2; do
		wait_for_end $id
		assert_equal "$(attribute $id Exit_status) $(attribute $id Stageout_status)" "-1 null"
		assert_contains "$(attribute $id comment)" "stage-in failed"
		assert_contains "$(attribute $id comment)" "absent: No such file"
	done
	[ ! -e ran ]
	assert_equal "$(files_in "$HOME")" ""
}

@test "stage-out follows a failure, a deletion and the end of the walltime" {
	out=(-W "sandbox=PRIVATE,stageout=r@$STORE/\$JOB_ID")
	job 'touch r; exit 3' "${out[@]}"
	job "touch r $PWD/began; sleep 300" "${out[@]}"
	job "touch r $PWD/began.3; sleep 300" -l walltime=600 "${out[@]}"
	wait_until test -e began
	qdel 2
	wait_until test -e began.3
	qalter -l walltime=1 3
	for id in 1 2 3; do wait_for_end $id; done
	assert_equal "$(qstat -xf -F json | jq -c '[.Jobs[] | .Exit_status, .Stageout_status]')" '[3,1,271,1,-29,1]'
	assert_equal "$(files_in store)" "1 2 3"
}

@test "a failed stage-out saves what it can, removes nothing, and says where and why" {
	job 'mkdir p q; touch a b p/x q/x' -R oe -W sandbox=PRIVATE \
		-W "stageout=a@$STORE/absent/a,b@$STORE,*/x@$STORE/xs,p@localhost:\$HOME/../work/error/p"
	wait_for_end 1
	assert_equal "$(attribute 1 Exit_status) $(attribute 1 Stageout_status)" "0 0"
	sandbox=$(attribute 1 jobdir)
	assert_equal "$(files_in "$sandbox") / $(files_in store)" "a b p p/x q q/x / b"
	for said in "$(attribute 1 comment)" "$(cat error)"; do
		assert_contains "$said" "the files stay on $(hostname), where relative paths start in ~/${sandbox##*/}"
		assert_contains "$said" "cannot write $PWD/store/absent/a: No such file"
		assert_contains "$said" "would have the same name"
	done
}

@test "qdel interrupts a stage-in, and a stage-out, even that of a deleted job" {
	fake_scp "echo \$\$ >$PWD/copying; exec sleep 300"
	job "touch $PWD/ran" -W stagein=a@far:a
	wait_until test -s copying
	qdel 1
	wait_for_end 1
	is_gone "$(cat copying)"
	[ ! -e ran ]
	assert_equal "$(files_in "$HOME")" ""
	rm copying
	job 'touch r; sleep 300' -W stageout=r@far:r
	wait_until test -e "$HOME/r"
	qdel 2
	wait_until test -s copying
	qdel 2
	wait_for_end 2
	assert_contains "$(attribute 2 comment)" "qdel interrupted it"
	assert_equal "$(attribute 2 Stageout_status) $(files_in "$HOME")" "0 r"
}

@test "staging is bounded in time" {
	echo 'staging_timeout = 1' >>"$TICKQ_HOME/tickq.conf"
	fake_scp 'exec sleep 300'
	job true -W stagein=a@far:a
	job 'touch r' -W stageout=r@far:r
	for id in 1 2; do
		wait_for_end $id
		assert_contains "$(attribute $id comment)" "more than 1 seconds, the staging_timeout"
	done
}

@test "each task stages its own files, and a renewed job finds its own again" {
	echo 1 >store/in.1
	echo 2 >store/in.2
	job 'mv in out' -J 1-2 -W "sandbox=PRIVATE,stagein=in@$STORE/in.^array_index^,stageout=out@$STORE/out.\$PBS_ARRAY_INDEX"
	job 'echo run >>in; [ -n "$TICKQ_RERUN" ] || sleep 300' --renew 1 -l walltime=6 \
		-W "sandbox=PRIVATE,stagein=in@$STORE/in.1,stageout=in@$STORE/renewed"
	wait_for_end '1[]'
	wait_for_end 2
	assert_equal "$(cat store/{out.1,out.2,renewed} | xargs) / $(files_in "$HOME")" "1 2 1 run run / "
}

@test "-R removes the output of a job that succeeds, and -k chooses where it is" {
	qsub -R oe -N a -- true
	qsub -R oe -N b -- false
	qsub -R e -k o -N c -- true
	qsub -k doe -o d.out -R e -N d -- true
	qsub -k eo -j eo -R o -N e -- true
	qsub -J 1-2 -R oe -j oe -o shared -- true
	for id in 1 2 3 4 5 '6[]'; do wait_for_end "$id"; done
	assert_equal "$(files_in .) / $(files_in "$HOME")" "b.e2 b.o2 d.out shared store / c.o3 e.e5"
	assert_equal "$(attribute 3 Remove_Files) $(attribute 3 Keep_Files)" "e o"
}

@test "the attributes are checked, and can be altered until the job starts" {
	for bad in stagein=a stagein=a@host stageout=@host:b 'stagein=a@-oProxyCommand=x:b' 'stagein=a@h:b,c' \
		'stageout=$TMPDIR/a@h:b' sandbox=shared run_count=-1; do
		assert_refused 2 "illegal -W value" qsub -W "$bad" -- true
	done
	assert_refused 2 "illegal -R value" qsub -R x -- true
	job 'sleep 300' -h -W 'stagein="a@h:b, c@h:d",run_count=5'
	assert_equal "$(attribute 1 stagein) $(attribute 1 run_count)" "a@h:b, c@h:d 5"
	qalter -W stagein= -h n 1
	wait_for_state 1 R
	assert_equal "$(attribute 1 stagein) $(attribute 1 run_count)" "null 6"
	assert_refused 167 "settled when it started" qalter -W stageout=a@h:b 1
}
