#!/usr/bin/env bats
# Maintenance windows and advance reservations.
# shellcheck disable=SC2016 # for the rows of tables

load helpers
load scenes
load table
load planning

# window START LAYOUT: an hour of maintenance, its start written in that layout of date(1).
window() { echo "maintenance \"fix\" { start = \"$(date -d "@$1" "+$2")\"  duration = \"1h\" }"; }

reserve() { pbs_rsub "$@" 3>&-; }
reservation() { pbs_rstat --json "$1" | jq -r ".Reservations[].$2"; }

@test "the machine drains into a maintenance window" {
	start=$(in_hours 2)
	quiet_site "$(window "$start" '%F %R')"
	job 1 3:00:00
	job 1 ''
	job 1 1:00:00
	assert_running 3
	assert_reason 1 "its walltime does not end before maintenance fix begins at $(written "$start")"
	assert_reason 2 'it has no walltime, so might not end before maintenance fix'
	assert_equal "$(estimate 1)" $((start + 3600))
	refuses 'reserve -D 3:00:00' 188 "it could start at $(written $((start + 3600)))"
	quiet_site "$(window "$(in_hours -2)" '%F %R')"
	assert_running '1 2 3'
}

@test "a weekly window keeps jobs out, and refuses those that never fit between two" {
	start=$(in_hours 2)
	quiet_site "$(window "$start" '%a %R')"
	refuses "job 1 ''" 188 'it has no walltime, and there are at most 167:00:00 between'
	refuses 'job 1 167:00:01' 188 'at most 167:00:00 between weekly maintenances'
	job 1 167:00:00
	job 1 1:00:00
	assert_running 2
	assert_equal "$(estimate 1)" $((start + 3600))
	start=$(in_hours 0)
	quiet_site "$(window "$start" '%a %R')"
	job 1 60
	assert_running 2
	assert_reason 3 'its nodes are taken by maintenance fix'
	assert_equal "$(estimate 3)" $((start + 3600))
}

@test "sched starts a waiting job when a window ends" {
	start=$(in_hours -1)
	end=$((EPOCHSECONDS + 2))
	local_node 'cores = 1' 'login_shell = false' \
		"maintenance \"fix\" { start = \"$(date -d "@$start" '+%F %R')\"  duration = $((end - start)) }"
	assert_ends "$(submit 'date +%s >began')" 0
	[ "$(<began)" -ge $end ]
}

@test "a reservation is confirmed and listed, or refused with the earliest time" {
	quiet_site
	job 6 1:00:00
	sched
	refuses 'reserve -D 60 -l ncpus=3' 188 "it could start at $(written "$(after_start 1 1)")"
	start=$(in_hours 2)
	prints 'reserve -R "$(written $start)" -D 1:00:00 -l select=1:ncpus=8:ngpus=1 -N demo -G "$(id -gn)"' \
		'R2.$(server_name) CONFIRMED'
	assert_equal "$(reservation R2 Reserve_Name) $(reservation R2 reserve_state)" 'demo RESV_CONFIRMED'
	assert_equal "$(reservation R2 resv_nodes)" '(localhost:ncpus=8:mem=32gb:ngpus=1)'
	assert_contains "$(pbs_rstat)" " CO     $(date -d "@$start" '+%b %d %R') / 3600 / "
	assert_contains "$(pbs_rstat -f R2)" "Authorized_Groups = $(id -gn)"
	refuses 'reserve -D 3:00:00' 188 "it could start at $(written $((start + 3600)))"
	reserve -R "$(date -d "@$((start + 3600))" +%Y%m%d%H%M)" -D 3:00:00
	prints 'pbs_rstat -B' 'Name: R2.$(server_name) Name: R3.$(server_name)'
}

@test "a coming reservation keeps out jobs that would run into it, until it is deleted" {
	quiet_site
	start=$(in_hours 2)
	reserve -R "$(written "$start")" -D 1:00:00 -l ncpus=7
	job 2 3:00:00
	job 2 1:00:00
	job 1 3:00:00
	job 1 60 -q R1
	assert_running '3 4'
	assert_reason 2 "its walltime does not end before reservation R1 begins at $(written "$start")"
	assert_reason 5 'reservation R1 has yet to begin'
	assert_equal "$(estimate 5) $(estimate 2)" "$start $((start + 3600))"
	pbs_rdel R1
	assert_running '2 3 4'
	assert_reason 5 'deleted because reservation R1 was deleted'
	prints pbs_rstat
}

@test "jobs in a reservation have its cores and no others, and go when it is deleted" {
	quiet_site 'policy = "easy"'
	reserve -D 1:00:00 -l ncpus=2
	job 7 60
	job 2 '' -q R1
	job 1 60 -q R1
	assert_running 3
	assert_equal "$(reservation R1 reserve_state)" RESV_RUNNING
	assert_reason 2 'its nodes are taken by reservation R1'
	assert_reason 4 'needs 1 core, which reservation R1 does not have free'
	refuses 'job 3 60 -q R1' 188 'in reservation R1, it asks for 3 cores'
	refuses 'job 1 2:00:00 -q R1' 188 'it asks for a walltime of 02:00:00, and reservation R1 has'
	pbs_rdel R1
	wait_until after_pass state_is 3 F
	assert_reason 3 'deleted because reservation R1 was deleted'
	assert_running 2
}

@test "sched starts a reservation's job when it begins" {
	local_node 'cores = 1' 'login_shell = false'
	start=$((EPOCHSECONDS + 2))
	reserve -R "$(written $start)" -D 1:00:00
	assert_ends "$(submit 'date +%s >began' -q R1)" 0
	[ "$(<began)" -ge $start ]
}

@test "when a reservation ends, so do its jobs, and others get its cores" {
	local_node 'cores = 1' 'login_shell = false' 'autostart = false'
	end=$((EPOCHSECONDS + 2))
	an_hour_ago reserve -E "$(written $end)"
	an_hour_ago job 1 '' -q R1
	an_hour_ago job 1 '' -q R1 -h
	an_hour_ago assert_running 2
	local_node 'cores = 1' 'login_shell = false'
	assert_ends "$(submit 'date +%s >began')" 0
	[ "$(<began)" -ge $end ]
	assert_attribute 2 job_state F
	assert_reason 3 'Job never ran: deleted because reservation R1 has ended'
	prints pbs_rstat
	refuses 'job 1 60 -q R1' 170 'there is no reservation R1, or it has ended'
}

@test "a job must fit in its reservation from its own start time on" {
	quiet_site
	start=$(in_hours 24)
	at() { date -d "@$((start + $1 * 60))" +%Y%m%d%H%M.%S; }
	reserve -R "$(at 0)" -D 2:00:00
	refuses "qsub -q R1 -a $(at 120) -- true" 188 'after reservation R1 ends'
	refuses "qsub -q R1 -a $(at 60) -l walltime=1:30:00 -- true" 188 'has 01:00:00 after the time of -a'
	qsub -q R1 -a "$(at 30)" -l walltime=1:30:00 -- true
	refuses "qalter -a $(at 31) 2" 188 'has 01:29:00'
	assert_contains "$(jobinfo --json 2 | jq -r '.jobs[0].text.start')" "$(date -d "@$((start + 1800))" '+%F %R')"
}

@test "maintenance that is added over a reservation is reported, and moves its jobs' estimates" {
	quiet_site
	start=$(in_hours 24)
	reserve -R "$(date -d "@$start" +%Y%m%d%H%M.%S)" -D 2:00:00
	job 1 30:00 -q R1
	job 1 1:45:00 -q R1
	quiet_site "$(window $((start - 3600)) '%F %T')"
	assert_equal "$(qadm check | grep -c 'falls in')" 0
	quiet_site "$(window $((start - 1800)) '%F %T')"
	assert_contains "$(qadm check)" 'warning: maintenance fix falls in reservation R1'
	assert_equal "$(jobinfo --json 2 3 | jq -c '[.jobs[].text.start | contains("no estimate")]')" '[false,true]'
	assert_contains "$(jobinfo 2)" "$(date -d "@$((start + 1800))" '+%R')"
}

@test "a reservation that cannot be is refused" {
	quiet_site
	job 1 ''
	sched
	each refuses <<-'END'
		reserve | 2 | say when it ends with -E, or how long it lasts with -D
		reserve -D soon | 166 | is not a duration
		reserve -E 202001010000 | 166 | must end after it starts
		reserve -R 209901010000 -E 209901010100 -D 60 | 2 | -R, -E and -D disagree
		reserve -R 2099-01-01 10:00 -D 60 | 2 | put quotes round a date
		reserve -D 60 -U -bob | 2 | is not a name
		reserve -D 60 -l ncpus=9 | 188 | the largest node has 8
		reserve -R 209901010000 -D 60 -l ncpus=8 | 188 | held by jobs that have no walltime
		pbs_rdel | 2 | name at least one reservation
		pbs_rdel R9 | 1 | Unknown Reservation Id R9
		pbs_rstat R9 | 1 | Unknown Reservation Id R9
		pbs_rstat '' | 1 | is empty; is a shell variable not set?
		pbs_rdel '' | 1 | is empty; is a shell variable not set?
	END
	prints pbs_rstat
}

@test "a reason names the reservation that is in the way, and not the first" {
	quiet_site
	reserve -D 1:00:00 -l ncpus=2
	reserve -R "$(date -d "@$(in_hours 2)" +%Y%m%d%H%M)" -D 1:00:00 -l ncpus=8
	job 1 3:00:00
	assert_running ''
	assert_reason 3 'before reservation R2 begins'
}

@test "what a reservation could never serve is refused" {
	quiet_site
	refuses 'reserve -D 1:00:00 -U no-such-user' 166 'no-such-user'
	reserve -D 1:00:00 -l ncpus=2
	refuses 'job 1 60 -q R1 -l place=excl' 188 'reservation R1 holds no whole node'
}
