#!/usr/bin/env bats
# Each limit that the manual states: at it, one over and far over, with memory and CPU time capped.
# With TICKQ_TEST_LARGE=1, also at those whose inputs take a gigabyte, or many seconds.
# shellcheck disable=SC2016 # the rows are evaluated later

load helpers
load table

MB=$((1024 * 1024))
cap_s=10 cap_mb=500

setup() {
	setup_instance
	export LC_ALL=C # in which bash is much faster with long words
	quiet_site
	printf '#!/bin/sh\ntrue\n' >job.sh
}

is_sanitized() { grep -q __asan_init "$TICKQ_BUILD/bin/qsub"; }

# ASan needs terabytes of address space, and several times as long.
cap() {
	if is_sanitized; then
		ulimit -S -t $((cap_s * 10))
	else
		ulimit -S -t "$cap_s" -v $((cap_mb * 1024))
	fi
}

# taken COMMAND-LINE N: with $n set so, it succeeds.
taken() {
	(cap && n=$(($2)) && eval "$1") >"$BATS_TEST_TMPDIR/said" 2>&1 && return
	echo "status $? for $2: $(tail -c 500 "$BATS_TEST_TMPDIR/said")" >&2
	return 1
}

# beyond COMMAND-LINE LIMIT FAR STATUS TEXT: one over and far over, it exits so and says the text.
beyond() {
	local n
	for n in $(($2 + 1)) $(($3)); do
		(cap && refuses "$1" "$4" "$5") || { echo "  for $n" >&2 && return 1; }
	done
}

# holds COMMAND-LINE LIMIT FAR STATUS TEXT: and at the limit it succeeds.
holds() { beyond "$@" && taken "$1" "$2"; }

repeat() { head -c "$1" /dev/zero | tr '\0' "${2:-x}"; }
copies() { yes -- "$2" | head -n "$1" | paste -sd "${3:-,}"; }
numbered() { seq -f "$2" -s "${3:-,}" "$1"; }

# sized N FILE: the file is N bytes long, and is a comment but for what it had. A huge one is holes.
sized() {
	local most=$((100 * MB))
	[ -e "$2.head" ] || { touch "$2" && cp "$2" "$2.head"; }
	{ cat "$2.head" && repeat $(($1 < most ? $1 : 0)) '#'; } >"$2" && truncate -s "$1" "$2" && echo "$2"
}

# The options go in a directive, which may be longer than an argument. The job must be shown too.
submit_with() {
	local id
	id=$(printf '%s %s\ntrue\n' "$1" "${*:2}" | qsub) && qstat -f "$(grep -oE '[0-9]+(\[\])?' <<<"$id" | head -n 1)"
}
pbs() { submit_with '#PBS' "$@"; }
ge() { submit_with '#$ -terse' "$@"; }

# deep N: a folder whose path has N bytes, made if it can be.
deep() {
	local path
	path=$PWD/$(yes "$(repeat 199)" | head -c $(($1 - ${#PWD} - 2)) | tr '\n' /)x
	[ "$1" -gt 4095 ] || mkdir -p "$path"
	echo "$path"
}

large_site() {
	configure 'autostart = false' 'resource "seat" { count = 1000000000 }' \
		'node "n[1-100]" { cores = 10000  gpus = 1000  memory = "1pb"  address = "127.0.0.1" }'
}

@test "a script, its arguments and its environment reach the job whole" {
	printf '#!/bin/sh\necho $(wc -c <"$0"); exit\n' >big.sh
	each holds <<-'END'
		qsub -o size $(sized $n big.sh) | 16 * MB | 1000 * MB | 1 | 16mb
		{ yes '#PBS -o count'|head -n $n; echo echo counted; }|qsub | 10000 | 500000 | 1 | 10000
		qsub -o words -- sh -c 'echo $#' $(seq $((n - 6))) | 20000 | 50000 | 166 | 20000
		printf '#PBS -o one -v A=%s\necho ${#A}\n' "$(repeat $((n - 2)))"|qsub | 131071 | MB | 166 | 131071
	END
	refuses 'cap && qsub /dev/zero' 1 16mb
	run_all_jobs
	prints 'cat size count words one' '16777216 counted 19993 131069'
}

@test "the environment as a whole" {
	local own
	qsub -h job.sh
	own=$(qstat -f -F json 1 | jq -r '.Jobs[].Variable_List | del(.PBS_O_QUEUE) | to_entries[] | "\(.key)=\(.value)"')
	entries() { numbered $(($1 - $(wc -l <<<"$own"))) V%g=1; }
	bytes() {
		repeat $(($1 - $(wc -c <<<"$own") - 10 * 3)) >values && split -n 10 -a 1 values part. &&
			for part in part.?; do echo "${part#*.}=$(<"$part")"; done | paste -sd ,
	}
	each holds <<-'END'
		printf '#PBS -S /bin/sh -o entries -v %s\nenv\n' "$(entries $n)"|qsub | 20000 | 20000 + 2 | 166 | 20000
		printf '#PBS -S /bin/sh -o bytes -v %s\nenv\n' "$(bytes $n)"|qsub | MB | 1300000 | 166 | 1048576
	END
	refuses 'cap && pbs -v $(entries 200000)' 1 20000
	qdel 1
	run_all_jobs
	assert_equal "$(grep -c '^V[0-9]*=1$' entries)" $((20000 - $(wc -l <<<"$own")))
	assert_equal "$(grep '^[a-j]=x' bytes | wc -c)" $((MB - $(wc -c <<<"$own")))
}

@test "names and paths" {
	each holds <<-'END'
		pbs -N $(repeat $n) | 230 | 100000 | 1 | 230
		pbs -q $(repeat $n) | 128 | 100000 | 166 | 128
		pbs -P $(repeat $n) | 128 | 100000 | 166 | 128
		pbs -A $(repeat $n) | 4000 | 100000 | 166 | 4000
		pbs -o $(repeat $n) | 255 | 3000 | 1 | 255
		pbs -o $(deep $((n - 2)))/o | 4000 | 4090 | 166 | 4000
		ge -wd $(deep $n) | 4000 | 4090 | 1 | 4000
	END
	run_all_jobs
	prints "qstat -x -f -F json | jq -c '[.Jobs[].Exit_status] | unique'" '[0]'
}

@test "the lists of a job" {
	qsub -h -J 1-100000 job.sh
	each holds <<-'END'
		pbs -l $(numbered $n r%g=1) | 1000 | 50000 | 188 | 1000
		ge -l $(numbered $n r%g=1) | 1000 | 50000 | 1 | 1000
		pbs -W depend=afterok:$(numbered $n 1[%g] :) | 20000 | 100000 | 166 | 20000
		ge -hold_jid $(numbered $n name%g) | 1000 | 20000 | 1 | job names than the limit of 1000
		ge -hold_jid $(repeat $n) | 230 | 100000 | 1 | longer than the limit of 230
		pbs -M $(numbered $n u%g@example.org) | 20 | 200 | 166 | limit of 20
		pbs $(numbered $n '--reads /r%g' ' ') | 1000 | 10000 | 166 | 1000
		pbs $(numbered $n '--writes /w%g' ' ') | 1000 | 10000 | 166 | 1000
		pbs --renew $n | 100 | 1 << 62 | 166 | 100
		ge -ac a=$(repeat $((n - 2))) | 3960 | 100000 | 1 | 3960
		: >none && qsub $(copies $n '-@ none' ' ') job.sh | 32 | 10000 | 2 | 32 files
		qsub -@ $(sized $n options) job.sh | MB | 1000 * MB | 14 | 1mb
	END
}

@test "what a job asks for" {
	large_site
	each holds <<-'END'
		pbs -l select=$n | 65536 | 1 << 62 | 166 | 65536
		ge -pe mpi $n | 65536 | 1 << 62 | 1 | 65536
		pbs -l select=$(copies $n 1 +) | 1024 | 100000 | 188 | 1024
		pbs -l select=$((n / 10000 - 1)):ncpus=10000+ncpus=$((10000 + n % 10000)) | 1000000 | 60000 * 10000 | 188 | 1000000
		pbs -l select=1:ncpus=1:mpiprocs=$n | 1000000 | 1 << 62 | 166 | 1000000
		pbs -l select=$((n / 1000 - 1)):ngpus=1000+ngpus=$((1000 + n % 1000)) | 100000 | 60000 * 1000 | 188 | 100000
		pbs -l select=$n:mem=1pb | 64 | 65536 | 188 | 64pb
		pbs -l seat=$n | 1000000000 | 1 << 62 | 166 | 1000000000
		pbs -l walltime=$n | 100 * 365 * 86400 | 1 << 62 | 166 | 100 years
		ge -l h_rt=$n | 100 * 365 * 86400 | 1 << 62 | 1 | 100 years
	END
	configure 'autostart = false' 'node "localhost" { cores = 5000  properties = {a, b, c, d, e} }'
	holds 'pbs -l select=$(copies $((n - 4096)) 1:e=1+ "\0")$(copies $((5120 - n)) 1 +),a=1,b=1,c=1,d=1' 4096 5000 188 4096
}

@test "arrays, and naming their tasks" {
	each holds <<-'END'
		qsub -h -J 1-$n job.sh | 10000000 | 2147483647 | 188 | 10000000
		qsub -h -J $(seq -s , 1 2 $((2 * n))) job.sh | 10000 | 20000 | 188 | 10000
		qsub -J $((n - 1))-$n job.sh | 2147483647 | 1 << 62 | 2 | 2147483647
		jobinfo "1[1-$n]" | 100 | 10000 | 2 | 100 jobs
	END
	each refuses <<-'END'
		cap && qdel '1[1-100001]' | 2 | 100000
		cap && qsub -J 1-5:2147483648 job.sh | 2 | has a step larger than
		cap && qdel '1[1-2147483647]' | 2 | 100000
		cap && qstat '2[1-9999]' | 2 | 3000000
		cap && qdel $(seq -f 2[%g] 2 2 20000) | 2 | 3000000
	END
	qdel '1[]' '2[]'
	run_all_jobs
	prints "attribute '3[2147483647]' Exit_status" 0
}

@test "the configuration" {
	try() { configure 'autostart = false' "$@" && qsub --dry-run job.sh; }
	each holds <<-'END'
		sized $n "$TICKQ_HOME/tickq.conf" >/dev/null && qsub --dry-run job.sh | 4 * MB | 1000 * MB | 1 | 4mb
		try "$(numbered $n 'user u%g {}' ' ')" | 5000 | 50000 | 1 | 5000
		try "node \"n[1-$n]\" { cores = 1 }" | 100000 | 1 << 40 | 1 | 100000
		try "node $(repeat $n) { cores = 1 }" | 253 | 100000 | 1 | 253
		try "node n { cores = $n }" | 1000000 | 1 << 62 | 1 | 1000000
		try "node n { cores = 1  memory = ${n}pb }" | 64 | 1 << 62 | 1 | 64pb
		try "user $(repeat $n) {}" | 128 | 100000 | 1 | 128
		try "user u { shares = $n }" | 1000000000 | 1 << 62 | 1 | 1000000000
		try "resource r { count = $n }" | 1000000000 | 1 << 62 | 1 | 1000000000
		try "limit user { running_jobs = $n }" | 1000000000 | 1 << 62 | 1 | 1000000000
		try "weight_bypass = $n" | 10 ** 12 | 1 << 62 | 1 | 1e12
		try "project p { points = $n }" 'default_project = p' | 10 ** 12 | 1 << 62 | 1 | 1000000000000
		try "points_per_core = $n" | 10 ** 9 | 1 << 62 | 1 | 1000000000
		try 'node n { cores = 1 }' "$(numbered $n 'jobtype t%g {}' ' ')" | 64 | 4000 | 1 | 64
	END
}

@test "the other commands" {
	quiet_site 'project "p" { points = 1 }' 'default_project = "p"' 'points_per_core = 0'
	printf '1 0 0 1 1 -1 -1 1 1\n' >log
	lasting() { echo "2 $(($1 - 1)) 0 1 1 -1 -1 1 1" | cat log - | qsim --procs 1 --save - -; }
	qsim --procs 1 --save saved log >/dev/null
	beyond 'jsub $(copies $n job.sh " ")' 1000 20000 2 1000
	each holds <<-'END'
		joblog -o $(copies $n name) | 40 | 20000 | 2 | at most 40
		printf 'list server%*s\n' $((n - 11)) ''|qmgr | 65536 | 10 * MB | 1 | 65536
		pbsnodes -C $(repeat $n) localhost | 4000 | 100000 | 2 | 4000
		pbs_rsub -R 209901010000 -D 60 -U $(copies $n $(id -un)) | 1000 | 10000 | 166 | 1000
		qadm tickets user $(id -un) $n | 1000000000 | 1 << 62 | 166 | 1000000000
		qadm points grant p 1 --why $(repeat $n) | 4000 | 100000 | 2 | 4000
		qsim --procs $n log | 1000000 | 1 << 62 | 2 | 1000000
		qreport $(copies $n saved ' ') | 4 | 1000 | 2 | 4
		lasting $n|qreport --step year - | 100 * 365 * 86400 | 10 ** 10 | 2 | 100 years
		lasting $((n * 86400))|qreport --step day - | 5000 | 30000 | 2 | 5000
		sized $n ~/.sge_qstat >/dev/null && TICKQ_DIALECT=ge qstat | 65536 | 1000 * MB | 1 | 64kb
	END
}

@test "large files are refused unread" {
	each beyond <<-'END'
		qsim $(sized $n log) | 1024 * MB | 100000 * MB | 1 | 1gb
		qreport $(sized $n saved) | 1024 * MB | 100000 * MB | 1 | 1gb
		qadm points import $(sized $n pacct) | 1024 * MB | 100000 * MB | 166 | 1gb
		truncate -s $n old && qadm import old | 64 * MB | 100000 * MB | 166 | 64mb
		truncate -s $n in.gjf && g16sub --check in.gjf >/dev/null | 64 * MB | 100000 * MB | 1 | 64mb
	END
}

molecule() { printf '%s\n' '# hf' '' title '' '0 1' He ''; }
check() { cat >in.gjf && g16sub --check in.gjf >/dev/null; }

@test "Gaussian inputs" {
	nest() { for ((i = 1; i < $1; i++)); do echo "@level$((i + 1))" >"level$i"; done && : >"level$1"; }
	touch empty
	for i in {1..9}; do yes "@wide$((i + 1))" | head -n 20 >"wide$i"; done
	touch wide10
	refuses 'cap && check <wide1' 1 '10000 @ lines'
	each holds <<-'END'
		{ molecule; yes @empty|head -n $n; }|check | 10000 | 100000 | 1 | 10000 @ lines
		nest $n && { molecule; echo @level1; }|check | 10 | 100 | 1 | 10 deep
		{ seq -f %%chk=%g $n; molecule; }|check | 998 | 10000 | 1 | 998
		{ printf '#'; yes sp|tr '\n' ,|head -c $n; molecule|sed 1s/.*//; }|check | MB | 10 * MB | 1 | 1mb
		{ molecule; yes -- $'--Link1--\n# geom=allcheck\n'|head -n $((3 * n - 3)); }|check | 10000 | 100000 | 1 | 10000 steps
		molecule >$(repeat $((n - 4))).gjf && g16sub --check $(repeat $((n - 4))).gjf >/dev/null | 220 | 255 | 1 | 220
	END
	each beyond <<-'END'
		{ molecule; repeat $((n - 7)) '\n'; }|check | 2000000 | 60000000 | 1 | 2000000 lines
		g16sub --check $(copies $n in.gjf ' ') | 1000 | 20000 | 2 | 1000
	END
}

large() {
	[ -n "${TICKQ_TEST_LARGE:-}" ] || skip 'it needs TICKQ_TEST_LARGE=1'
	cap_s=120 cap_mb=6000
}

@test "large: many jobs, tasks and reservations" {
	large
	qsub -h -J 1-100000 job.sh
	qsub -h -J "$(seq -s , 1 2 20000)" job.sh
	holds 'qdel $(seq -f 2[%g] 1 2 $((2 * n)))' 150 10000 2 3000000
	assert_contains "$(attribute 2 array_state_count)" "Queued:9850 "
	molecule >in.gjf
	each taken <<-'END'
		qstat "1[1-$n]" | 100000
		qdel "1[1-$n]" | 100000
		jsub $(copies $n job.sh ' ') | 1000
		g16sub --check $(copies $n in.gjf ' ') | 1000
	END
	for year in {2040..2059}; do
		for minute in {10..59}; do pbs_rsub -R "${year}010100$minute" -D 60 >/dev/null; done
	done
	refuses 'pbs_rsub -R 209901010000 -D 60' 166 '1000 reservations'
}

@test "large: files and logs at their limits" {
	large
	each taken <<-'END'
		{ molecule; repeat $((n - 7)) '\n'; }|check | 2000000
		{ molecule; yes "!$(repeat 999)"; }|head -c $n|check | 64 * MB
		{ echo 'create node n1'; yes "#$(repeat 999)"; }|head -c $n >old && qadm import old | 64 * MB
		{ echo '1 0 0 1 1 -1 -1 1 1'; yes ";$(repeat 999)"; }|head -c $n >log && qsim --procs 1 log | 1024 * MB
	END
	holds "yes '1 0 0 1 1 -1 -1 1 1'|head -n \$n >log && qsim --to 0 --export log" 20000000 50000000 1 20000000
}

# accounting N: so many bytes of process accounting, in which each process took a hundredth of a second.
accounting() {
	python3 - "$1" <<-'END'
		import os, struct, sys
		record = struct.Struct("=BBH6If8H16s")
		version = 3 if sys.byteorder == "little" else 0x83
		for i in range(int(sys.argv[1]) // record.size):
		    sys.stdout.buffer.write(record.pack(0, version, 0, 0, os.getuid(), 0, 4000000 + i % 100000, 1,
		        1700000000 + i, 100.0, 1, 0, 0, 0, 0, 0, 0, 0, b"ls"))
	END
}

@test "large: process accounting at its limit" {
	large
	quiet_site 'default_project = "p"' 'project "p" { points = 200000 }' 'front_end_points = 3600'
	accounting $((1024 * MB)) >pacct
	taken 'qadm points import pacct' 0
	assert_contains "$(<"$BATS_TEST_TMPDIR/said")" '46:36:12 of CPU time in pacct'
}

# grown N COMMAND...: it is run once the history has so many jobs, all like the first.
grown() {
	local count
	for ((count = $(qselect -x | tail -n 1 | cut -d . -f 1); count < $1; )); do
		count=$((count + 100000 < $1 ? count + 100000 : $1))
		forge history "$count"
	done
	"${@:2}"
}

@test "large: joblog and qreport of a long history" {
	large
	qsub job.sh
	run_all_jobs
	taken 'grown $n joblog' 250000
	assert_equal "$(grep -c job.sh "$BATS_TEST_TMPDIR/said")" 250000
	beyond 'grown $n joblog' 250000 1500000 2 250000
	taken 'grown $n qreport' 1500000
	assert_contains "$(<"$BATS_TEST_TMPDIR/said")" 1,500,000
	beyond 'grown $n qreport' 1500000 2000000 1 1500000
}

@test "large: joblog of much text" {
	large
	qsub -A "$(repeat 4000)" -- true "$(repeat 3995)"
	run_all_jobs
	# A row keeps its account and its command, and under 300 bytes more.
	taken 'grown $n joblog -o jobid,command' '64 * MB / 8300'
	beyond 'grown $n joblog -o jobid,command' '64 * MB / 8000' 100000 2 64mb
}
