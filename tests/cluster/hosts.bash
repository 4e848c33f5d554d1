# shellcheck shell=bash
# A cluster in namespaces, inside the sandbox. Each host has its own processes, network, name, boot id
# and overlay of the machine's root. All share /home, and /srv with the package and its source.
# CLUSTER names the folder that holds one cluster.

: "${SANDBOX:?run this through tests/cluster/run}"

HOSTS=(head cn1 cn2 cn3 login1)
declare -gA HOST_NUMBER=([login1]=9 [head]=10)
# So many nodes can be booted. It must be the same throughout a run, and at most 240.
for ((node = 1; node <= ${NODE_LIMIT:-4}; node++)); do
	HOST_NUMBER[cn$node]=$((10 + node))
done
unset node
PATIENCE=${TICKQ_TEST_PATIENCE:-60}

address_of() { echo "192.0.2.${HOST_NUMBER[$1]}"; }

# await COMMAND...: polls until the command succeeds.
await() {
	local deadline=$((SECONDS + PATIENCE))
	until "$@"; do
		[ "$SECONDS" -lt "$deadline" ] || { echo "gave up waiting for: $*" >&2 && return 1; }
		sleep 0.02
	done
}

# ---- Commands

# as USER HOST [NAME=VALUE...] COMMAND...: in the user's home, with the groups and variables of a login.
as() {
	local pid home=/home/$1 path=/usr/local/bin:/usr/bin:/bin
	[ "$1" != root ] || home=/root path=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin
	[ "$1" != tickq ] || home=/var/lib/tickq
	read -r pid <"$CLUSTER/$2/pid" || return
	nsenter --target "$pid" --mount --uts --ipc --net --pid --time \
		/usr/bin/setpriv --reuid "$1" --regid "$1" --init-groups \
		/usr/bin/env -i --default-signal --chdir "$home" HOME="$home" USER="$1" LOGNAME="$1" PATH="$path" \
		SHELL=/bin/bash LANG=C.UTF-8 "${@:3}" 3>&- 4>&-
}

# on HOST COMMAND...
on() { as root "$@"; }

# spawn USER HOST COMMAND...: like as, but leaves it running. Its output goes to the host's log.
spawn() { as "$1" "$2" setsid --fork env "${@:3}" </dev/null >>"$CLUSTER/$2/log" 2>&1; }

# put HOST PATH [MODE]: writes standard input to a file of root's.
put() {
	# shellcheck disable=SC2016 # for the inner shell
	on "$1" sh -ec 'mkdir -p "${1%/*}"; cat >"$1.new"; chmod "$2" "$1.new"; mv "$1.new" "$1"' - "$2" "${3:-644}"
}

# ---- Hosts

is_up() { [ -e "$CLUSTER/$1/pid" ]; }
is_gone() { [ ! -e "/proc/$1" ]; }
on_switch() { nsenter --net="$CLUSTER/switch" "$@"; }

# boot HOST...: starts sshd there, and nothing else.
boot() {
	local host pid uptime pipe
	local -A pipes
	for host; do
		read -r uptime _ </proc/uptime
		exec {pipe}< <(env -i --default-signal PATH=/usr/sbin:/usr/bin:/sbin:/bin SANDBOX="$SANDBOX" \
			setsid --fork unshare --fork --pid --mount --uts --ipc --net --time --boottime="-${uptime%.*}" \
			"$HARNESS/boot" "$CLUSTER" "$host" "${HOST_NUMBER[$host]}" </dev/null 2>>"$CLUSTER/$host/log" 3>&- 4>&-)
		pipes[$host]=$pipe
	done
	for host; do
		pipe=${pipes[$host]}
		read -r -u "$pipe" pid || { cat "$CLUSTER/$host/log" >&2 && return 1; }
		exec {pipe}<&-
		echo "$pid" >"$CLUSTER/$host/pid"
	done
}

# processes_of HOST: their pids, as the sandbox sees them.
processes_of() { pgrep --ns "$(<"$CLUSTER/$1/pid")" --nslist pid; }

# halt HOST...: a power cut. The cable goes first, so that no peer hears a connection close.
halt() {
	local host pid pids=()
	for host; do
		read -r pid <"$CLUSTER/$host/pid"
		on_switch ip link set "$host" down nomaster name "gone$pid"
		kill -KILL "$pid"
		[ ! -e "$CLUSTER/$host/hung" ] || resume "$host"
		rm "$CLUSTER/$host/pid"
		pids+=("$pid")
	done
	for pid in "${pids[@]}"; do
		await is_gone "$pid"
	done
}

# reboot_host HOST: with a new boot id and uptime, and an empty /tmp and /run.
reboot_host() { halt "$1" && boot "$1"; }

stop_processes() {
	local running
	running=$(ps -o pid=,ppid=,state= -p "$(processes_of "$1" | paste -sd,)" | awk '$3 !~ /[TZ]/')
	[ -n "$running" ] || return 0
	# The parents are noted too, as nsenter stops when its child does.
	awk '{ print $1, $2 }' <<<"$running" >>"$CLUSTER/$1/hung"
	awk '{ print $1 }' <<<"$running" | xargs kill -STOP 2>/dev/null
	# One in vfork waits for its stopped child, and so stays in state D.
	! grep -qv 'D$' <<<"$running"
}

# hang HOST: its processes stand still, while its kernel still takes connections. "on" works.
hang() { await stop_processes "$1"; }

resume() {
	xargs kill -CONT <"$CLUSTER/$1/hung" 2>/dev/null || :
	rm "$CLUSTER/$1/hung"
}

# ---- The network. Packets vanish in the switch, so the sender gets no error.

# drop_packets FROM TO: in that direction only.
drop_packets() { on_switch nft add element bridge faults cut "{ $(address_of "$1") . $(address_of "$2") }"; }

# partition HOST [PEER...]: cuts it off from those, or from all.
partition() {
	local peer peers=("${@:2}") pairs=
	[ $# -gt 1 ] || peers=("${!HOST_NUMBER[@]}")
	for peer in "${peers[@]}"; do
		pairs+="$(address_of "$1") . $(address_of "$peer"), $(address_of "$peer") . $(address_of "$1"), "
	done
	on_switch nft add element bridge faults cut "{ $pairs }"
}

heal() { on_switch nft flush set bridge faults cut; }

# ---- Disks and clocks

# move_state HOST: reboots it with /var/lib/tickq on what is mounted at its "disk".
move_state() { on "$1" tar -c -C /var/lib/tickq . | tar -xp --numeric-owner -C "$CLUSTER/$1/disk" && reboot_host "$1"; }

# small_disk HOST [SIZE]: reboots it with /var/lib/tickq on an ext4 of its own.
small_disk() {
	mkfs.ext4 -q -m 0 "$CLUSTER/$1/disk.img" "${2:-32M}" >/dev/null
	mount --mkdir -o loop "$CLUSTER/$1/disk.img" "$CLUSTER/$1/disk"
	move_state "$1"
}

# real_disk HOST: reboots it with /var/lib/tickq where a sync takes time.
real_disk() {
	mount --mkdir --bind "$(mktemp -d -p "$SANDBOX/disk")" "$CLUSTER/$1/disk"
	move_state "$1"
}

fill_disk() {
	local filler=$CLUSTER/$1/disk/filler size count=0
	mountpoint -q "$CLUSTER/$1/disk" || return
	mkdir -p "$filler"
	# ext4 gives back some of what it had set aside once the data is written.
	for size in 1M 1k 1k; do
		dd if=/dev/zero of="$filler/$((count += 1))" bs="$size" 2>/dev/null || :
		sync --file-system "$filler"
	done
	[ "$(stat --file-system --format=%a "$filler")" -eq 0 ]
}

free_disk() { rm -r "$CLUSTER/$1/disk/filler" && sync --file-system "$CLUSTER/$1/disk"; }

# set_clock HOST SECONDS: its time of day is that far ahead of the true one. Only processes that start
# after the first call on that host follow, so call it with 0 first to step a running one's.
set_clock() {
	on "$1" sh -c "echo /srv/clock.so >/etc/ld.so.preload && ln -sfn -- '$2' /run/clock-offset"
}

# ---- The scheduler

# start_sched: runs the command of the cron entry, as cron would at the next minute.
start_sched() {
	local account command
	read -r _ _ _ _ _ account command < <(on head grep '^\*' /etc/cron.d/tickq)
	spawn "$account" head PATH=/usr/bin:/bin SHELL=/bin/sh sh -c "$command"
}

# start_cron: the real one. Its clock alone is set, so that its first minute is over in two seconds.
# If it starts too slowly for that, the test's waits must outlast another minute.
start_cron() {
	PATIENCE=$((PATIENCE + 60))
	on head ln -sfn -- "$((58 - EPOCHSECONDS % 60))" /run/clock-offset
	on head LD_PRELOAD=/srv/clock.so cron </dev/null >>"$CLUSTER/head/log" 2>&1
}

# ---- Clusters

# manual_steps HEADING: the commands that the administrator's guide displays first under that heading.
manual_steps() {
	sed -n "/^\.S[hs] $1\$/,/^\.Ed/p" "$SANDBOX/srv/source/man/tickq-admin.7" |
		sed -e '1,/^\.Bd/d' -e '$d' -e 's/^\\&//' | grep .
}

# follow_manual HOST FOLDER HEADING: the administrator types them there.
follow_manual() {
	local steps
	steps=$(manual_steps "$3") && as admin "$1" sh -exc "cd $2; $steps" </dev/null
}

# cluster_up [STAGE [HOST...]]: a new cluster in place of the present one, with those hosts booted.
#   bare       has the accounts and no tickq
#   installed  has the package on each host
#   ready      is set up as the manual says. This is the default. Neither cron nor sched runs yet.
cluster_up() {
	local stage=${1:-ready} hosts=("${@:2}") said
	[ $# -gt 1 ] || hosts=("${HOSTS[@]}")
	cluster_down
	# Each stage is made once in a run, by whoever needs it first.
	# shellcheck disable=SC2016 # for the inner shell
	[ -d "$SANDBOX/stages/$stage" ] || said=$(flock --close "$SANDBOX/stages/$stage.lock" \
		bash -euo pipefail -c '. "$HARNESS/stages.bash"; make_stage "$0"' "$stage" 2>&1) ||
		{ echo "could not make the stage $stage: $said" >&2 && return 1; }
	cp -a "$SANDBOX/stages/$stage" "$CLUSTER"
	make_switch
	boot "${hosts[@]}"
}

make_switch() {
	touch "$CLUSTER/switch"
	unshare --net="$CLUSTER/switch" sh -ec 'ip link add bridge up type bridge; nft -f -' <<-'END'
		table bridge faults {
			set cut { type ipv4_addr . ipv4_addr; }
			chain forward {
				type filter hook forward priority 0
				ip saddr . ip daddr @cut drop
			}
		}
	END
}

# Leaves only files in the cluster's folder.
cluster_halt() {
	local host up=()
	for host in "${!HOST_NUMBER[@]}"; do
		! is_up "$host" || up+=("$host")
	done
	halt "${up[@]}"
	findmnt --list --noheadings --output TARGET | grep "^$CLUSTER/" | xargs -r umount --lazy
	rm -f "$CLUSTER/switch"
}

cluster_down() {
	[ -d "$CLUSTER" ] || return 0
	cluster_halt
	rm -rf "$CLUSTER"
}
