#!/usr/bin/env bats
# Grid Engine's qstat and qacct. Their layouts are held to the original's in tests/differential.
# shellcheck disable=SC2016,SC2154 # scripts are written in single quotes; run sets $stderr

load helpers
load scenes
load sshd
load table

setup() {
	setup_instance
	quiet_site 'queue "all.q" { }' 'queue "short" { max_walltime = "1:00:00" }'
	# shellcheck disable=SC2034 # for the tables
	me=$(id -un)
}

teardown() {
	teardown_nodes
	teardown_instance
}

# Jobs wait here with no scheduler on purpose, so its warning about that is left out.
qstat() (
	set -o pipefail
	{ command qstat "$@" 2>&1 >&4 | sed '/^qstat: no scheduler is running/d' >&2; } 4>&1
)

ge() { TICKQ_DIALECT=ge "$@"; }
job() { qsub -terse -cwd -b y "$@" >/dev/null; }

# rows OPTION...: the number and state of each line, and its tasks if it has any.
rows() {
	ge qstat "$@" | awk '$1 ~ /^[0-9]+$/ { print $1 ":" $5 (NF > 8 + ($8 ~ /@/) ? ":" $NF : "") }'
}
rows_are() { [ "$(rows "${@:2}" | xargs)" = "$1" ]; }

# instances OPTION...: the name, slots and states of each.
instances() { ge qstat -f "$@" | awk '$2 == "BIP" { print $1 ":" $3 ($6 ? ":" $6 : "") }'; }

# found PATH OPTION...: the text of those elements in qstat -xml, or with PATH@NAME that attribute.
found() {
	qstat -xml "${@:2}" | python3 -c 'import sys, xml.etree.ElementTree as tree
path, _, name = sys.argv[1].partition("@")
for each in tree.parse(sys.stdin.buffer).findall(path): print(each.get(name, each.text))' "$1"
}

detail() { qstat -j "$1" | sed -n "s/^$2: *//p"; }
record() { qacct -j "${@:2}" | awk -v name="^($1)\$" '$1 ~ name { print $2 }'; }
sums() { qacct "$@" | awk 'NR > 2 { NF -= 7; print }'; }

@test "the options tell the dialect, and else the settings" {
	job -h true
	opens() { assert_contains "$(eval "TICKQ_DIALECT=$1 qstat $2" | head -n 5)" "$3"; }
	each opens <<-'END'
		pbs |  | Job id
		pbs | -s | Req'd
		pbs | -s short all.q | Req'd
		pbs | -s p | job-ID
		pbs | -u "$me" -s prs | job-ID
		pbs | -l h_rt=60 | job-ID
		pbs | -ext | ntckts
		pbs | -help | SGE 8.1.9
		torque | -j 1 | job_number:
		torque | -g c | CLUSTER QUEUE
		torque | -xml | <job_info
		ge |  | job-ID
		ge | -u "$me" | job-ID
		ge | -q all.q | job-ID
		ge | -f | queuename
		ge | -F | hl:arch
		ge | -r | Full jobname
		ge | -x | Job id
		ge | -an | Req'd
		ge | -Qf | Queue: all.q
		ge | -f -F json | "pbs_version"
		ge | -f -1 | Job Id: 1.
		ge | -c | Job ID
	END
	quiet_site 'dialect = "ge"'
	opens '' '' job-ID
}

@test "what is wrong is named, with the status 1" {
	export TICKQ_DIALECT=ge
	each refuses <<-'END'
		qstat -nonesuch | 1 | invalid option argument "-nonesuch"
		qstat 5 | 1 | name jobs after -j
		qstat -s q | 1 | "q" to -s
		qstat -g x | 1 | give c, d or t
		qstat -qs z | 1 | unknown queue state
		qstat -u | 1 | -u needs a value
		qstat -u '' | 1 | -u needs
		qstat -j '' | 1 | the value of -j is empty
		qstat -j '5[' | 1 | invalid job-task identifier
		qstat -j 8,9 | 1 | Following jobs do not exist | 8, 9
		qstat -q absent | 1 | no queue "absent"
		qstat -l absent=1 | 1 | unknown resource "absent"
		qstat -l h_rt=soon | 1 | soon
		qacct 5 | 1 | name a job after -j
		qacct -j '' | 1 | the value of -j is empty
		qacct -j 5 | 1 | error: job id 5 not found
		qacct -j absent | 1 | error: job name absent not found
		qacct -j 5 -t 2 | 1 | Job-array tasks 5.2-2:1 not found
		qacct -t 1 | 1 | requires -j
		qacct -b 12 | 1 | MMDDhhmm
		qacct -d some | 1 | -d | some
		qacct -slots many | 1 | -slots | many
		qacct -d 1 -b 01010000 -e 01020000 | 1 | at most two
		qacct -f accounting | 1 | leave out -f
	END
}

@test "jobs are chosen by state, owner and queue, and tasks that wait alike share a line" {
	submit_gated first
	sched
	job -h -q short true
	job -hold_jid 1 true
	job -a 209901010000 true
	job -t 1-7 true
	ge qhold 5.2-6:2
	job -t 1-7 -hold_jid_ad 5 true
	job -p -5 true
	wait_at_gate first
	each prints <<-'END'
		rows | 1:r 4:qw 5:qw:1-7:2 7:qw 2:hqw 3:hqw 5:hqw:2-6:2 6:hqw:1-7:1
		rows -s r | 1:r
		rows -s s
		rows -s hu | 2:hqw 5:hqw:2-6:2
		rows -s hj | 3:hqw
		rows -s hd | 6:hqw:1-7:1
		rows -s rha | 1:r 4:qw
		rows -s hu -g d | 2:hqw 5:hqw:2 5:hqw:4 5:hqw:6
		rows -q short | 2:hqw
		rows -s r -q 'all*@local*' | 1:r
		rows -s hu -l h_rt=2:00:00 | 5:hqw:2-6:2
		rows -s r -u '*' | 1:r
		rows -s r -u "nobody,${me:0:1}*" | 1:r
		rows -u nobody
		found 'queue_info/job_list@state' | running
		found 'job_info/job_list/tasks' -s h | 2-6:2 1-7:1
	END
	qsig -s suspend 1
	wait_until after_pass rows_are 1:s -s s
	[[ $(rows -s r) != 1:* ]]
}

@test "the words of .sge_qstat come first, and -u on the command line replaces theirs" {
	job -h true
	job true
	printf '# mine\n-s h\n-u nobody\n' >~/.sge_qstat
	each prints <<-'END'
		rows
		rows -u "$me" | 1:hqw
		rows -u "$me" -s p | 2:qw 1:hqw
	END
	echo -nonesuch >~/.sge_qstat
	refuses 'ge qstat' 1 .sge_qstat -nonesuch
}

@test "instances have their nodes' states and resources" {
	configure 'autostart = false' \
		'node "n[1-2]" { cores = 4  memory = "8gb"  address = "127.0.0.1" }' \
		'node "big" { cores = 8  memory = "64gb"  gpus = 2  properties = {"fast"}  address = "127.0.0.1" }' \
		'queue "a" { nodes = {"n[1-2]"} }' 'queue "b" { nodes = {"big"}  users = {"daemon"} }'
	pbsnodes -o n2
	each prints <<-'END'
		instances | a@n1:0/0/4 a@n2:0/0/4:d b@big:0/0/8
		instances -ne
		instances -qs d | a@n2:0/0/4:d
		instances -q '*@n1,b' | a@n1:0/0/4 b@big:0/0/8
		instances -l mem_free=9G | b@big:0/0/8
		instances -l fast,gpu=2 | b@big:0/0/8
		instances -l h=n1 | a@n1:0/0/4
		instances -U nobody | a@n1:0/0/4 a@n2:0/0/4:d
		instances -U daemon -q b | b@big:0/0/8
		ge qstat -F mt,fast -q b|grep -o 'h.:.*' | hl:mem_total=64.000G hf:fast=1
		qstat -g c|tail -n 2|xargs | a -NA- 0 0 4 8 0 4 b -NA- 0 0 8 8 0 0
		found '*/Queue-List/name' -f | a@n1 a@n2 b@big
		found 'cluster_queue_summary/available' -g c | 4 8
	END
}

@test "a job on two nodes is listed once, and by instance under each" {
	configure 'kill_delay = 1' 'queue "q" { }'
	add_node n1 'cores = 2'
	add_node n2 'cores = 2'
	submit_gated wide -l select=1:ncpus=2:host=n1+1:ncpus=1:host=n2
	wait_at_gate wide
	each prints <<-'END'
		ge qstat|awk 'NR > 2 { print $8, $9 }' | q@n1 3
		instances | q@n1:0/2/2 q@n2:0/1/2
		found '*/Queue-List/job_list/slots' -f | 2 1
		qstat -g t|grep -o 'q@.*[RE]'|xargs | q@n1 MASTER q@n1 SLAVE q@n2 SLAVE
		rows -q q@n2 | 1:r
	END
	open_gate wide
	wait_for_end 1
	prints 'record "hostname|slots" 1' 'n1 3'
}

@test "-j and -r tell what a job asked for and waits for, in whichever dialect it came" {
	job -h -N lead -pe mpi 2 -l h_rt=90 -P thesis -q short echo a b
	job -N follow -hold_jid lead true
	qsub -h -N other -l ncpus=2,mem=1gb,walltime=60 -- true
	each prints <<-'END'
		detail 1 'hard resource_list' | h_rt=90
		detail lead job_args | a,b
		detail 1 jid_successor_list | 2
		detail 2 'scheduling info' | waits for job 1 to end (dependency afterany)
		detail 3 'hard resource_list' | h_rt=60,h_vmem=512M
		detail '3,99,f*' job_number|sort | 2 3
		qstat -j|grep -o 'job .:' | job 1: job 2: job 3:
		found '*/job_list/hard_request@name' -r | h_rt h_rt h_vmem
		found '*/job_list/hard_req_queue' -r | short
		found '*/job_list/JB_project' -ext -urg -q short | thesis
		found 'djob_info/element/JB_job_name' -r -j 1,2 | lead follow
		found ST_name -j 99 | 99
	END
}

@test "a user's text stays text in every layout" {
	local text=$'</a>&"\e[2J' options
	qsub -N 'a<b>&é' -A "$text" -v "X=${text/\"/}" -- true "$text"
	for options in '' -r '-j 1' '-xml -r' '-xml -j 1'; do
		# shellcheck disable=SC2086 # several words
		run -0 ge qstat $options
		[[ $output != *$'\e'* ]]
	done
	assert_equal "$(found '*/job_list/JB_name')" 'a<b>&é'
	assert_contains "$(found '*/element/JB_account' -j 1)" '</a>&"'
	run_all_jobs
	run -0 qacct -j -A
	assert_contains "$output" '</a>&"'
	[[ $output != *$'\e'* ]]
}

@test "a job that leaves qstat has its record, which says how it ended" {
	job true
	job 'exit 3'
	job 'kill -9 $$'
	job -l h_rt=1 sleep 100
	job -h true
	ge qdel 5
	mkdir gone
	qsub -b y -wd "$PWD/gone" -o /dev/null -j y true
	rmdir gone
	job 'exit 100'
	wait_until after_pass rows_are 7:Eqw
	each prints <<-'END'
		record 'failed|exit_status' 1 | 0 0
		record 'failed|exit_status' 2 | 0 3
		record 'failed|exit_status' 3 | 100 137
		record 'failed|exit_status' 4 | 37 137
		record 'failed|start_time' 5 | -/- 1
		record failed 6 | 28
		rows -s z|sort | 1:z 2:z 3:z 4:z 5:z 6:z
		found '*/job_list@state' -s pz|uniq | pending zombie
	END
	[ "$(record exit_status 5)" -ne 0 ]
	assert_contains "$(qstat -j 7)" 'exit_status of job start = 100'
	refuses 'qstat -j 1' 1 'Following jobs do not exist'
	refuses 'qacct -j 7' 1 'job id 7 not found'
}

@test "qacct chooses records, and adds them up by what is asked" {
	job -N 1.sh -A books -l h_rt=60 -q short true
	job -N sweep -t 1-3 -P thesis true
	job -N wide -pe smp 2 true
	run_all_jobs
	each prints <<-'END'
		record taskid 2|sort | 1 2 3
		record taskid 2.2 | 2
		record taskid '2[3]' | 3
		record taskid 'sw*' -t 1-3:2|sort | 1 3
		record account 1.sh | books
		record jobnumber -l h_rt=60 | 1
		record jobnumber -pe smp | 3
		record jobnumber -o "$me" -d 1 -slots 2 | 3
		record jobnumber -o nobody
		record jobnumber -b 209901010000
		record jobnumber -E -e 200001010000
		sums -A | books sge
		sums -q -P | all.q NONE all.q thesis short NONE
		sums -q short | localhost short
		sums -pe -slots | NONE 1 smp 2
		sums -g "$(id -g)" | $(id -gn)
	END
}

@test "qacct's sums are those of the records" {
	job -t 1-2 sleep 1
	run_all_jobs
	read -r wall _ _ cpu _ < <(qacct | tail -n 1)
	[ "$wall" -ge 2 ]
	assert_equal "$cpu" "$(record cpu 1 | awk '{ sum += $1 } END { printf "%.3f", sum }')"
}

@test "-j lists the jobs that wait for it now, however they came to" {
	for _ in 1 2 3; do job -h true; done
	job -hold_jid 1,2 true
	job -hold_jid 1 true
	job -hold_jid 1 true
	qalter -W depend=afterany:2 5
	qalter -W depend=afterok:1 3
	qdel 6
	qsub -h -W depend=beforeok:2 -- true
	each prints <<-'END'
		detail 1 jid_successor_list | 3,4
		detail 2 jid_successor_list | 4,5
		detail 7 jid_successor_list | 2
	END
}

@test "priorities are rounded as printf rounds them" {
	for priority in 1023 0 -1 -928 -992 -1023; do
		job -p "$priority" true
		awk -v p="$priority" 'BEGIN { printf "%7.5f\n", (p + 1024) / 2048 }' >>expected
	done
	assert_equal "$(ge qstat | awk 'NR > 2 { print $2 }')" "$(cat expected)"
}
