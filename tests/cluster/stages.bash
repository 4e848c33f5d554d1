# shellcheck shell=bash
# Makes the stages that cluster_up copies: each is the folder of a halted cluster.

# shellcheck source=hosts.bash
. "$HARNESS/hosts.bash"

# What the hosts do not take over from the machine: its keys, jobs, mail, logs and any tickq.
HIDDEN=(etc/{cron.d,crontab,profile.d,ssh,sudoers.d,tickq,update-motd.d} home root srv tmp usr/local
	var/{cache/apt,log,mail,spool/cron,tmp} var/lib/{apt/lists,man-db,tickq})

make_stage() {
	[ ! -d "$SANDBOX/stages/$1" ] || return 0
	CLUSTER=$SANDBOX/stages/$1.new
	trap cluster_down EXIT
	"make_$1"
	cluster_halt
	mv "$CLUSTER" "$SANDBOX/stages/$1"
}

clone_head() {
	local host
	on head sh -c 'rm /etc/ssh/ssh_host_*'
	halt head
	for host in "${!HOST_NUMBER[@]}"; do
		[ "$host" = head ] || { mkdir -p "$CLUSTER/$host" && rm -rf "$CLUSTER/$host/upper" &&
			cp -a "$CLUSTER/head/upper" "$CLUSTER/$host"; }
	done
}

make_bare() {
	local upper=$CLUSTER/head/upper path host
	mkdir -p "$SANDBOX/keys" "$CLUSTER/home" "$upper"/{etc,usr,var/{cache,lib/apt,spool}}
	for path in "${HIDDEN[@]}"; do
		mknod "$upper/$path" c 0 0 # an overlay's mark for a removed file
	done
	echo "127.0.0.1 localhost" >"$upper/etc/hosts"
	for host in "${!HOST_NUMBER[@]}"; do
		echo "$(address_of "$host") $host" >>"$upper/etc/hosts"
		mkdir -p "$SANDBOX/keys/$host"
		ssh-keygen -q -t ed25519 -N '' -C "root@$host" -f "$SANDBOX/keys/$host/ssh_host_ed25519_key" <<<y
		echo "$host $(<"$SANDBOX/keys/$host/ssh_host_ed25519_key.pub")"
	done >"$SANDBOX/keys/known_hosts"
	make_switch
	boot head
	nsenter --target "$(<"$CLUSTER/head/pid")" --all env -i PATH=/usr/sbin:/usr/bin:/sbin:/bin \
		bash /srv/source/tests/cluster/furnish <"$SANDBOX/keys/known_hosts"
	clone_head
}

make_installed() {
	cluster_up bare head
	follow_manual head /srv "Installing the package"
	clone_head
}

make_ready() {
	cluster_up installed
	# Its last step is a check, which rightly fails with no cron. Tests start the scheduler when they like.
	as admin head sh -exc "$(manual_steps "Setting up the cluster" | grep -v 'qadm check')" </dev/null
}
