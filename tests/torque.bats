#!/usr/bin/env bats
# Listing and controlling jobs and nodes in TORQUE's dialect.

load helpers

setup() {
	setup_instance
	configure 'login_shell = false' 'kill_delay = 1' \
		'node "localhost" { cores = 4  memory = "8gb"  properties = {"fast", "big"} }'
}

torque() { TICKQ_DIALECT=torque "$@"; }

# xml PATH: the text of those elements of the document on standard input, one a line.
xml() {
	python3 -c 'import sys, xml.etree.ElementTree as tree
for found in tree.parse(sys.stdin.buffer).findall(sys.argv[1]): print(found.text)' "$1"
}

# states QSTAT-ARGUMENT...: NUMBER:STATE for each row.
states() { torque qstat "$@" | awk 'NR > 2 { sub(/\..*/, "", $1); print $1 ":" $5 }' | xargs; }
states_are() { [ "$(states "${@:2}")" = "$1" ]; }

@test "the tables have TORQUE's columns" {
	id=$(qsub -h -N a_name_that_is_too_long -l nodes=1:ppn=2,mem=1536mb,walltime=1:02:03 -- true)
	queue=$(attribute 1 queue)
	assert_equal "$(torque qstat)" "Job ID                    Name             User            Time Use S Queue
------------------------- ---------------- --------------- -------- - -----
$(printf '%-25s %-16s %-15s %8s H %-15s' "$id" ...t_is_too_long "$(id -un)" 0 "$queue")"
	assert_equal "$(torque qstat -a | sed -n 5,6p)" \
		"----------------------- ----------- -------- ---------------- ------ ----- ------ --------- --------- - ---------
$(printf '%-23s %-11.11s %-8s %s' "$id" "$(id -un)" "$queue" 'a_name_that_is_t    --      1      2    1536mb  01:02:03 H       -- ')"
	assert_equal "$(torque qstat -u "$(id -un)")" "$(torque qstat -i)"
	assert_equal "$(torque qstat -r)" ""
	assert_contains "$(qstat -G)" " 2gb "
	assert_contains "$(qstat -M)" " 192mw "
	assert_equal "$(qstat -e)$(qstat -l)" "$(torque qstat)$(torque qstat)"
}

@test "a finished job is C for keep_completed, and known by its id afterwards" {
	run qsub -W block=true -- sh -c 'exit 3'
	qsub -h -- true
	assert_equal "$(states)" "1:C 2:H"
	assert_equal "$(states -c)" "2:H"
	assert_contains "$(qstat -f -1)" "job_state = C"
	assert_equal "$(torque qstat -f -F json | jq -r '.Jobs[].job_state')" H
	assert_equal "$(torque qstat -xf -F json 1 | jq -r '.Jobs[].job_state')" F
	assert_equal "$(torque qstat -xw | awk 'NR > 2 { print $5 }' | xargs)" "F H"
	assert_equal "$(torque qstat -H | awk 'END { print $10 }')" F
	configure 'keep_completed = 1'
	wait_until states_are "2:H"
	assert_equal "$(states 1)" "1:C"
	torque qstat -f 1 | grep -qx '    exit_status = 3'
}

@test "a running job has its cores as ranges, and an ended one TORQUE's status" {
	qsub -l nodes=1:ppn=3 -- sleep 1000
	qsub -l walltime=1 -- sleep 1000
	wait_for_state 1 R
	torque qstat -f 1 | grep -qx '    exec_host = localhost/0-2'
	torque qstat -f 1 | grep -qx '    Resource_List.nodes = 1:ppn=3'
	assert_equal "$(torque qstat -n 1 | tail -n 1)" "   localhost/0-2"
	assert_equal "$(torque qstat -n1 1 | awk 'END { print $10, $12 }')" "R localhost/0-2"
	qdel 1
	wait_for_end 1
	wait_for_end 2
	assert_equal "$(torque qstat -x | xml Job/exit_status | xargs)" "271 -11"
	assert_equal "$(torque qstat -f 2 | grep -cE '^    (start|comp)_time = ... ... ')" 2
}

@test "qstat -x is XML, whatever a job is called" {
	assert_equal "$(torque qstat -x)" $'<?xml version="1.0"?>\n<Data></Data>'
	id=$(qsub -W block=true -N '<a>&"b' -v 'X=</Job>' -l walltime=60 -- true)
	torque qstat -f -x 1 >job.xml 2>&1
	assert_equal "$(wc -l <job.xml)" 2
	assert_equal "$(xml Job/Job_Id <job.xml) $(xml Job/Job_Name <job.xml)" "$id <a>&\"b"
	assert_equal "$(xml Job/job_state <job.xml) $(xml Job/exit_status <job.xml)" "C 0"
	assert_equal "$(xml Job/Resource_List/walltime <job.xml)" 00:01:00
	assert_contains "$(xml Job/Variable_List <job.xml)" "X=</Job>"
	[ "$(xml Job/comp_time <job.xml)" -le "$(date +%s)" ]
}

@test "an array is one row, or with -t a row for each task" {
	qsub -N a -t 1,3%1 -- sleep 1000
	wait_for_state '1[1]' R
	assert_equal "$(states)" "1[]:R"
	assert_equal "$(states -t)" "1[1]:R 1[3]:Q"
	assert_equal "$(torque qstat -tx | xml Job/Job_Name | xargs)" "a-1 a-3"
	assert_equal "$(torque qstat -x | xml Job/job_array_request)" "1,3%1"
}

@test "errors and the version are TORQUE's" {
	id=$(qsub -W block=true -- true)
	assert_refused 153 "qstat: Unknown Job Id Error 99.${id#*.}" torque qstat 99
	assert_refused 153 "qdel: nonexistent job id: 99" torque qdel 99
	assert_refused 170 "qdel: Request invalid for state of job MSG=invalid state for job - COMPLETE $id" \
		torque qdel 1
	assert_refused 0 "TORQUE-compatible" torque pbsnodes --version
	# shellcheck disable=SC2154 # assert_refused sets it
	[[ $stderr == Version:*tickq*$'\nCommit: '* && $stderr != *PBSPro* ]]
}

@test "pbsnodes has TORQUE's attributes, as text and as XML" {
	id=$(qsub -l nodes=1:ppn=3,mem=1gb -- sleep 100)
	wait_for_state 1 R
	assert_equal "$(torque pbsnodes -a)" "localhost
     state = free
     power_state = Running
     np = 4
     properties = fast,big
     ntype = cluster
     jobs = 0-2/$id
     status = opsys=linux,totmem=8388608kb,availmem=7340032kb,physmem=8388608kb,ncpus=4,jobs=$id"
	qsub -- sleep 100
	wait_for_state 2 R
	pbsnodes -N '<a & b>' localhost
	assert_equal "$(pbsnodes -x | xml 'Node/*' | sed -n '1,2p;$p' | xargs)" 'localhost job-exclusive <a & b>'
	assert_equal "$(pbsnodes -x :big | xml Node/name) $(pbsnodes -x :absent)" 'localhost <Data></Data>'
	assert_equal "$(torque pbsnodes -aS -F json | jq -r .nodes.localhost.State)" job-busy
	assert_refused 2 'do not go with' pbsnodes -xS
}

@test "pbsnodes -l picks nodes by state" {
	listed() { for state in active all busy down free offline unknown up; do [ -z "$(pbsnodes -l "$state")" ] || echo "$state"; done | xargs; }
	qsub -- sleep 100
	wait_for_state 1 R
	assert_equal "$(listed)$(torque pbsnodes -l)" 'active all free up'
	pbsnodes -o -N 'new disk' localhost
	assert_equal "$(listed)" 'active all offline'
	assert_equal "$(torque pbsnodes -l)" 'localhost            offline'
	assert_equal "$(pbsnodes -ln)" 'localhost            offline                    new disk'
	pbsnodes -N n localhost
	assert_equal "$(pbsnodes -ln)" 'localhost            offline'
}

@test "qselect knows the state C" {
	done=$(qsub -W block=true -- true) held=$(qsub -h -- true)
	assert_equal "$(qselect -s C) $(qselect)" "$done $held"
	assert_equal "$(torque qselect | xargs) $(torque qselect -s EHRT) $(torque qselect -H)" "$done $held $held $done"
}

@test "-t picks tasks for qdel, qhold, qrls and qalter, and all is one's own jobs" {
	qsub -a 209901010000 -t 1-6 -- true
	qdel -t 1,5-6 '1[]'
	qhold -t 2-3 '1[]'
	torque qrls -t 3 1
	assert_equal "$(states -t)" '1[1]:C 1[2]:H 1[3]:W 1[4]:W 1[5]:C 1[6]:C'
	assert_refused 2 'illegal -t value' qdel -t 3-1 '1[]'
	assert_refused 2 'whole array' qhold -t 3 '1[2]'

	qsub -t 1-3%1 -- sleep 100
	wait_for_state '2[1]' R
	qalter -t %2 '2[]'
	wait_for_state '2[2]' R
	qalter -t 2 -l walltime=1:00:00 '2[]'
	assert_equal "$(attribute '2[1]' Resource_List.walltime) $(attribute '2[2]' Resource_List.walltime)" 'null 01:00:00'

	assert_contains "$(torque qdel -a -m bye -W 5 all 2>&1 | xargs -d '\n')" '-W has no effect'
	wait_until states_are '1[]:C 2[]:C'
	assert_equal "$(torque qdel ALL 2>&1)" ''
}
