#!/usr/bin/env bats
# Grid Engine's commands that control jobs and show the site.
# shellcheck disable=SC2016,SC2154 # scripts are written in single quotes; run sets $stderr

load helpers
load table

setup() {
	setup_instance
	quiet_site
	ME=$(id -un)
	export ME
}

ge() { TICKQ_DIALECT=ge "$@"; }
job() { qsub -terse -cwd "$@" <<<'exec sleep 1000' >/dev/null; }

# answers COMMAND-LINE STATUS [TEXT]: as `prints`, in Grid Engine's dialect, and all on stdout.
answers() {
	local printed code=0
	printed=$(TICKQ_DIALECT=ge eval "$1" 2>"$BATS_TEST_TMPDIR/stderr") || code=$?
	printed=${printed//$'\n'/ }
	assert_equal "$code: $printed$(<"$BATS_TEST_TMPDIR/stderr")" "$2: $(eval "printf %s \"${3-}\"")"
}

@test "qdel takes ids, names, patterns, tasks and users, and goes on after a failure" {
	for name in one two1 two2 four; do job -N "$name"; done
	job -t 1-9
	job
	each answers <<-'END'
		qdel one | 0 | $ME has deleted job 1
		qdel 1 'two*' 2 | 1 | denied: job \"1\" does not exist $ME has deleted job 2 $ME has deleted job 3
		qdel absent | 1 | The job absent of user(s) $ME does not exist
		qdel -u nobody 4 | 1 | The job 4 of user(s) nobody does not exist
		qdel 5.2,4 | 0 | $ME has deleted job-array task 5.2 $ME has deleted job 4
		qdel 5 -t 3-7:2 | 0 | $ME has deleted job-array tasks 3-7:2 of job 5
		qdel 5.2 | 1 | job \"5\" task \"2\" does not exist
		qdel -u "$ME" | 0 | $ME has deleted job 5 $ME has deleted job 6
		qdel -u "$ME" | 1 | There is no job registered for the following users: $ME
	END
	nothing_live
}

@test "the arguments settle the dialect of qdel, qhold and qrls" {
	job -N one -t 1-3
	each prints <<-'END'
		qhold 1.2 | modified hold of job-array task 1.2
		qrls 1 -t 2 | modified hold of job-array task 1.2
		qhold '1[]'
		qrls '1[]'
		ge qdel -W force '1[3]'
		qdel one | $ME has deleted job 1
	END
}

@test "qhold and qrls say which holds changed" {
	job
	job -t 1-3
	each answers <<-'END'
		qhold 1 | 0 | modified hold of job 1
		qhold 1 | 0
		qhold -h os 1 | 0 | modified hold of job 1
		qrls -h us 1 | 0 | modified hold of job 1
		qhold 2.2-3 | 0 | modified hold of job-array task 2.2 modified hold of job-array task 2.3
		qrls 2.1-2 9 | 3 | modified hold of job-array task 2.2 denied: job \"9\" does not exist
	END
	assert_equal "$(attribute 1 Hold_Types) $(attribute '2[2]' Hold_Types) $(attribute '2[3]' Hold_Types)" "o n u"
}

@test "a bad command line changes nothing" {
	job
	each refuses <<-'END'
		ge qdel | 1 | name at least one job
		ge qdel 1 -t x | 1 | x
		ge qdel 1 -u '' | 1 | names no user
		ge qhold -h x 1 | 7 | letters from uos
		ge qhold -h n 1 | 7 | names no hold
		ge qrls -t 1 | 5 | -t
		qmod 1 | 1 | put an option
		qmod -rj 1 -sq all.q | 1 | does not suspend
		qmod -s all.q@n1 | 1 | does not suspend
		qresub | 1 | name at least one job
		qresub 1.2 | 2 | without tasks
		qresub -h x 1 | 7 | letters from uos
	END
	assert_equal "$(ids qselect -s Q)" 1
}

@test "qmod suspends, resumes and reruns a job, and qdel ends it" {
	job -r n
	answers 'qmod -sj 1' 0 'Modify operation can not be applied on job-array task 1.1 in pending/hold state'
	wait_until after_pass state_is 1 R
	each answers <<-'END'
		qmod -sj 1 -sj 1 | 0 | $ME - suspended job 1 $ME - job 1 is already suspended
		attribute 1 job_state | 0 | S
		qmod -usj 1 9 | 1 | $ME - unsuspended job 1 invalid queue or job \"9\"
		qmod -cj 1 | 1 | Job 1 is not in error state
		qmod -rj 1 | 0 | The job 1 is not restartable
		qmod -f -rj 1 | 0 | Forced rescheduling of job 1 on host localhost
	END
	started_again() { [ "$(attribute 1 run_count)" = 2 ]; }
	wait_until after_pass started_again
	answers 'qdel 1; qdel 1' 0 '$ME has registered the job 1 for deletion job 1 is already in deletion'
	run_all_jobs
}

@test "qmod -cj lets a job in error run again" {
	qsub -terse -cwd <<<'[ -e mended ] || exit 100'
	wait_until after_pass state_is 1 H
	touch mended
	assert_contains "$(qmod -cj 1)" "cleared error state of job 1"
	run_all_jobs
	assert_equal "$(attribute 1 Exit_status)" 0
}

@test "a copy runs the same script with the same options, and none of the holds" {
	echo 'echo "$JOB_ID $JOB_NAME $NSLOTS $A $1"' >job.sh
	qsub -terse -cwd -h -j y -pe smp 2 -l h_rt=100,h_vmem=1G -v A=one job.sh two
	rm job.sh
	ge qalter -N renamed 1
	answers 'qresub renamed 9' 4 'Your job 2 (\"renamed\") has been submitted job \"9\" does not exist'
	assert_equal "$(attribute 2 Resource_List)" "$(attribute 1 Resource_List)"
	wait_until after_pass state_is 2 F
	assert_equal "$(cat renamed.o2)" "2 renamed 2 one two"
	answers 'qresub 2' 4 'job \"2\" does not exist'
	state_is 1 H
}

@test "a copy keeps its tasks, licences and dependencies, and is checked anew" {
	quiet_site 'resource "matlab" { count = 2 }'
	job -h
	job -N array -t 1-2 -tc 1 -hold_jid 1 -l matlab=2,h_rt=100
	qsub --writes result -- true
	qdel 2.1
	answers 'qresub -h u 2' 0 'modified hold of job 2 Your job-array 4.1-2:1 (\"array\") has been submitted'
	for name in depend Resource_List max_run_subjobs; do
		assert_equal "$(attribute '4[]' "$name")" "$(attribute '2[]' "$name")"
	done
	assert_equal "$(attribute '2[]' Hold_Types) $(attribute '4[]' Hold_Types)" "s us"
	quiet_site 'resource "matlab" { count = 1 }'
	each refuses <<-'END'
		qresub 2 | 1 | 2 of matlab
		qresub 3 | 1 | submit it anew
	END
}

# No sched runs, so these nodes are never contacted.
cluster() {
	configure 'autostart = false' 'notify_delay = 30' 'resource "matlab" { count = 3 }' \
		'node "a[1-2]" { cores = 4  memory = "8gb"  gpus = 0  properties = {"ib"} }' \
		'node "b1" { cores = 16  memory = "64gb"  gpus = 2  properties = {"model=sky"} }' \
		'queue "all.q" { }' \
		'queue "small" { nodes = {"a2"}  max_walltime = "2:00:00"  max_memory = "1gb"  users = {"ana"} }'
}

# columns AWK-LIST COMMAND...: those of qhost's lines below the one for the whole site.
columns() { "${@:2}" | awk "NR > 3 { print $1 }"; }
setting() { qconf -sq "$1" | sed -nE "s/^($2) +//p"; }

@test "qhost shows nodes with their queues and resources, and picks among them" {
	cluster
	each prints <<-'END'
		columns '$1, $3, $8' qhost | a1 4 8.0G a2 4 8.0G b1 16 64.0G
		columns '$1, $5' qhost -ncb -h b1 | b1 64.0G
		columns '$1, $3' qhost -q -h a2 | a2 4 all.q 0/0/4 small 0/0/4
		columns '$1' qhost -h 'a*' b1 -l ib | a1 a2
		columns '$1' qhost -l gpu=1,mf=10G | b1
		columns '$NF' qhost -F model,mt -h b1 | - hl:mem_total=64.000G hf:model=sky
	END
	each refuses <<-'END'
		qhost -h c1 | 1 | qconf -sel lists the nodes
		qhost -l absent | 1 | unknown resource
		qhost a1 | 1 | put -h before
		qhost -z | 1 | invalid option
	END
}

@test "qhost shows each core of a job, and its name stays text in XML" {
	qsub -N "<a&'b>" -l ncpus=2 -- sleep 1000
	wait_until after_pass state_is 1 R
	assert_equal "$(qhost -j | grep -oE 'MASTER|SLAVE' | xargs)" "MASTER SLAVE"
	assert_equal "$(qhost -u nobody)" "$(qhost)"
	assert_contains "$(qhost -q)" 0/2/8
	qhost -xml -j -q -F >hosts.xml
	assert_equal "$(python3 -c 'import xml.etree.ElementTree as xml
print(xml.parse("hosts.xml").findtext("host/job/*[@name=\"job_name\"]"))')" "<a&'b>"
}

@test "qmod takes a node out of service for all its queues, and says so" {
	cluster
	said() { qmod "$@" | sed -E 's/.*"(.*)".*(abled).*/\1/'; }
	offline() { pbsnodes -F json | jq -r '.nodes | map_values(select(.state | test("offline"))) | keys[]'; }
	each prints <<-'END'
		said -d small@a2; offline | all.q@a2 small@a2 a2
		qmod -e '*@a1' | Queue instance \"all.q@a1\" is already in the specified state: enabled
		said -d all.q,small >/dev/null; offline | a1 a2 b1
		said -e '*@a?' >/dev/null; offline | b1
		qmod -d small@b1 | invalid queue \"small@b1\" (status 1)
	END
	refuses 'qmod -d small' 1 "shares its node with queue all.q" small@a2
	assert_equal "$(offline)" b1
}

@test "qconf shows what is configured" {
	cluster
	each prints <<-'END'
		qconf -sel -sql -spl | a1 a2 b1 all.q small mpi smp
		setting all.q 'hostlist|slots|h_rt' | a1 a2 b1 4,[b1=16] INFINITY
		setting small 'hostlist|notify|user_lists|h_rt|h_vmem' | a2 00:00:30 ana 02:00:00 1.000G
		setting '*@a2,all.q@b1' 'qname|hostname|slots' | all.q a2 4 small a2 4 all.q b1 16
	END
	assert_equal "$(qconf -sc | awk '/^(ib|matlab|mem_free|model) / { print $1, $2, $3 }' | xargs)" \
		"ib ib BOOL matlab matlab INT mem_free mf MEMORY model model CSTRING"
	quiet_site
	assert_equal "$(setting any.q qname)" any.q
}

@test "qconf refuses every change, and says where to make it" {
	cluster
	each refuses <<-'END'
		qconf -sql -mq all.q | 1 | changes nothing | queue sections of tickq.conf
		qconf -Ap file | 1 | -pe takes any name
		qconf -de a1 | 1 | node sections
		qconf -mattr queue slots 1 all.q | 1 | tickq.conf(5)
		qconf -ks | 1 | changes nothing
		qconf -sq small@b1 | 1 | No cluster queue or queue instance | qconf -sql
		qconf -sconf | 1 | invalid option | -sql
		qconf | 1 | say what to show
	END
}
