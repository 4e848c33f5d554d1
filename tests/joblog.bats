#!/usr/bin/env bats
# joblog: which finished jobs it lists, how, and that their points are the ledger's.

load helpers
load table
load planning
load scenes

rows() { joblog "$@" | sed -n '4,$s/^| *\(.*\) |$/\1/p' | tr -s ' ' | sed 's/ *$//'; }
listed() { rows -o jobid "$@" | paste -sd ' '; }
lists() { assert_equal "$(eval "listed $1")" "${2-}"; }

@test "the box that scripts parse, and each item" {
	quiet_site
	qsub -N 'a|b' -l ncpus=2,ngpus=1 -- sh -c 'exit 3'
	run_all_jobs
	assert_equal "$(joblog -d 1 -o jobid,exit_status)" '+--------+------+
| Job ID | exit |
+--------+------+
|      1 |    3 |
+--------+------+'
	assert_equal "$(rows -o 'name, user,group' -o queue,type,node,ncpu,ngpu,reason,command,point,refund,total)" \
		"a\\x7cb | $(id -un) | $(id -gn) | workq | - | localhost | 2 | 1 | exited with status 3 | sh -c exit 3 | 0.000 | 0.000 | 0.000"
	date='20[-0-9]{8} [:0-9]{8}'
	rows -o submit,start,finish,elaps,cputime,used_memory,peff |
		grep -Ex "($date \| ){3}([:0-9]{8} \| ){2}[.0-9]+[kmg]?b \| ([.0-9]+|-)"
	assert_equal "$(joblog | sed -n 2p | tr -s ' ')" '| Job ID | name | ncpu | finish | elaps | exit |'
	assert_equal "$(joblog --json | jq -c '.jobs[] | [.id, .name, .nodes, .exit_status, .points]')" \
		"[\"1.$(server_name)\",\"a|b\",[\"localhost\"],3,0]"
}

# ended_at DATE: a job that is deleted then, unstarted.
ended_at() { (pretend "PRETEND_AHEAD=$(($(seconds "$1") - EPOCHSECONDS))" && qdel "$(qsub -h -- true)"); }

@test "choosing by period, owner and id" {
	quiet_site
	ended_at '2020-02-29 00:01'
	ended_at '2020-02-29 23:30'
	ended_at '2020-03-01 00:01'
	ended_at '40 days ago'
	ended_at '30 hours ago'
	ended_at now
	each lists <<-END
		-g | 5 6
		-d 1 | 6
		-d 41 -a | 4 5 6
		-f 20200229 -t 20200229 | 1 2
		-t 2020/2/29 | 1 2
		-f 202002291200 -t '2020-03-01 12:00' | 2 3
		-d 1 -t 2020-03-01 | 3
		-f 20200301 | 3 4 5 6
		-u zz-other,$(id -un) | 5 6
		-u zz-other
		-P other
		6 1 6.$(server_name) | 1 6
		-d 1 1 6 | 6
	END
	assert_equal "$(rows 1 -o start,elaps,peff,node)" '- | - | - | -'
}

@test "what is wrong is named" {
	quiet_site
	job 1 60 -h
	each refuses <<-END
		joblog -o jobid,colour | 2 | no item "colour" | exit_status
		joblog -o '' | 2 | no item ""
		joblog -d 0 | 2 | -d
		joblog -f 20310230 | 2 | like 20310107
		joblog -f 20310107 -t 20310106 | 2 | swap them
		joblog -d 1 -f 20310107 | 2 | give one
		joblog 1 | 168 | has not finished
		joblog 2 | 153 | Unknown Job Id
	END
}

@test "an array is its tasks, also while it runs, or one row if none started" {
	quiet_site
	submit "[ \$PBS_ARRAY_INDEX = 1 ] || { $(gate rest); }" -J 1-2
	wait_until after_pass state_is '1[1]' FX
	lists '' '1[1]'
	lists 1 '1[1]'
	open_gate rest
	run_all_jobs
	job 1 60 -h -J 1-9
	qdel '2[]'
	lists '' '1[1] 1[2] 2[]'
	lists "'1[2]' '1[]' 2" '1[1] 1[2] 2[]'
}

@test "a task is in the period in which it ended, though its array ended long after" {
	quiet_site
	(pretend PRETEND_AHEAD=-864000 && job 1 60 -h -J 1-2 && qdel '1[1]')
	ended_at '5 days ago'
	qdel '1[2]'
	lists "-t $(date -d '8 days ago' +%F)" '1[1]'
}

@test "points agree with showlim and the ledger, through a rerun, an array and refunds" {
	quiet_site 'points_per_core = 3600123' 'default_project = "p"' 'project "p" { points = 1000000000 }'
	submit_gated again -r y
	submit 'sleep 0.1' -J 1-3
	sched
	wait_at_gate again
	qrerun 1
	wait_until after_pass has_lines again.runs 2
	open_gate again
	run_all_jobs
	qadm points refund '2[2]' --why test
	qadm points refund 1 0.5 --why test
	total=$(joblog --json | jq .points)
	assert_equal "$(showlim --json | jq '.projects[0].ended')" "$total"
	assert_equal "$(rows -o total | tail -1 | jq '. + 0')" "$total"
	assert_equal "$(rows '2[2]' -o point)" 0.000
	assert_equal "$(joblog --json 1 | jq '.jobs[] | (.points + .refunded) * 1000 | round')" \
		"$(qadm points ledger --json | jq '[.. | objects | select(.kind == "job" and (.job | test("^1([.]|$)"))).points * -1000 | round] | add')"
}

@test "on a terminal the box fits, and an id is whole" {
	quiet_site
	qdel "$(qsub -h -N "$(printf 'n%.0s' {1..100})" -- true)"
	on_terminal() { env COLUMNS=30 TERM=xterm "$@" script -qec 'joblog -o jobid,name,exit' /dev/null </dev/null | tr -d '\r'; }
	assert_equal "$(on_terminal NO_COLOR=1 | sed -n 4p)" '|      1 | nnnnnnnnn* |  271 |'
	assert_contains "$(on_terminal NO_COLOR=)" $'\033[31m271'
}
