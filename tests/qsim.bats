#!/usr/bin/env bats
# qsim, and what it shows of the policy over weeks.
# shellcheck disable=SC2016 # the dollars are for awk and jq

load helpers
load table

EXAMPLES=$BATS_TEST_DIRNAME/../conf/examples
DAY=86400

# log PROCS 'SUBMIT RUN CORES [REQUEST [USER [GROUP [QUEUE]]]]'...: writes the file log.
log() {
	printf '%s\n' "${@:2}" | as_swf "$1" >log
}

as_swf() {
	awk -v procs="$1" 'BEGIN { print "; MaxProcs:", procs }
		{ print NR, $1, -1, $2, $3, -1, -1, $3, (NF > 3 ? $4 : $2), -1, 1, (NF > 4 ? $5 : 1),
			(NF > 5 ? $6 : 1), -1, (NF > 6 ? $7 : -1), -1, -1, -1 }'
}

# Each of fcfs, easy and conservative starts these differently.
five_jobs() { log 4 '0 100 3' '1 100 2' '2 100 4' '3 300 1 300 2 2' '4 50 1 50 2 2'; }

site() { printf '%s\n' "$@" >site.conf; }

# csv FIELD ARGUMENT...: that field of every job, on one line.
csv() { qsim --starts - "${@:2}" | tail -n +2 | cut -d, -f"$1" | paste -sd ' '; }
starts() { csv 2 "$@"; }

# json FILTER ARGUMENT...
json() { qsim --json "${@:2}" | jq -cS "$1"; }

# awk's own rand() differs from one awk to the next.
RANDOM_BELOW='function below(n) { seed = (seed ? seed : 1) * 16807 % 2147483647; return seed % n }'

@test "each named policy starts five jobs as worked out on paper" {
	five_jobs
	each prints <<-'END'
		starts --policy fcfs log | 0 100 200 300 300
		starts --policy easy log | 0 100 303 3 100
		starts --policy conservative log | 0 100 200 300 4
	END
}

@test "a named policy is only a group of settings" {
	five_jobs
	site 'policy = "easy"' 'backfill = false'
	assert_equal "$(starts --config site.conf log)" "0 100 200 300 300"
	site 'policy = "easy"' 'reservation_depth = 2'
	assert_equal "$(starts --config site.conf log)" "0 100 200 300 4"
}

@test "backfill goes by the request, and a run is cut to it" {
	log 2 '0 100 1' '1 100 2' '2 10 1 99' '3 500 1 97'
	assert_equal "$(starts --policy easy log)" "0 100 200 3"
	assert_equal "$(csv 4 --policy easy log)" "100 200 210 100"
}

@test "default is what an empty configuration runs, and favours who has used less" {
	log 1 "0 $DAY 1" '1 100 1 100 1' '2 100 1 100 2'
	site
	each prints <<-END
		starts --policy easy log | 0 $DAY $((DAY + 100))
		starts log | 0 $((DAY + 100)) $DAY
		starts --policy default log | 0 $((DAY + 100)) $DAY
		starts --config site.conf log | 0 $((DAY + 100)) $DAY
	END
}

@test "fcfs and easy start every job of KTH when the oracle does" {
	traces=$BATS_TEST_DIRNAME/../../shared/traces
	kth=$traces/KTH-SP2-1996-2.1-cln.swf.gz
	[ -e "$kth" ] || skip "there is no ../shared/traces"
	command -v python3 >/dev/null || skip "the oracle needs python3"
	for policy in fcfs easy; do
		python3 "$traces/easy_oracle.py" "$kth" "$policy" --starts expected >expected.json
		qsim --policy "$policy" --json --starts got.csv "$kth" >got.json
		awk -F, 'NR > 1 && $2 != "" { print $1, $2 }' got.csv | cmp - expected
		[ "$(wc -l <expected)" -gt 28000 ]
		jq -e --slurpfile got got.json 'all(to_entries[]; $got[0][.key] == .value)' expected.json
	done
}

@test "a log may be piped, packed, out of order or saved on Windows" {
	five_jobs
	gzip -k log
	tac log >reversed
	{ printf '\xef\xbb\xbf' && sed 's/ /\t/g; s/$/\r\n/' log; } >windows
	each prints <<-'END'
		starts --policy easy - <log | 0 100 303 3 100
		starts --policy easy log.gz | 0 100 303 3 100
		starts --policy easy - <log.gz | 0 100 303 3 100
		starts --policy easy reversed | 0 100 303 3 100
		starts --policy easy windows | 0 100 303 3 100
	END
}

@test "nodes come from the configuration, and --procs makes a flat pool" {
	log 100 '0 100 3' '0 100 3' '0 100 2'
	site 'node "n[1-2]" { cores = 4 }'
	each prints <<-'END'
		json .procs log | 100
		json .procs --config site.conf log | 8
		starts --config site.conf log | 0 0 100
		starts --config site.conf --procs 8 log | 0 0 0
		starts --procs 3 log | 0 100 200
	END
}

@test "a job goes to its logged queue, or else to the first that takes it" {
	log 4 '0 10 1' '0 1000 1' '0 10 1 10 1 1 7'
	site 'queue "short" { max_walltime = "1m" }' 'queue "long" { }' 'queue "7" { }'
	assert_equal "$(csv 10 --config site.conf log)" "short long 7"
}

@test "a failure sends jobs back, and the machine drains into maintenance" {
	log 4 '0 100 4' '0 40 4'
	echo '50 150 all failure' >failure
	printf '# announced\n50 150 all maintenance\n' >maintenance
	each prints <<-'END'
		starts --policy easy --outages failure log | 150 250
		json .requeued --policy easy --outages failure log | 1
		starts --policy easy --outages maintenance log | 150 0
		json .requeued --policy easy --outages maintenance log | 0
		json .utilisation --policy easy --outages maintenance log | 0.56
		json .corrected_utilisation --policy easy --outages maintenance log | 0.9333
	END
}

@test "an outage of some nodes or processors spares the rest" {
	log 4 '0 100 2' '0 100 2'
	site 'node "n[1-2]" { cores = 2 }'
	echo '50 10m n1' >named
	echo '50 10m n[1,2]' >listed
	echo '50 10m 2' >counted
	each prints <<-'END'
		starts --config site.conf --outages named log | 100 0
		starts --config site.conf --outages listed log | 600 600
		starts --config site.conf --outages counted log | 600 600
		starts --outages counted log | 0 100
	END
}

@test "the machine drains into the configuration's weekly maintenance" {
	# A log with no date begins on a Monday.
	log 1 '0 7200 1' '0 600 1' "$((7 * DAY)) 7200 1"
	site 'maintenance "weekly" { start = "Mon 01:00"  duration = "30m" }'
	assert_equal "$(starts --config site.conf log)" "5400 0 $((7 * DAY + 5400))"
}

@test "filters choose jobs, and --load changes their pace" {
	log 8 '0 1 1' '60 1 4' '120 1 2' '180 1 1'
	each prints <<-'END'
		csv 1 --from 1m log | 2 3 4
		csv 1 --to 2m log | 1 2
		csv 1 --widest 2 log | 1 3 4
		csv 1 --from 60 --to 180 --widest 2 log | 3
		starts --load 2 log | 0 30 60 90
		starts --load 0.5 --from 1m log | 60 180 300
	END
}

@test "--min-queue draws jobs early" {
	log 1 '0 100 1' '1000 100 1' '2000 100 1' '3000 100 1'
	each prints <<-'END'
		starts log | 0 1000 2000 3000
		starts --min-queue 1 log | 0 100 200 300
		csv 3 --min-queue 1 log | 0 0 100 200
		csv 3 --min-queue 2 log | 0 0 0 100
	END
}

@test "--qos marks that part of the jobs, and they run last" {
	yes '0 10 1' | head -n 1000 | as_swf 1 >log
	site 'qos "negbal" { priority = -1000 }'
	read -r marked longest < <(json '.by_qos | .negbal.jobs, .["(none)"].max_wait' \
		--config site.conf --qos negbal=9 log | paste -sd ' ')
	[ "$marked" -ge 88 ]
	[ "$marked" -le 92 ]
	assert_equal "$longest" $((10 * (999 - marked)))
}

@test "a quality of service can forbid backfill" {
	log 2 '0 100 1' '1 100 2' '2 10 1'
	site 'policy = "easy"' 'qos "negbal" { backfill = true }'
	assert_equal "$(starts --config site.conf --qos negbal=100 log)" "0 100 2"
	site 'policy = "easy"' 'qos "negbal" { backfill = false }'
	assert_equal "$(starts --config site.conf --qos negbal=100 log)" "0 100 200"
}

@test "effective wait leaves out the time for which a job was blocked" {
	log 1 '0 100 1 100 2' '0 100 1' '0 100 1'
	site 'policy = "easy"' 'limit "user" { eligible_jobs = 1 }'
	assert_equal "$(starts --config site.conf log)" "0 100 200"
	assert_equal "$(csv 7 --config site.conf log)" "0 100 100"
}

@test "effective wait leaves out the runs that were lost" {
	log 1 '0 3600 1 7200'
	printf '%s\n' '3000 3010 all failure' '4000 4005 all failure' >failures
	assert_equal "$(starts --outages failures log) $(csv 7 --outages failures log)" "4005 15"
}

# drops JOB SETTING REASON: of this job and a later one, one is dropped so and the other runs.
drops() {
	log 4 "$1" '5 10 1 10 2 2 2'
	site "$2"
	assert_equal "$(json '[.jobs, .dropped, .dropped_by_reason]' --config site.conf log)" \
		"[1,1,{\"$3\":1}]" && assert_contains "$(qsim --config site.conf log)" " 1  $3"
}

@test "a job that can never run is dropped with its reason, and the run ends" {
	each drops <<-'END'
		-1 10 1 | # | no submit time
		0 0 1 10 | # | no run time
		0 10 -1 | # | no processors
		0 10 1 -1 | # | no requested time (see --keep-unlimited)
		99999999999 10 1 | # | times beyond a hundred years
		0 10 5 | # | wider than the machine
		0 100 1 | queue "q" { max_walltime = "1m" } | longer than its queue allows
		0 10 3 | queue "q" { max_cores = 2 } | wider than its queue allows
		0 10 1 10 1 1 1 | queue "1" { started = false } queue "2" { } | its queue is disabled or stopped
		0 10 3 | node "n[1-2]" { cores = 2 } queue "q" { nodes = {"n1"} } | does not fit on the nodes of its queue
		0 10 3 | limit "user" { running_cores = 2 } | larger than a hard limit
		0 10 1 10 1 1 2 | limit "queue" { submitted_jobs = 1 } | over a limit on submitted jobs
		0 10 1 | limit "user:1" { eligible_jobs = 0 } | blocked by a limit for ever
		0 700000 1 | maintenance "m" { start = "Wed 08:00"  duration = "1h" } | longer than the time between maintenances
	END
}

@test "--keep-unlimited runs a job that asked for no time, but not ahead of a reservation" {
	log 2 '0 100 1' '1 100 2' '2 10 1 -1'
	assert_equal "$(starts --policy easy --keep-unlimited log)" "0 100 200"
}

@test "a malformed line is named, in a log and in a list of outages" {
	five_jobs
	sed '3s/ 100 / 1o0 /' log >letter
	{ cat log && echo '6 5 -1 10'; } >short
	{ head -n 2 log | head -c -1 && echo " $(tail -n 1 log)"; } >joined
	gzip <log | head -c 40 >cut.gz
	tail -n +2 log >headless
	printf '1 2 all\n\n9 3 all\n' >backwards
	echo '1 2 all repair' >kind
	echo '1 2 n9' >stranger
	each refuses <<-'END'
		qsim letter | 1 | letter:3: field 4, "1o0"
		qsim short | 1 | short:7: the line has 4 fields
		qsim - <joined | 1 | standard input:2: the line has over 18 fields
		qsim cut.gz | 1 | cut.gz is cut short
		qsim headless | 1 | no MaxProcs | --procs
		qsim absent | 1 | cannot read absent
		qsim - </dev/null | 1 | no job to replay
		qsim --outages backwards log | 1 | backwards:3: the outage must end after it starts
		qsim --outages kind log | 1 | kind:1: | failure or maintenance
		qsim --outages stranger log | 1 | line 1 names a node that the site does not have
	END
}

@test "a wrong option is refused with what would do" {
	five_jobs
	site 'node "n1" { }'
	each refuses <<-'END'
		qsim | 2 | name one log
		qsim --history log | 2 | name one log
		qsim --policy easy,best log | 2 | "best" is none of default, fcfs, easy and conservative
		qsim --by colour log | 2 | "colour" is none of size, length
		qsim --outages - - <log | 2 | cannot be both
		qsim --from 1h log | 1 | leave none of 5
		qsim --load 0 log | 2 | from 0.01 to 1000
		qsim --qos negbal log | 2 | like negbal=9
		qsim --qos negbal=9 log | 2 | a section qos "negbal"
		qsim --config site.conf log | 1 | how many cores node n1 has
		qsim --starts absent/file log | 1 | cannot write absent/file
	END
}

@test "the site's history replays, and so does its export" {
	quiet_site
	echo true | qsub -l ncpus=8,walltime=60
	echo false | qsub -l ncpus=8
	echo true | qsub -J 1-2 -l ncpus=2,walltime=10
	qdel "$(echo true | qsub -h)"
	run_all_jobs
	assert_equal "$(json '[.procs, .jobs, .dropped_by_reason]' --history)" '[8,4,{"never ran":1}]'
	assert_equal "$(csv 5,6 --history)" "8,60 8,0 2,10 2,10"
	qsim --history --export >exported
	assert_equal "$(awk '!/^;/ { print NF "," $11 }' exported | paste -sd ' ')" "18,1 18,0 18,1 18,1"
	assert_contains "$(cat exported)" "user 1 is $(id -un)"
	assert_equal "$(csv 2-7 exported)" "$(csv 2-7 --history)"
}

@test "the export of a log keeps its users' and groups' numbers, and takes --procs" {
	log 4 '0 10 1 10 7 2' '0 10 1 10 3 1'
	qsim --export --procs 9 log >exported
	assert_equal "$(csv 8,9 exported)" "7,2 3,1"
	assert_equal "$(json .procs exported)" 9
}

@test "JSON has the figures that were worked out on paper, also by cohort" {
	five_jobs
	qsim --policy fcfs --json log >figures
	has() { assert_equal "$(jq -c "$1" figures)" "$2"; }
	# The waits are 0, 99, 198, 297 and 296; 1,250 core-seconds are used of 4 * 600.
	each has <<-'END'
		[.policy, .procs, .jobs, .dropped, .utilisation] | ["fcfs",4,5,0,0.5208]
		[.mean_wait + 0, .p50_wait, .p90_wait, .p99_wait, .max_wait] | [178,198,297,297,297]
		[.mean_bounded_slowdown, .max_bounded_slowdown + 0] | [2.976,6.92]
		[.by_size["1", "2-4"].max_wait] | [297,198]
		[.by_length["0-1m", "1m-10m"].jobs] | [1,4]
		[.by_project["1", "2"].core_seconds] | [900,350]
		[.by_qos[].jobs] | [5]
	END
}

@test "policies and configurations compare side by side, as a table, JSON and CSV" {
	five_jobs
	table=$(qsim --policy fcfs,easy --by project --starts starts.csv log | tr -s ' ')
	assert_contains "$table" $' fcfs easy\ncores 4 4\njobs run 5 5\n'
	assert_contains "$table" $'\nutilisation 52.1% 77.5%\n'
	assert_contains "$table" $'\nwait mean 00:02:58 00:01:39\n'
	assert_contains "$table" "By project, under easy:"
	assert_contains "$table" $'\n2 2 28.0% 00:00:48 00:01:36 '
	assert_equal "$(sed -n '1p; 4p; 9p' starts.csv)" \
		"job,start,submit,end,cores,walltime,effective_wait,user,project,queue,qos,dropped,run
3,200,2,300,4,100,198,1,1,workq,,,fcfs
3,303,2,403,4,100,301,1,1,workq,,,easy"
	site 'node "n1" { cores = 11 }'
	assert_equal "$(json '[.runs[] | [.procs, .max_wait]]' --config site.conf \
		--config "$EXAMPLES/maui.conf" log)" "[[11,0],[384,0]]"
}

@test "progress shows on a terminal, and only there" {
	type -P script >/dev/null || skip "script(1) is not installed"
	five_jobs
	assert_contains "$(script -qec 'qsim log' /dev/null </dev/null)" "qsim: 0 of 5 jobs"
	assert_equal "$(qsim log 2>&1 >/dev/null)" ""
}

# contest SETTING...: default.conf, tree.conf and fair.conf, which differ only in their policies.
contest() {
	printf '%s\n' "$@" >default.conf
	printf '%s\n' "$@" 'policy = "easy"' 'weight_fair_share = 100' 'keep_reservations = true' >tree.conf
	{ cat tree.conf && echo 'fair_share = "fair_tree"'; } >fair.conf
}

# usage FROM TO: from the file starts, each project's percentage of the cores used in that period.
usage() {
	awk -F, -v from="$1" -v to="$2" 'NR > 1 {
			held = ($4 < to ? $4 : to) - ($2 > from ? $2 : from)
			if (held > 0) { used[$9] += held * $5; all += held * $5 }
		}
		END { for (p = 1; p in used; p++) printf "%.1f ", 100 * used[p] / all }' starts
}

# gets_shares KINDS CONFIGURATION: the groups' jobs are wide, long or small, in that order.
gets_shares() {
	awk -v kinds="$1" "$RANDOM_BELOW"' BEGIN {
		split(kinds, kind); split("0.65 0.45 0.35", demand)
		for (now = 0; now < 14 * 86400; now += 3600) for (g = 1; g <= 3; g++)
			while (asked[g] < (now + 86400) * 64 * demand[g]) {
				if (kind[g] == "wide") { cores = 2 ^ (2 + below(4)); run = 3600 + below(14400) }
				if (kind[g] == "long") { cores = 1 + below(8); run = 3600 + below(36000) }
				if (kind[g] == "small") { cores = 1 + below(4); run = 1800 + below(10800) }
				asked[g] += cores * run
				request = run * (1 + below(3))
				print now, run, cores, request, 10 * g + below(g + 1), g
			}
	}' | as_swf 64 | qsim --config "$2" --starts - - >starts || return
	# Until the first group has started its last job, all three have some waiting.
	saturated=$(awk -F, 'NR > 1 && $2 > last[$9] { last[$9] = $2 }
		END { for (g in last) print last[g] }' starts | sort -n | head -n 1)
	got=$(usage 0 "$saturated")
	echo "usage: $got"
	[ "$saturated" -gt $((14 * DAY)) ] &&
		awk '{ exit !(($1 - 50) ^ 2 <= 4 && ($2 - 30) ^ 2 <= 4 && ($3 - 20) ^ 2 <= 4) }' <<<"$got"
}

@test "under saturation, shares of 50:30:20 get usage within 2 points, whatever the jobs' shapes" {
	contest 'project "1" { shares = 50 }' 'project "2" { shares = 30 }' 'project "3" { shares = 20 }'
	each gets_shares <<-'END'
		wide long small | default.conf
		wide long small | tree.conf
		wide long small | fair.conf
		small long wide | default.conf
		long wide small | tree.conf
		wide small long | fair.conf
	END
}

# comes_back WIDEST WIDEST CONFIGURATION: group 2 has the machine for a week, and then 1 returns.
comes_back() {
	awk -v widths="$1 $2" "$RANDOM_BELOW"' BEGIN {
		split(widths, widest); asked[1] = 7 * 86400 * 100
		for (now = 0; now < 10 * 86400; now += 3600) for (g = now < 7 * 86400 ? 2 : 1; g <= 2; g++)
			while (asked[g] < (now + 43200) * 100) {
				cores = 1 + below(widest[g]); run = 3600 + below(14400)
				asked[g] += cores * run
				print now, run, cores, 2 * run, g, g
			}
	}' | as_swf 100 | qsim --config "$3" --starts - - >starts || return
	got=$(for day in 7 8 9; do usage $((day * DAY)) $(((day + 1) * DAY)); done)
	echo "usage on three days: $got"
	awk '{ exit !($1 > 35 && $1 <= 50 && $3 <= 50 && $5 <= 50) }' <<<"$got"
}

@test "a group back from idleness gets more than its share, but stays under the ceiling" {
	contest 'compensation_factor = 2.5' 'project "1" { shares = 20 }' 'project "2" { shares = 80 }'
	each comes_back <<-'END'
		4 | 4 | default.conf
		4 | 4 | tree.conf
		2 | 16 | default.conf
		2 | 16 | tree.conf
	END
}

# lets_newcomer_in PROCS CORES RUN DAYS CONFIGURATION: others first use the machine for so many days.
lets_newcomer_in() {
	awk -v slots=$(($1 / $2)) -v cores="$2" -v run="$3" -v days="$4" 'BEGIN {
		for (now = 0; now < days * 86400; now += run)
			for (i = 0; i < slots; i++) print now, run, cores, run, 3 + i % 4
		# A few end early, so that slots fall free one by one.
		for (i = 1; i <= 10000 + slots * (7 * 86400 / run + 1); i++)
			print now, run - (i <= 4 ? 60 * i : 0), cores, run, 1
		print now + 7 * 86400 + run / 2, run, cores, run, 2
	}' | as_swf "$1" | qsim --procs "$1" --config "$5" --starts - - >starts || return
	IFS=, read -r _ start submit _ < <(tail -n 1 starts)
	read -r ahead waiting < <(awk -F, -v start="$start" -v submit="$submit" '
		$8 == 1 && $2 >= submit { waiting++; ahead += $2 <= start }
		END { print ahead, waiting }' starts)
	echo "$ahead of $waiting jobs started before it or with it"
	[ "$start" -gt "$submit" ] && [ "$ahead" -le 3 ] && [ "$waiting" -ge 10000 ]
}

@test "after a week of one user's 10,000 jobs, a newcomer's is among the first to start" {
	site
	cp "$EXAMPLES"/{sharetree,maui}.conf .
	each lets_newcomer_in <<-'END'
		128 | 1 | 86400 | 0 | site.conf
		1024 | 8 | 86400 | 7 | site.conf
		1024 | 8 | 86400 | 7 | sharetree.conf
		384 | 8 | 43200 | 7 | maui.conf
	END
}
