# shellcheck shell=bash
# Nodes behind a real sshd on loopback, each with its own keys, port and folder.

node_folder() { echo "$BATS_TEST_TMPDIR/nodes/$1"; }

# add_node NAME [SETTINGS]: starts its sshd, and adds it to tickq.conf.
add_node() {
	local folder key _
	folder=$(node_folder "$1")
	mkdir -p "$folder/home"
	for key in host_key client_key; do
		ssh-keygen -q -t ed25519 -N '' -f "$folder/$key"
	done
	echo "$1 $(cat "$folder/host_key.pub")" >"$folder/known_hosts"
	# The ports lie below those that the kernel hands out. One that is taken fails the start.
	for _ in {1..10}; do
		write_ssh_configs "$1" $((20000 + SRANDOM % 10000))
		start_sshd "$1" && break
	done
	[ -s "$folder/pid" ] || { cat "$folder/log" >&2 && return 1; }
	cat >>"$TICKQ_HOME/tickq.conf" <<-END
		node "$1" {
		  address = "127.0.0.1"
		  ssh_options = {"-F", "$folder/ssh_config"}
		  state_dir = "$folder/state"
		  ${2-}
		}
	END
}

write_ssh_configs() {
	local folder
	folder=$(node_folder "$1")
	cat >"$folder/sshd_config" <<-END
		ListenAddress 127.0.0.1:$2
		HostKey $folder/host_key
		AuthorizedKeysFile $folder/client_key.pub
		AuthenticationMethods publickey
		PidFile $folder/pid
		StrictModes no
		PermitUserRC no
		UsePAM no
		Subsystem sftp $(PATH=/usr/lib/openssh:/usr/libexec/openssh:/usr/lib/ssh:/usr/libexec command -v sftp-server || echo false)
		SetEnv HOME=$folder/home ON_NODE=$1 ASAN_OPTIONS=$ASAN_OPTIONS UBSAN_OPTIONS=$UBSAN_OPTIONS
		ForceCommand . $folder/login; eval "exec \$SSH_ORIGINAL_COMMAND"
	END
	cat >"$folder/ssh_config" <<-END
		Port $2
		HostKeyAlias $1
		UserKnownHostsFile $folder/known_hosts
		StrictHostKeyChecking yes
		IdentityFile $folder/client_key
		IdentitiesOnly yes
		IdentityAgent none
		KexAlgorithms curve25519-sha256
	END
	: >"$folder/login"
}

# on_login NAME TEXT: the node's shell runs this before the command that ssh brings.
on_login() { echo "$2" >"$(node_folder "$1")/login"; }

start_sshd() {
	local folder
	folder=$(node_folder "$1")
	[ "$(id -u)" -ne 0 ] || mkdir -p /run/sshd
	"$(PATH=$PATH:/usr/sbin:/sbin command -v sshd)" -D -e -f "$folder/sshd_config" \
		</dev/null >>"$folder/log" 2>&1 3>&- &
	wait_until sshd_has_settled "$folder/pid" $!
	[ -s "$folder/pid" ]
}

sshd_has_settled() { [ -s "$1" ] || is_gone "$2"; }
signal_sshd() { kill "-$1" "$(cat "$(node_folder "$2")/pid")"; }

# Sessions that are open stay so.
stop_sshd() {
	local pid
	pid=$(cat "$(node_folder "$1")/pid")
	kill -CONT "$pid"
	kill -TERM "$pid"
	wait_until is_gone "$pid"
}

cut_off() {
	stop_sshd "$1"
	signal_own KILL ssh
	wait_until node_state_is "$1" down
}

teardown_nodes() {
	local file
	signal_own KILL sched
	signal_own KILL ssh
	for file in "$BATS_TEST_TMPDIR"/nodes/*/pid; do
		[ ! -e "$file" ] || stop_sshd "$(basename "$(dirname "$file")")"
	done
	tail -v -n 3 "$BATS_TEST_TMPDIR"/nodes/*/log || : # shown only if the test has failed
}

# break_ssh before|after TEXT [FILE]: see tools/breaking-ssh.
break_ssh() {
	mkdir "$BATS_TEST_TMPDIR/bin"
	printf '#!/bin/bash\nexec python3 %s "$@"\n' \
		"$(printf '%q ' "$BATS_TEST_DIRNAME/tools/breaking-ssh" "$PWD" "$1" "$2" "${3-}" \
			"$(command -v ssh)")" >"$BATS_TEST_TMPDIR/bin/ssh"
	chmod +x "$BATS_TEST_TMPDIR/bin/ssh"
	PATH=$BATS_TEST_TMPDIR/bin:$PATH
}
