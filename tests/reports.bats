#!/usr/bin/env bats
# Troubles that users of other batch systems have reported. Those that need a remote node are in
# ssh.bats.
# shellcheck disable=SC2016 # scripts are expanded by the job

load helpers
load scenes

@test "a job runs on a host whose name resolves to nothing" {
	pretend PRETEND_HOST=nameless.invalid
	id=$(echo true | qsub 3>&-)
	assert_equal "$id" 1.nameless
	assert_ends "$id" 0
}

@test "after the host name changes old ids still work and new jobs run" {
	pretend PRETEND_HOST=before.invalid
	doomed=$(submit true -h)
	kept=$(submit true -h)
	wait_until none_running sched
	pretend PRETEND_HOST=after.invalid
	assert_contains "$(qstat)" "$doomed"
	qdel "$doomed"
	assert_attribute "$doomed" substate 91
	qrls "$kept"
	assert_ends "$kept" 0
	assert_ends "$(submit 'echo "$PBS_O_HOST"' -o out)" 0
	assert_contains "$(cat out)" after
}

@test "when jobs wait and nothing schedules, qstat says when the last pass was and what to do" {
	local_node 'cores = 1' 'autostart = false'
	submit_gated job
	submit true
	run -0 qstat
	assert_contains "$output" 'no scheduling pass has ever run'
	assert_contains "$output" 'run "sched'

	sched --until-idle 3>&- &
	wait_at_gate job
	run -0 qstat
	[[ $output != *schedul* ]]

	signal_own KILL sched
	wait_until none_running sched
	run -0 qstat
	assert_contains "$output" 'no scheduler is running, and the last scheduling pass was at 2'
	assert_contains "$output" 'run "sched'
}

@test "output is at its final path while the job runs, and survives the death of its shepherd" {
	id=$(submit "echo to-out; echo to-err >&2; $(gate job)" -N job)
	wait_at_gate job
	assert_file job.o1 to-out
	assert_file job.e1 to-err
	signal_own KILL tickq-shepherd
	wait_for_end "$id"
	assert_file job.o1 to-out
	assert_equal "$(head -n 1 job.e1)" to-err
}

@test "a missing output folder is named at once, and one that vanishes later fails the job" {
	run --separate-stderr qsub -o missing/x -- /bin/true
	[ "$status" -ne 0 ]
	# shellcheck disable=SC2154 # run sets it
	assert_contains "$stderr" missing
	assert_equal "$output$(qselect -x)" ''

	mkdir logs
	id=$(submit 'touch ran' -h -o logs/x)
	rmdir logs
	qrls "$id"
	assert_ends "$id" -1
	assert_contains "$(attribute "$id" comment)" "$PWD/logs/x"
	assert_absent ran
}

@test "a script with CRLF, a BOM or en-dashes runs as the clean one would, and is not changed" {
	printf '#!/bin/bash\n#PBS -N tidy\n#PBS -l walltime=100\necho "$PBS_JOBNAME"\n' >clean
	sed 's/$/\r/' clean >crlf
	sed '1s/^/\xef\xbb\xbf/' clean >bom
	sed 's/ -/ \xe2\x80\x93/' clean >dashes
	cksum crlf bom dashes >sums
	for script in crlf bom dashes; do
		id=$(qsub -j oe -o "$script.out" "$script" 3>&-)
		assert_ends "$id" 0
		assert_file "$script.out" tidy
		assert_attribute "$id" Resource_List.walltime 00:01:40
	done
	assert_file sums "$(cksum crlf bom dashes)"
}

@test "a bash script, a Python script and one with no #! line all run without -S" {
	printf '#!/bin/bash\nwords=(a bash); echo "${words[1]}"\n' >bash.job
	printf '#!/usr/bin/env python3\n#PBS -N py\nprint("py" + "thon")\n' >python.job
	printf 'echo plain\n' >plain.job
	for kind in bash python plain; do
		assert_ends "$(qsub -j oe -o "$kind.out" "$kind.job" 3>&-)" 0
		assert_file "$kind.out" "$kind"
	done
}

@test "-V brings functions, commas, quotes and newlines byte for byte" {
	# shellcheck disable=SC2317 # the job calls it
	greet() {
		cat <<-END
			one; "$1"
			two,
		END
	}
	export -f greet
	export VALUE=$'a,b=c "d" \'e\' \\ $(f) `g`\n\ttwo\xff\n'
	assert_ends "$(submit 'greet you; printf %s "$VALUE" >value' -V -j oe -o out)" 0
	assert_file out "$(greet you)"
	printf %s "$VALUE" | cmp - value
}

@test "a double-forked child that ignores TERM is gone before its core is used again" {
	local_node 'cores = 1'
	for ending in exit qdel walltime; do
		id=$(submit "$(stubborn_child $ending.child); $(gate $ending)")
		wait_at_gate $ending
		next=$(submit "[ -s $ending.child ] && [ ! -e /proc/\$(cat $ending.child) ]")
		case $ending in
		exit) open_gate exit && assert_ends "$id" 0 ;;
		qdel) qdel "$id" && assert_ends "$id" 271 ;;
		walltime) qalter -l walltime=1 "$id" && assert_ends "$id" -29 ;;
		esac
		assert_ends "$next" 0
	done
}

@test "each waiting job has one sentence with the resource, what is asked and free, and its start" {
	local_node 'cores = 4 memory = "8gb" gpus = 1'
	running=$(submit_gated job -l select=1:ncpus=3:mem=6gb:ngpus=1,walltime=1:00:00)
	wait_at_gate job
	cores=$(submit true -l ncpus=2)
	memory=$(submit true -l mem=4gb)
	gpus=$(submit true -l select=1:ngpus=1)
	wait_for_comment "$gpus" 'needs 1 GPU, and 0 are free'
	wait_for_comment "$memory" 'needs 4gb of memory, and 2gb is free'
	wait_for_comment "$cores" 'needs 2 cores, and 1 is free; estimated start '
	assert_equal "$(date -d "$(attribute "$cores" estimated.start_time)" +%s)" \
		$(($(date -d "$(attribute "$running" stime)" +%s) + 3600))
	start=$(date -d "$(attribute "$cores" estimated.start_time)" '+%F %T')
	assert_equal "$(qstat -sw "$gpus" | tail -n 1)" \
		"   Not Running: needs 1 GPU, and 0 are free; estimated start $start"
}

@test "a request that can never fit is refused at once with both numbers" {
	local_node 'cores = 8 memory = "16gb" gpus = 2'
	while read -r request asked present; do
		assert_refused 188 "$asked" qsub -l "select=1:$request" -- /bin/true
		assert_contains "${stderr//$asked/}" "$present"
	done <<-END
		ncpus=64 64 8
		mem=100gb 100gb 16gb
		ngpus=3 3 2
	END
	assert_equal "$(qselect -x)" ''
}

@test "afterok on a finished job runs at once if it succeeded, and ends naming it if it failed" {
	good=$(submit true)
	bad=$(submit false)
	assert_ends "$good" 0
	assert_ends "$bad" 1
	assert_ends "$(submit true -W "depend=afterok:$good")" 0
	id=$(submit 'touch ran' -W "depend=afterok:$bad")
	wait_for_end "$id"
	assert_contains "$(attribute "$id" comment)" "afterok:$bad"
	assert_absent ran
}

@test "mapping 100 GB and touching 50 MB passes a limit of 1 GB" {
	cat >job.py <<-END
		#!/usr/bin/env python3
		import mmap, time
		maps = [mmap.mmap(-1, 1 << 30, flags=mmap.MAP_PRIVATE, prot=mmap.PROT_READ) for _ in range(100)]
		touched = b"x" * (50 << 20)
		time.sleep(0.5)
	END
	id=$(qsub -l mem=1gb job.py 3>&-)
	assert_ends "$id" 0
	used=$(attribute "$id" resources_used.mem)
	((${used%kb} >= 50 * 1024 && ${used%kb} < 200 * 1024))
}

@test "two jobs of 6 GB never share a node of 8 GB, and qstat shows a job's total" {
	local_node 'cores = 4 memory = "8gb"'
	first=$(submit_gated first -l select=2:mem=3gb)
	second=$(submit true -l mem=6gb)
	wait_at_gate first
	wait_for_comment "$second" 'needs 6gb of memory, and 2gb is free'
	assert_attribute "$first" Resource_List.mem 6gb
	assert_contains "$(qstat -a "$first")" ' 6gb '
	open_gate first
	assert_ends "$second" 0
}

@test "after a memory or walltime kill the error file and the record give the limit and the use" {
	local_node 'cores = 2'
	slow=$(submit 'sleep 300' -e slow.err -l walltime=1)
	big=$(submit "python3 -c 'import time; x = b\"x\" * (100 << 20); time.sleep(300)'" -e big.err -l mem=40mb)
	assert_ends "$slow" -29
	[[ $(cat slow.err) =~ '=>> PBS: job killed: '(walltime ([0-9]+) exceeded limit 1)$ ]]
	((BASH_REMATCH[2] > 1))
	assert_contains "$(attribute "$slow" comment)" "${BASH_REMATCH[1]}"

	assert_ends "$big" -27
	[[ $(cat big.err) =~ '=>> PBS: job killed: '(mem ([0-9]+)kb exceeded limit 40960kb)$ ]]
	((BASH_REMATCH[2] > 40960))
	assert_contains "$(attribute "$big" comment)" "${BASH_REMATCH[1]}"
}

@test "on two GPUs two jobs get 0 and 1, a third waits, and a job with none sees none" {
	local_node 'cores = 4 gpus = 2'
	export CUDA_VISIBLE_DEVICES=0,1
	for name in a b c; do
		id=$(submit "echo \"\$CUDA_VISIBLE_DEVICES\"; $(gate $name)" -V -o $name -l select=1:ngpus=1)
	done
	wait_at_gate a
	wait_at_gate b
	assert_equal "$(cat a b)" $'0\n1'
	wait_for_comment "$id" 'needs 1 GPU, and 0 are free'
	assert_ends "$(submit 'echo "[${CUDA_VISIBLE_DEVICES-unset}]"' -V -o none)" 0
	assert_file none '[]'
	open_gate b
	wait_at_gate c
	assert_file c 1
}

@test "a short job is never unknown, and has its exit status as soon as it stops running" {
	for _ in {1..10}; do
		id=$(submit 'exit 3')
		deadline=$((SECONDS + PATIENCE))
		while record=$(qstat -xf "$id") && [[ $record == *'job_state = '[QR]* ]]; do
			[ $SECONDS -lt $deadline ]
		done
		assert_contains "$record" 'job_state = F'
		assert_contains "$record" 'Exit_status = 3'
	done
}

@test "JSON parses whatever the names and the environment, and any id that qstat prints works in qdel" {
	pretend PRETEND_HOST=a-host-name-that-is-far-too-long-for-any-column.invalid
	local_node 'cores = 1' 'autostart = false'
	export AWKWARD=$'"quoted", back\\slash\n\t\e[31m é' BROKEN=$'\xff\xfe' NUMBER=007 HUGE=1e999
	names=('say"what' 'back\slash' 12345 'naïve{,}')
	for name in "${names[@]}"; do
		submit true -V -N "$name" >>ids
	done
	submit true -V -J 1000000-1000001 >>ids
	xargs -d '\n' qstat -f -F json <ids >jobs.json
	python3 -m json.tool jobs.json >/dev/null
	assert_equal "$(jq -r '.Jobs | keys_unsorted[]' jobs.json)" "$(cat ids)"
	assert_equal "$(jq -r '.Jobs[].Job_Name | strings' jobs.json)" "$(printf '%s\n' "${names[@]}" STDIN)"
	assert_equal "$(jq -r '[.Jobs[].Variable_List.AWKWARD] | unique[]' jobs.json)" "$AWKWARD"

	for layout in -t -at -wt -awt; do
		qselect | xargs -r qdel
		submit true
		submit true -J 1000000-1000001
		qstat "$layout" | awk '/^[0-9]/ { print $1 }' >printed
		has_lines printed 4
		for line in 1 3 2; do
			qdel "$(sed -n ${line}p printed)"
		done
		assert_equal "$(qselect)" ''
	done
}
