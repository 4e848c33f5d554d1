#!/usr/bin/env bats
# Reports, on saved runs and on real history.
# shellcheck disable=SC2016 # for jq and awk

load helpers
load scenes
load table
load planning

BEGAN=1704067200 # of a log that has no date

# logged NUMBER SUBMIT RUN CORES WALLTIME USER GROUP
logged() { echo "$1 $2 -1 $3 $4 -1 -1 $4 $5 -1 1 $6 $7 -1 1 -1 -1 -1"; }

# On 4 cores: 2 cores for hours 0 to 2; then, having waited, all 4 for hour 2; then 1 for hour 5.
small_log() {
	logged 1 0 7200 2 14400 1 10
	logged 2 1800 3600 4 3600 2 20
	logged 3 18000 3600 1 36000 1 10
}

# made_up_log JOBS
made_up_log() {
	awk -v jobs="$1" 'function draw() { seed = seed * 16807 % 2147483647; return seed / 2147483647 }
	BEGIN {
		seed = 7
		for (job = 1; job <= jobs; job++) {
			cores = int(64 ^ draw()); run = int(30 * 500 ^ draw()); now += int(1500 * draw())
			printf "%d %d -1 %d %d -1 -1 %d %d -1 1 %d %d\n",
				job, now, run, cores, cores, run * (1 + 2 * draw()), 9 * draw(), 4 * draw()
		}
	}'
}

# figures FILTER OPTION...: of the first run, on one line.
figures() { qreport --json "${@:2}" | jq -r "[.runs[0] | $1] | map(tostring) | join(\" \")"; }

# at DATE COMMAND...: with the clock set to that date, or a moment later.
at() { (pretend "PRETEND_AHEAD=$(($1 - EPOCHSECONDS))" && "${@:2}" 3>&-); }

@test "the figures of a small run are those worked out by hand" {
	small_log | qsim --procs 4 --save run - >/dev/null
	assert_equal "$(figures '.summary | .from, .to, .jobs, .core_hours, .utilisation, .snapshot_utilisation, .snapshots' run)" \
		"$BEGAN $((BEGAN + 21600)) 3 9 0.375 0.375 72"
	assert_equal "$(figures '.summary | .mean_wait, .p50_wait, .max_wait, .mean_bounded_slowdown, .walltime_used, .points' run)" \
		'1800 0 5400 1.5 0.266667 null'
	assert_equal "$(figures '.utilisation[].utilisation' --step hour run)" '0.5 0.5 1 0 0 0.25'
	assert_equal "$(figures '.summary.time_on_target' --step hour --target 50% run)" 0.5
	assert_equal "$(figures '.size[] | select(.jobs > 0)[]' run)" '1 1 1 2-4 2 8'
	assert_equal "$(figures '.walltime[] | select(.requested + .used > 0)[]' run)" '1h 1 2 2h 0 1 4h 1 0 12h 1 0'
	assert_equal "$(figures '.accuracy[] | select(.jobs > 0) | .band' run)" '10% 50% 100%'
	assert_equal "$(figures '.wait[] | select(.wait > 0)[]' run)" '1m 2 2 2h 1 1'
	assert_equal "$(figures '.groups[] | .name, .core_hours, .jobs, .share' run)" '10 5 2 null 20 4 1 null'
	assert_equal "$(figures '.users[] | .name, .share, .usage' run)" '1 0.5 0.555556 2 0.5 0.444444'
	assert_contains "$(qreport run)" "|$(printf '#%.0s' {1..32})$(printf ' %.0s' {1..21})"
}

@test "downtime is left out once where outages overlap, and a lost run shows only in snapshots" {
	printf '%s\n' 'node "n[1-2]" { cores = 2 }' >site.conf
	printf '%s\n' '1h 3h all failure' '150m 4h n2 maintenance' >outages
	logged 1 0 7200 4 7200 1 1 | qsim --config site.conf --outages outages --save run - >/dev/null
	assert_equal "$(figures '.summary | .core_hours, .down_core_hours, .utilisation, .corrected_utilisation, .snapshot_utilisation' run)" \
		'8 10 0.333333 0.571429 0.5'
	assert_equal "$(figures '.closures[] | .kind, .cores, .to - .from' run)" 'down 4 7200 maintenance 2 5400'
	assert_equal "$(figures '.jobs[] | .state, .used, .nodes' --table jobs run)" 'lost 3600 n1..n2 finished 7200 n1..n2'
	# Hours 1 to 4 of 6 are columns 10.7 to 42.7 of 64; one that is down for over a fifth is marked.
	assert_contains "$(qreport run | grep '^n2')" "|##########$(printf 'X%.0s' {1..33})#"
	assert_contains "$(qreport --html run)" '<title>maintenance: outage</title>'
}

@test "two policies agree with qsim, and each day with a sum over its starts" {
	made_up_log 1500 >log
	qsim --procs 64 --policy fcfs,easy --json --starts starts --save run log >qsim.json
	keys='.jobs, .max_wait, .p90_wait, (.mean_wait | round), (.utilisation * 1000 | round)'
	assert_equal "$(qreport --json run | jq ".runs[].summary | $keys")" "$(jq ".runs[] | $keys" qsim.json)"
	assert_equal "$(qreport --csv --table utilisation --step day run | awk -F, '$1 == "easy" { print $3 }')" \
		"$(awk -F, '$NF == "easy" {
			for (day = int($2 / 86400); day * 86400 < $4; day++)
				used[day] += $5 * (($4 < (day + 1) * 86400 ? $4 : (day + 1) * 86400) - ($2 > day * 86400 ? $2 : day * 86400))
		} END { for (day = 0; day in used; day++) printf "%.6f\n", used[day] / 3600 }' starts)"
	[[ $(qreport run | head -1) =~ ^Summary\ +fcfs\ +easy$ ]]
	assert_equal "$(qreport --csv run | grep -c '^\(fcfs\|easy\),summary,.*,jobs,1500$')" 2
}

@test "shares follow the tree, and points the rates" {
	printf '%s\n' 'node "n" { cores = 4 }' 'points_per_core = 2' 'project "top" { shares = 3 }' \
		'project "10" { parent = "top"  shares = 1 }' 'project "20" { parent = "top"  shares = 2 }' \
		'project "idle" { shares = 1 }' >site.conf
	small_log | qsim --config site.conf --save run - >/dev/null
	assert_equal "$(figures '.summary.points, (.groups[] | .name, .share, .points)' run)" \
		'18 10 0.25 10 20 0.5 8 idle 0.25 0'
}

@test "a period cuts core-hours, and takes the jobs that end in it" {
	small_log | qsim --procs 4 --save run - >/dev/null
	assert_equal "$(figures '.summary | .core_hours, .jobs' --to '2024-01-01 02:00' run)" '4 0'
	assert_equal "$(figures '.summary | .core_hours, .jobs' --from '2024-01-01 02:00' run)" '5 3'
	assert_equal "$(figures '.summary | .core_hours, .jobs' --period 2h run)" '1 1'
	assert_equal "$(figures '.summary | .core_hours, .jobs' --from 2024 --to 2h run)" '8 2'
	assert_equal "$(figures '.summary | .core_hours, .utilisation' --period 2030 run)" '0 null'
}

@test "the page loads nothing, and stays small however many jobs there are" {
	made_up_log 20000 | qsim --procs 64 --policy easy,default --save - - | qreport -o page.html -
	[ "$(stat -c %s page.html)" -lt 1500000 ]
	assert_equal "$(grep -ciE '<script|<link|<img|src=|href=|url\(|@import|https?:|\bnan\b|\binf\b' page.html)" 0
	assert_equal "$(grep -o '<svg' page.html | wc -l) $(grep -o '</svg>' page.html | wc -l)" '14 14'
}

@test "an empty history gives a report in each format" {
	quiet_site
	assert_contains "$(qreport)" 'No job ran in this period'
	assert_contains "$(qreport --html --period yesterday)" 'No job ran in this period'
	assert_equal "$(figures '.summary | .cores, .jobs, .utilisation, .mean_wait' --period yesterday)" '8 0 0 null'
	assert_equal "$(qreport --csv --table groups)" run,name,share,usage,core_hours,jobs,mean_wait,points
}

@test "real jobs are reported with their points, and their names stay text" {
	dear_site 'project "p" { shares = 1 }'
	qsub -z -N '=1+<b>&"x' -l ncpus=2,walltime=60 -- sleep 1
	qsub -z -J 1-2 -l walltime=60 -- true
	qsub -z -h -l walltime=60 -- true
	qdel 3
	run_all_jobs
	assert_equal "$(figures '.summary.jobs, .groups[].name, .groups[].jobs')" '3 p 3'
	assert_equal "$(figures '.summary.points')" "$(figures '[.jobs[].points] | add' --table jobs)"
	[ "$(figures '.summary.points | floor')" -ge 2000 ]
	assert_contains "$(qreport --csv --table jobs)" "history,1,\"'=1+<b>&\"\"x\",$(id -un),p,finished,"
	assert_contains "$(qreport --html)" 'job 1 =1+&#60;b&#62;&#38;&#34;x of '
	qsim --history --policy easy --save run >/dev/null
	assert_equal "$(qreport --json --history run | jq -c '[.runs[] | .run, .summary.jobs]')" '["history",3,"easy",3]'
}

@test "a real job's effective wait leaves out the run that it lost" {
	local_node 'cores = 1' 'login_shell = false'
	submit '[ -e ran ] || { sleep 2; touch ran; sleep 600; }'
	wait_until test -e ran
	qrerun 1
	wait_for_end 1
	assert_equal "$(figures '.summary | .jobs, .mean_wait - .mean_effective_wait >= 2')" '1 true'
}

@test "the runs of a renewed job are use and not waiting, also while it waits for the next" {
	dear_site 'project "p" { }'
	submit '[ -e go ] || { touch ran; sleep 600; }' -l ncpus=2,walltime=1:00:00 --renew 1
	wait_until after_pass test -e ran
	qhold 1
	qalter -l walltime=2 1
	wait_until after_pass state_is 1 H
	assert_equal "$(figures '.jobs[] | .state, .cores, .used >= 2, .nodes' --table jobs)" 'renewed 2 true localhost'
	touch go
	qalter -l walltime=1:00:00 1
	qrls 1
	run_all_jobs
	assert_equal "$(figures '.jobs[].state' --table jobs)" 'renewed finished'
	assert_equal "$(figures '.jobs | .[1].wait + .[0].used' --table jobs)" \
		"$(joblog --json 1 | jq '.jobs[0] | .started - .submitted')"
	assert_equal "$(figures '.summary | .jobs, (.core_hours * 3600 | round)')" \
		"1 $(figures '[.jobs[] | .used * .cores] | add' --table jobs)"
	assert_equal "$(figures '[.size[].core_hours] | add' --table size)" "$(figures '.summary.core_hours')"
}

@test "a renewed job that is deleted between its runs keeps its points" {
	dear_site 'project "p" { }'
	submit 'touch ran; sleep 600' -l walltime=1:00:00 --renew 1
	wait_until after_pass test -e ran
	qhold 1
	qalter -l walltime=1 1
	wait_until after_pass state_is 1 H
	qdel 1
	assert_equal "$(figures '.summary | .jobs, .points >= 1000, .points')" "1 true $(joblog --json 1 | jq .points)"
}

@test "sched takes snapshots, and job records stand in for those that it misses" {
	quiet_site
	first=$((EPOCHSECONDS / 300 * 300 + 3600))
	job 2 5:00:00
	assert_running 1
	at $((first + 1)) sched
	at $((first + 400)) sched
	at $((first + 601)) sched
	assert_equal "$(at $((first + 1300)) figures '.summary | .snapshots, .missed_snapshots, .snapshot_utilisation, .utilisation' \
		--from "$(written $first)")" '5 3 0.25 0.25'
}

@test "downtime and reservations are remembered, also when no sched runs meanwhile" {
	start=$(in_hours 24)
	quiet_site "maintenance \"fix\" { start = \"$(date -d "@$start" '+%a %R')\"  duration = \"1h\" }"
	pbs_rsub -R "$(date -d "@$((start + 7200))" +%Y%m%d%H%M)" -D 30:00 -l ncpus=2 >/dev/null
	sched 3>&-
	later=$((start + 15 * 86400))
	totals() { at $((later + 86400)) figures '.summary | .down_core_hours, .reserved_core_hours' --from "$(written $((start - 60)))"; }
	assert_equal "$(totals)" '24 1'
	at $later sched
	quiet_site
	at $later pbsnodes -o localhost
	at $later sched
	at $((later + 7200)) pbsnodes -r localhost
	at $((later + 7200)) sched
	read -r down reserved <<<"$(totals)"
	assert_equal "$(printf '%.0f' "$down") $reserved" '40 1'
}

@test "mistakes are refused with a cure" {
	small_log >log
	qsim --procs 4 --save run log >/dev/null
	head -c -9 run >short
	assert_refused 1 'log is not a run that qsim saved; make one of a log with qsim --save' qreport log
	assert_refused 1 'short is cut short or damaged' qreport short
	assert_refused 1 'cannot read missing' qreport missing
	assert_refused 1 'cannot write no/page.html' qreport -o no/page.html run
	assert_refused 2 '"soon" is not a period; write it like' qreport --period soon
	assert_refused 2 'must end after it begins' qreport --from 2025 --to 2024
	assert_refused 2 'choose a longer --step' qreport --period 30d --step minute
	assert_refused 2 'from 1 to 100' qreport --target 0.85
	assert_refused 2 'must name some of summary, utilisation' qreport --table sizes
	assert_refused 2 'only one of' qreport --csv --json
	assert_refused 2 'a report can compare 4' qreport run run run run run
}

@test "qreport(1) lists every key" {
	small_log | qsim --procs 4 --save run - >/dev/null
	for key in $({ qreport --json run && qreport --json --table jobs run; } | jq -r '.. | objects | keys[]' | sort -u); do
		grep -qE "^\.(It )?(Li|Cm) (.* )?$key( |$)" "$BATS_TEST_DIRNAME/../man/qreport.1" || { echo "$key" && false; }
	done
}
