#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154 # scripts are written in single quotes; run sets $stderr

load helpers
load table

setup() {
	setup_instance
	quiet_site
	printf '#!/bin/sh\nexec sleep 600\n' >job.sh
	user=$(id -un)
	server=$(server_name)
}

has_session() { [ "$(attribute "$1" session_id)" != null ]; }

# Job 1 has failed with status 7, 2 runs, 3 waits for cores, 4 is a held array, 5 waits for its time.
mixed_jobs() {
	qsub -N failed <<<'exit 7'
	run_all_jobs
	qsub -N relax -l select=2:ncpus=2:mem=2gb:ngpus=1,walltime=1:00:00 job.sh
	wait_until after_pass has_session 2
	qsub -N big -l ncpus=8 job.sh
	qsub -N sweep -h -J 1-3 job.sh
	qsub -N later -a 206801010000 job.sh
	sched
}

# marked WIDTH TEXT: a cell of the default layout.
marked() { if [ "${#2}" -gt "$1" ]; then echo "${2:0:$1-1}*"; else echo "$2"; fi; }

brief_row() { printf '%-17s %-16s %-16s  %8s %1s %-16s\n' "$1.$server" "$2" "$(marked 16 "$user")" "$3" "$4" workq; }

alternate_row() {
	printf '%-15s %-8.8s %-8.8s %-10.10s %6s %3s %3s %6s %5s %1s %5s\n' "$1.$server" "$user" workq "${@:2}"
}

# folded NAME VALUE: the attribute as OpenPBS folds it.
folded() {
	local text="    $1 = " pieces piece column first=1 i
	column=${#text}
	IFS=, read -r -a pieces <<<"$2"
	for piece in "${pieces[@]}"; do
		((first)) || text+=,
		if ((column + ${#piece} < 78)); then
			text+=$piece column=$((column + ${#piece}))
		else
			((first)) || text+=$'\n\t' column=9
			for ((i = 0; i < ${#piece}; i++)); do
				text+=${piece:i:1}
				((++column <= 78)) || text+=$'\n\t' column=8
			done
		fi
		first=0
	done
	echo "$text"
}

# It is valid UTF-8, and has no control character but line ends and tabs, nor a change of direction.
assert_harmless() {
	iconv -f UTF-8 -t UTF-16 "$1" >/dev/null &&
		assert_equal "$(LC_ALL=C grep -acE $'[\x01-\x08\x0b-\x1f\x7f]|\xc2\x9b|\xe2\x80\xae' "$1")" 0
}

@test "with no jobs a listing is empty, and JSON is still a document" {
	each prints <<-'END'
		qstat
		qstat -a
		qstat -x -f
		qstat -u "$user"
		qselect
		qstat -f -F json|jq -c '.Jobs, (.timestamp|type), .pbs_version, .pbs_server' | {} \"number\" \"23.06.06\" \"$server\"
	END
}

@test "the default and wide layouts have the documented columns" {
	mixed_jobs
	assert_equal "$(qstat 2>&1)" "$(
		echo 'Job id            Name             User              Time Use S Queue'
		echo '----------------  ---------------- ----------------  -------- - -----'
		brief_row 2 relax 00:00:00 R
		brief_row 3 big 0 Q
		brief_row '4[]' sweep 0 H
		brief_row 5 later 0 W
	)"
	assert_equal "$(qstat -w 3)" "$(
		printf '%-30s %-15s %-15s  %8s %1s %s\n' "Job id" Name User "Time Use" S Queue
		echo '-----------------------------  --------------- ---------------  -------- - ---------------'
		printf '%-30s %-15s %-15s  %8s %1s %-15s\n' "3.$server" big "$(marked 15 "$user")" 0 Q workq
	)"
}

@test "-a, -n, -s, -1 and -w give the second layout" {
	mixed_jobs
	local running waiting hosts='localhost/0*2+localhost/2*2'
	running=$(alternate_row 2 relax "$(attribute 2 session_id)" 1 4 4gb 01:00 R 00:00)
	waiting=$(alternate_row 3 big ' -- ' 1 8 ' -- ' ' -- ' Q ' -- ')
	assert_equal "$(qstat -a 2 3)" "
$server: "'
                                                            Req'\''d  Req'\''d   Elap
Job ID          Username Queue    Jobname    SessID NDS TSK Memory Time  S Time
--------------- -------- -------- ---------- ------ --- --- ------ ----- - -----'"
$running
$waiting"
	assert_equal "$(qstat -u "$user")" "$(qstat -a)"
	assert_equal "$(qstat -n 2 | tail -n +6)" "$running"$'\n'"   $hosts"
	assert_equal "$(qstat -n1 2 | tail -n +6)" "$running $hosts"
	assert_contains "$(qstat -s 3)" "$waiting"$'\n   Not Running: needs 8 cores, and 4 are free'
	assert_equal "$(qstat -aw 3 | tail -n +6)" "$(
		printf '%-30s %-15.15s %-15s %-15s %8s %4s %5s %6s %5s %1s %5s' \
			"3.$server" "$user" workq big ' -- ' 1 8 ' -- ' ' -- ' Q ' -- '
	)"
}

@test "options and operands choose the jobs" {
	mixed_jobs
	qsub -q other -N big -P chem -h job.sh
	each prints <<-'END'
		ids qstat -x | 1 2 3 4[] 5 6
		ids qstat -H | 1
		ids qstat -r | 2
		ids qstat -i | 3 4[] 5 6
		ids qstat -J | 4[]
		ids qstat -t 4 | 4[] 4[1] 4[2] 4[3]
		ids qstat -Jt | 4[1] 4[2] 4[3]
		ids qstat '4[2]' "4[].$server" | 4[2] 4[]
		ids qstat 5 "3.$server" "2.$server@$server" | 5 3 2
		ids qstat other | 6
		ids qstat "other@$server" 2 | 2 6
		ids qstat "@$server" | 2 3 4[] 5 6
		ids qstat -u "someone,$user" other | 6
		qstat -u someone
		qselect -s R | 2.$server
		ids qselect | 2 3 4[] 5 6
		ids qselect -u "$user" -s QW | 3 5
		ids qselect -s EHRT | 2 4[] 6
		ids qselect -N big | 3 6
		ids qselect -N big -q other | 6
		ids qselect -P chem | 6
		ids qselect -x | 1 2 3 4[] 5 6
		ids qselect -H | 1
		ids qselect -J | 4[]
		ids qselect -T -N sweep | 4[] 4[1] 4[2] 4[3]
		qselect -u someone
	END
}

@test "-f gives the attributes in the usual order and form" {
	mixed_jobs
	qstat -f 2 >full
	assert_equal "$(head -n 2 full)" "Job Id: 2.$server"$'\n    Job_Name = relax'
	assert_equal "$(tail -n 1 full)" ""
	assert_equal "$(grep -cvE $'^(    [A-Za-z_.]+ = |\t|$)' full)" 1
	local order=(Job_Name Job_Owner resources_used.{cpupercent,cput,mem,ncpus,walltime} job_state queue
		server Checkpoint ctime Error_Path exec_host exec_vnode Hold_Types Join_Path Keep_Files
		Mail_Points mtime Output_Path Priority qtime Rerunable
		Resource_List.{mem,ncpus,ngpus,nodect,place,select,walltime} stime session_id jobdir substate
		Variable_List comment etime Submit_arguments project)
	assert_equal "$(awk '/^ / { print $1 }' full | grep -Fx "${order[@]/#/-e}" | paste -sd ' ')" "${order[*]}"
	grep -qE '^    ctime = [A-Z][a-z]{2} [A-Z][a-z]{2} [ 1-3][0-9] [0-9:]{8} [0-9]{4}$' full
	grep -qE '^    resources_used.mem = [0-9]+kb$' full
	qstat -fw 2 >wide
	grep -qE "^    Output_Path = [^:]+:$PWD/relax.o2$" wide
	grep -qE "^    Job_Owner = $user@." wide
	grep -qxF '    exec_vnode = (localhost:ncpus=2:mem=2gb:ngpus=1)+(localhost:ncpus=2:mem=2gb:ngpus=1)' wide
	assert_contains "$(qstat -xf 1)" $'\n    Exit_status = 7\n'
}

@test "-f folds long values as OpenPBS does, and -w or -1 does not" {
	local value long
	long=$(printf '%0200d' 0)
	for value in "${long:0:58}" "${long:0:61}" "$long" "a,b,${long:0:56},c,$long,d,e"; do
		id=$(qsub -A "$value" job.sh)
		assert_contains "$(qstat -f "$id")" "$(folded Account_Name "$value")"$'\n    Checkpoint'
		assert_contains "$(qstat -f -w "$id")" "    Account_Name = $value"$'\n'
	done
	assert_equal "$(qstat -f -1 | grep Account_Name)" "$(qstat -f -w | grep Account_Name)"
}

@test "JSON nests dotted names, and has numbers where PBS has" {
	qsub -N 12 -A 34 -P 56 -l ncpus=2,walltime=3600 <<<'exit 7'
	run_all_jobs
	assert_equal "$(qstat -x -f -F json | jq -c '.Jobs | keys[], (.[] | [.Job_Name, .Account_Name, .project,
		.job_state, .Exit_status, .Priority, .Rerunable, .Resource_List.ncpus, .Resource_List.walltime,
		.resources_used.ncpus, .Variable_List.PBS_O_QUEUE])')" "\"1.$server\""'
["12","34","56","F",7,0,"True",2,"01:00:00",2,"workq"]'
}

@test "values that only look like numbers come through JSON unchanged" {
	qsub -v A=007,B=1e999,C=0x10,D=+1,E=1.,F=.5,G=nan,H=-,I=12345678901234567890123,J=1.10 job.sh
	assert_equal "$(attribute 1 'Variable_List | [.A, .B, .C, .D, .E, .F, .G, .H, .I, .J] | join(" ")')" \
		"007 1e999 0x10 +1 1. .5 nan - 12345678901234567890123 1.10"
}

@test "an array and its tasks show their counts, indices and states" {
	qsub -J 1-4%1 job.sh
	qdel '1[4]'
	wait_until after_pass has_session '1[1]'
	assert_equal "$(qstat -t | awk 'NR > 2 { printf "%s", $5 }')" BRQQX
	assert_equal "$(attribute 1 'array, (.Jobs[] | .array_state_count, .array_indices_submitted,
		.array_indices_remaining)')" $'True\nQueued:2 Running:1 Exiting:0 Expired:1\n1-4\n2-3'
	assert_equal "$(attribute '1[2]' 'array_id, .Jobs[].array_index')" "1[].$server"$'\n2'
}

@test "hostile text cannot break a table, JSON or a terminal" {
	local text=$'a"\\\n9.x y\t\r\e[2J\x7f\xc2\x9b\xe2\x80\xae%s%n,' broken=$'\xff\xc0\x80\xed\xa0\x80\xf4\x90\x80\x80\xe2'
	mkdir "$text$broken"
	env -C "$text$broken" "GOOD=$text" "BAD=$broken" "$text$broken=1" \
		qsub -V -N "$text$broken" -A "$text" -- true
	for command in qstat 'qstat -w' 'qstat -ans' 'qstat -f' 'qstat -fw' 'tracejob 1' 'qstat -f -F json'; do
		$command >shown 2>/dev/null
		assert_harmless shown
		assert_equal "$command: $(grep -c '^9\.x' shown)" "$command: 0"
	done
	assert_equal "$(jq -r '.Jobs[].Variable_List.GOOD' shown)" "$text"
	assert_equal "$(jq -r '.Jobs[].Account_Name' shown)" "$text"
	assert_equal "$(qstat 2>/dev/null | awk 'NR > 2 { print NF, $5 }')" "6 Q"
	assert_equal "$(qstat -a 2>/dev/null | awk 'NR > 5 { print NF, $10 }')" "11 Q"
	qsub --dry-run -N "$text$broken" job.sh >shown
	assert_harmless shown
	qsub --dry-run --json -N "$text" job.sh >shown
	assert_harmless shown
	assert_equal "$(jq -r .name shown)" "$text"
}

@test "a long name is cut with a star, and a wide one keeps the columns in line" {
	qsub -h -N a-name-of-many-letters job.sh
	qsub -h -N größe job.sh
	qsub -h -N 計算 job.sh
	run -0 qstat
	assert_equal "${lines[2]}" "$(brief_row 1 'a-name-of-many-*' 0 H)"
	assert_equal "${lines[3]}" "$(brief_row 2 12345 0 H | sed 's/ 12345 / größe /')"
	assert_equal "${lines[4]}" "$(brief_row 3 1234 0 H | sed 's/ 1234 / 計算 /')"
}

@test "an id is never cut, and is the same in every listing" {
	local task="1[2147483647].$server"
	qsub -h -J 2147483646-2147483647 job.sh
	for options in -t -ta -tw -taw; do
		assert_equal "$(qstat "$options" | awk 'END { print $1 }')" "$task"
	done
	assert_equal "$(qselect -T | tail -n 1)" "$task"
	assert_equal "$(qstat -f "$task" | head -n 1)" "Job Id: $task"
	assert_equal "$(qstat -f -F json "$task" | jq -r '.Jobs | keys[]')" "$task"
	qdel "$task"
}

@test "bad ids go to stderr while the good ones are listed" {
	qsub -h job.sh
	qsub job.sh
	qdel 2
	run -153 --separate-stderr qstat 99 1
	assert_equal "$stderr" "qstat: Unknown Job Id 99.$server"
	assert_equal "${lines[2]%% *}" "1.$server"
	run -35 --separate-stderr qstat 2
	assert_equal "$output$stderr" \
		"qstat: 2.$server Job has finished, use -x or -H to obtain historical job information"
	run -153 --separate-stderr qstat -x -f -F json 1 99 2 1
	assert_equal "$(jq -r '.Jobs | keys | join(" ")' <<<"$output")" "1.$server 2.$server"
	assert_equal "$(grep -o Job_Name <<<"$output" | wc -l)" 2
}

@test "bad use of a query is refused" {
	quiet_site 'queue "workq" {}'
	qsub -h job.sh
	each refuses <<-'END'
		qstat -Z | 2 | -Z | usage: qstat
		qstat -F json | 2 | -f
		qstat -f -F xml | 2 | json
		qstat -q -f -F json | 2 | -q
		qstat -1 | 2 | -n
		qstat -Q -B | 2 | -Q
		qstat '' | 153 | Unknown Job Id
		qstat '1[1]' | 153 | Unknown Job Id
		qstat 18446744073709551617 | 153 | Unknown Job Id
		qstat nowhere | 170 | Unknown queue | nowhere
		qstat -Q nowhere | 170 | Unknown queue | nowhere
		qstat >/dev/full | 1 | No space left
		qselect -q nowhere | 170 | Unknown queue
		qselect -s Z | 2 | illegal -s value
		qselect stray | 2 | usage: qselect
		pbsnodes n9 | 1 | Node: n9,  Error: Unknown node
		tracejob 99 | 153 | Unknown Job Id 99
		tracejob | 2 | usage: tracejob
	END
}

@test "a waiting job's comment says why it waits" {
	mixed_jobs
	qsub -W depend=afterok:2 job.sh
	says() { assert_contains "$(attribute "$1" comment)" "$2"; }
	each says <<-'END'
		3 | needs 8 cores, and 4 are free
		4 | qrls
		5 | 2068
		6 | waits for job 2.
	END
}

@test "-Q, -B and -q count the jobs in the documented layouts" {
	mixed_jobs
	assert_equal "$(qstat -Q)" "\
Queue              Max   Tot Ena Str   Que   Run   Hld   Wat   Trn   Ext Type
---------------- ----- ----- --- --- ----- ----- ----- ----- ----- ----- ----
workq                0     4 yes yes     1     1     1     1     0     0 Exe*"
	assert_equal "$(qstat -B | sed 's/ *$//')" "\
Server             Max   Tot   Que   Run   Hld   Wat   Trn   Ext Status
---------------- ----- ----- ----- ----- ----- ----- ----- ----- -----------
$(printf %-16s "$server")     0     4     1     1     1     1     0     0 Active"
	local counts='Transit:0 Queued:1 Held:1 Waiting:1 Running:1 Exiting:0 Begun:0 '
	assert_equal "$(qstat -Qf | head -n 1)" "Queue: workq"
	assert_contains "$(qstat -Qfw)" $'\n    total_jobs = 4\n    state_count = '"$counts"$'\n'
	assert_contains "$(qstat -Bfw)" $'\n    total_jobs = 4\n    state_count = '"$counts"$'\n'
	assert_equal "$(qstat -Qf -F json | jq .Queue.workq.total_jobs)" 4
	assert_equal "$(qstat -Bf -F json | jq '.Server[].total_jobs')" 4
	qdel 4 5
	assert_equal "$(qstat -q)" "
server: $server

Queue            Memory CPU Time Walltime Node   Run   Que   Lm  State
---------------- ------ -------- -------- ---- ----- ----- ----  -----
workq              --      --       --     --      1     1   --   E R
                                               ----- -----
                                                   1     1"
}

@test "pbsnodes shows a node's size and jobs in each layout" {
	mixed_jobs
	local id=2.$server line
	run -0 pbsnodes -a
	assert_equal "${lines[0]}" localhost
	for line in 'ntype = PBS' 'state = free' "jobs = $id/0, $id/1, $id/2, $id/3" \
		resources_available.{'ncpus = 8','ngpus = 2','mem = 33554432kb'} \
		resources_assigned.{'ncpus = 4','mem = 4194304kb'}; do
		assert_contains "$output" $'\n     '"$line"$'\n'
	done
	assert_equal "$(pbsnodes localhost)" "$output"
	assert_equal "$(pbsnodes -l)" ""
	assert_equal "$(pbsnodes -aSj)" "\
                                                        mem       ncpus   nmics   ngpus
vnode           state           njobs   run   susp      f/t        f/t     f/t     f/t   jobs
--------------- --------------- ------ ----- ------ ------------ ------- ------- ------- -------
localhost       free                 1     1      0    28gb/32gb     4/8     0/0     0/2 2"
	assert_equal "$(pbsnodes -a -F json | jq -c '.nodes.localhost | [.jobs, .resources_available.ncpus]')" \
		"[[\"$id\"],8]"
	assert_equal "$(pbsnodes -aSj -F json | jq -c '.nodes.localhost | [.State, .state, .["Total Jobs"],
		.["mem f/t"], .["ncpus f/t"], .["ngpus f/t"], .jobs]')" \
		'["free","free",1,"28gb/32gb","4/8","0/2",["'"$id"'"]]'
}

@test "a node is job-busy when full, and job-exclusive when one job has it alone" {
	node_is() { [ "$(pbsnodes -a -F json | jq -r .nodes.localhost.state)" = "$1" ]; }
	qsub -l ncpus=8 job.sh
	wait_until after_pass node_is job-busy
	qdel 1
	qsub -l place=excl job.sh
	wait_until after_pass node_is job-exclusive
}

@test "tracejob lists a job's events in order, each with its time" {
	qsub -h <<<'exit 7'
	qalter -N renamed 1
	qrls 1
	run_all_jobs
	run -0 tracejob -v 1
	assert_equal "${lines[0]}" "Job: 1.$server"
	assert_equal "$(grep -cvE '^(Job: |$|[0-9]{2}/[0-9]{2}/[0-9]{4} [0-9]{2}:[0-9]{2}:[0-9]{2})' <<<"$output")" 0
	[[ ${output,,} == *queued*renamed*released*localhost*exit_status=7* ]]
}

@test "every command has --help and --version, which need no instance" {
	local command
	export TICKQ_HOME=$PWD/unmade
	for command in qsub qstat qdel qhold qrls qalter qsig qselect pbsnodes tracejob sched; do
		assert_contains "$($command --help 2>/dev/null)" "usage: $command "
		run -0 --separate-stderr $command --version
		assert_contains "$output" tickq
		[ $command = sched ] || assert_contains "$output" "pbs_version = 23.06.06"
		refuses "$command --no-such-option" 2 --no-such-option "usage: $command"
	done
	assert_contains "$(pbsnodes --version)" PBSPro
	[ ! -e unmade ]
}
