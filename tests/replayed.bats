#!/usr/bin/env bats
# Nextflow, PSI/J and Open OnDemand cannot be installed here. These tests send what they send, and
# read the answers by their rules.
# shellcheck disable=SC2016,SC2030,SC2031 # text for jobs; each test has its own variables

load helpers
load scenes

setup() {
	setup_instance
	local_node 'cores = 8  memory = "16gb"  gpus = 1' 'login_shell = false' 'notify_delay = 30' 'queue "work" { }'
	USER=$(id -un)
}

# script FILE PREFIX BODY DIRECTIVE...
script() {
	local directive
	{
		echo '#!/bin/bash'
		for directive in "${@:4}"; do echo "$2 $directive"; done
		printf 'cd %q\n%s\n' "$PWD" "$3"
	} >"$1"
}

is() { [ "$("${@:2}")" = "$1" ]; }

# xml PATH...: the text of those elements of the document on standard input.
xml() {
	python3 -c 'import sys, xml.etree.ElementTree as tree
root = tree.parse(sys.stdin.buffer)
print(*(found.text for path in sys.argv[1:] for found in root.findall(path)))' "$@"
}

# Nextflow takes both streams together for the id.
nextflow_submit() { qsub "$@" .command.run 2>&1 3>&-; }

# nextflow_pbs_states QSTAT-ARGUMENT...: ID:STATE for each job; a failure spoils the poll.
nextflow_pbs_states() {
	local listing
	listing=$(qstat "$@") || return
	awk '/Job Id:/ { id = $3 } /job_state =/ { print id ":" $3 }' <<<"$listing" | xargs
}

@test "Nextflow's pbspro executor" {
	server=$(qstat -B -f | sed -n 's/^Server: //p')
	script .command.run '#PBS' "$(gate task)" '-l walltime=00:10:00' '-N nf-align_1' "-o $PWD/.command.log" '-j oe' \
		'-q work' '-l select=1:ncpus=2:mem=2048mb' '-l walltime=01:00:00' '-P acct'
	id=$(nextflow_submit -N nf-align_1)
	assert_equal "$id" "1.$server"
	wait_until is "$id:R" nextflow_pbs_states -f "@$server"
	assert_equal "$(nextflow_pbs_states -f work)" "$id:R"
	assert_attribute 1 Resource_List.walltime 00:10:00
	qdel "$id"
	wait_until is '' nextflow_pbs_states -f work

	script .command.run '#PBS' 'touch "ran$PBS_ARRAY_INDEX"; sleep 100' '-J 0-2' '-N nf-many' '-o /dev/null' '-j oe'
	id=$(nextflow_submit -N nf-many)
	for index in 0 1 2; do wait_until test -e "ran$index"; done
	qdel "${id/\[\]/[0]}" "${id/\[\]/[2]}"
	assert_ends '2[2]' 271
	assert_attribute '2[1]' job_state R
}

@test "Nextflow's pbs executor" {
	script .command.run '#PBS' "$(gate task)" '-N nf-align_1' "-o $PWD/.command.log" '-j oe' '-q work' \
		'-l nodes=1:ppn=2' '-l walltime=01:00:00' '-l mem=1.5gb' '-P acct'
	id=$(nextflow_submit -N nf-align_1)
	wait_until is "$id:R" nextflow_pbs_states -f -1 work
	open_gate task
	wait_until is "$id:C" nextflow_pbs_states -f -1
	[ -e .command.log ]

	script .command.run '#PBS' 'touch "ran$PBS_ARRAYID"; sleep 100' '-t 0-1' '-N nf-many' '-o /dev/null' '-j oe'
	id=$(nextflow_submit -N nf-many)
	for index in 0 1; do wait_until test -e "ran$index"; done
	assert_equal "$(nextflow_pbs_states -f -1 | cut -d ' ' -f 2)" "$id:R"
	qdel "${id/\[\]/[1]}"
	assert_ends '2[1]' 271
}

nextflow_sge_states() { qstat "$@" | awk 'NR > 2 && NF > 5 { print $1 ":" $5 }' | xargs; }

@test "Nextflow's sge executor" {
	export TICKQ_DIALECT=ge
	script .command.run '#$' 'trap "touch trapped; exit 140" TERM INT USR2; echo "$NSLOTS"; touch ready; sleep 100 & wait' \
		'-N nf-align_(1)' "-o $PWD/.command.log" '-j y' -terse -notify '-q work' '-pe smp 2' '-l h_rt=01:00:00' \
		'-l h_rss=2048M,mem_free=2048M'
	assert_equal "$(nextflow_submit -terse)" 1
	wait_until test -e ready
	wait_until is 1:r nextflow_sge_states -q work
	qdel 1
	wait_until is '' nextflow_sge_states
	[ -e trapped ]
	assert_equal "$(head -n 1 .command.log)" 2

	script .command.run '#$' 'touch "ran$SGE_TASK_ID"; sleep 100' '-t 1-2' '-N nf-many' '-o /dev/null' '-j y' -terse '-l slots=2'
	assert_equal "$(qsub - <.command.run 2>&1 3>&-)" 2.1-2:1
	for index in 1 2; do wait_until test -e "ran$index"; done
	qdel 2.1
	wait_until is 2:r nextflow_sge_states
}

# psij_poll ID...: a word for each. PSI/J gives up at state C, or at a status that is no number.
psij_poll() {
	local listing
	listing=$(qstat -f -F json -x "$@") || return
	jq -r '[.Jobs[$ARGS.positional[]] | if .job_state == "C" then error else . end |
		if .job_state != "F" then .job_state elif .Exit_status + 0 == 0 then "done"
		elif .Exit_status == 265 then "cancelled" else "failed" end] | join(" ")' --args "$@" <<<"$listing"
}

# psij_workflow DIRECTIVE...
psij_workflow() {
	local body ids=()
	for body in 'wc -l <"$PBS_NODEFILE" >ranks; echo "$PBS_JOBID" >id' 'exit 3' 'trap "" TERM; touch ready; sleep 100'; do
		script job.sh '#PBS' "$body" '-N="my.job"' -V -V '-A acct' '-q work' '-l walltime=0:10:0' '-o /dev/null' '-e /dev/null' "$@"
		ids+=("$(qsub "$PWD/job.sh" 3>&- | awk '{ print $NF }')")
	done
	wait_until test -e ready
	wait_until is 'done failed R' psij_poll "${ids[@]}"
	assert_equal "$(cat ranks id | xargs) $(attribute 1 Job_Name)" "2 ${ids[0]} my.job"
	assert_equal "$(qstat -u "$USER" | awk 'NR > 2 { print $1 ~ /./ ? $1 : "blank" }' | grep -e '^[0-9]' -e blank)" "${ids[2]}"
	qdel "${ids[2]}"
	wait_until is cancelled psij_poll "${ids[2]}"
}

@test "PSI/J's pbs executor" {
	psij_workflow '-l select=1:ncpus=2:mpiprocs=2:mem=1073741824' '-l place=scatter:exclhost'
}

@test "PSI/J's pbs_classic executor" {
	psij_workflow '-l nodes=1:ppn=2:gpus=1:mem=1073741824' -n
}

# ondemand_pbs ID KEY...: their values, or "completed".
ondemand_pbs() {
	local key listing
	if ! listing=$(qstat -f -t "$1" 2>&1); then
		[[ $listing =~ Unknown\ Job\ Id|Job\ has\ finished ]] && echo completed
		return
	fi
	for key in "${@:2}"; do sed -n "s/^ *$key = //p" <<<"${listing//$'\n\t'/}"; done | xargs
}

@test "Open OnDemand's pbspro adapter" {
	export PBS_DEFAULT=elsewhere
	first=$(qsub -h -- true)
	id=$(echo "cd $PWD; echo \"\$ONE \$TWO\"; $(gate app)" | qsub -h -r n -M me@localhost -m n -N sys-dashboard -S /bin/bash \
		-o "$PWD/output.log" -q work -p 5 -A acct -V -a 202001020304.05 -l walltime=01:00:00 -l ncpus=2 \
		-W "depend=after:$first,afterok:$first" -v ONE=1,TWO=2 -j oe 3>&-)
	assert_equal "$(ondemand_pbs "$id" job_state Job_Name Job_Owner Account_Name queue Resource_List.{ncpus,walltime})" \
		"H sys-dashboard $USER@$(attribute 2 Variable_List.PBS_O_HOST) acct work 2 01:00:00"
	qhold "$id"
	qrls "$first" "$id"
	wait_at_gate app
	wait_until is 'R localhost/0*2' ondemand_pbs "$id" job_state exec_host
	assert_file output.log '1 2'
	assert_equal "$(qselect -u "nobody,$USER") $(qselect -T)" "$id $id"
	assert_equal "$(pbsnodes -aSj -F json | jq -r '.nodes[] | .["ncpus f/t", "ngpus f/t", "state"]' | xargs)" '6/8 1/1 free'
	qdel "$id"
	wait_until is completed ondemand_pbs "$id"
	assert_equal "$(ondemand_pbs 99)" completed

	id=$(echo true | qsub -h -J 1-2)
	assert_equal "$(ondemand_pbs "$id" job_state)" 'H H H'
}

ondemand_sge_job() { qstat -r -xml -j "$1" | xml "${@:2}"; }

@test "Open OnDemand's sge adapter" {
	export TICKQ_DIALECT=ge
	assert_equal "$(echo "echo \"\$ONE \$TWO\"; $(gate app)" | qsub -h -r yes -v ONE=1 -v TWO=2 -V -wd "$PWD" -a 202001020304.05 \
		-P lab -p -5 -N dashboard -o output.log -e error.log -q work -l h_rt=01:00:00 3>&- | cut -d ' ' -f 1-3)" 'Your job 1'
	assert_equal "$(echo true | qsub -h -t 1-3 | cut -d . -f 1)" 'Your job-array 2'
	echo true | qsub -t 1-3 -hold_jid_ad 2
	assert_equal "$(qstat -r -xml -u "$USER" | xml \
		'job_info/job_list[JB_job_number="1"]/'{JB_name,JB_owner,JB_project,state,hard_req_queue,'hard_request[@name="h_rt"]'} \
		'job_info/job_list[JB_job_number="2"]/tasks')" "dashboard $USER lab hqw work 3600 1-3:1"
	qhold 1
	qrls 1
	wait_at_gate app
	assert_file output.log '1 2'
	[[ $(ondemand_sge_job 1 djob_info/element/{JB_job_number,JB_job_name,JB_owner,JB_submission_time,JB_ja_tasks//JAT_start_time}) =~ ^1\ dashboard\ $USER\ [0-9]{10}\ [0-9]{10}$ ]]
	qdel 1
	wait_for_end 1
	assert_contains "$(qstat -r -xml -j 1 || :)" '<unknown_jobs'
}
