# shellcheck shell=bash
# Keeps the machine as it was. A run has namespaces of its own, with no network, a read-only root and
# its files in memory. When their first process ends, however it does, the kernel removes it all.

export SANDBOX=/run/cluster PATH=$PATH:/usr/sbin:/sbin
HARNESS=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
export HARNESS

die() {
	echo "$0: $*" >&2
	exit 1
}

check_machine() {
	local tool folder
	[ "$(id -u)" -eq 0 ] || die "this needs root, to make namespaces"
	for tool in bats cron dh dpkg-buildpackage esmtp ip jq mdb_stat mkfs.ext4 nft sshd sudo; do
		command -v "$tool" >/dev/null || die "$tool is not installed; ./quickstart cluster installs all that is needed"
	done
	for folder in /etc /usr /var; do
		! mountpoint -q "$folder" || die "the hosts are overlays of /, so $folder must be on that file system"
	done
}

# For a benchmark, which is no failure where it cannot run.
skip_unless_able() {
	local trouble
	trouble=$(check_machine 2>&1) && return
	echo "$1 is skipped: ${trouble#*: }"
	exit
}

# enter_sandbox BUILD-FOLDER [ARGUMENT...]: runs this script again, inside; returns only there.
enter_sandbox() {
	[ -d "${1:-}" ] || die "the first argument must be the build folder"
	if [ $$ -eq 1 ] && [ -n "${SANDBOX_DISK:-}" ]; then
		furnish_sandbox "$(cd "$1" && pwd)"
		return
	fi
	check_machine
	trap leave_sandbox EXIT
	trap 'exit 130' INT
	trap 'exit 143' HUP TERM
	# The one folder on a real disk, for measurements: in memory a sync is free.
	SANDBOX_DISK=$(mktemp -d /var/tmp/tickq-cluster.XXXXXX)
	export SANDBOX_DISK
	env --default-signal setsid setpriv --pdeathsig KILL \
		unshare --kill-child --pid --mount-proc --net --uts --ipc "$BASH" "$0" "$@" &
	wait $!
	exit
}

leave_sandbox() {
	local keeper first
	trap '' INT HUP TERM
	for keeper in $(jobs -pr); do
		first=$(pgrep -P "$keeper") || :
		kill -KILL "$keeper" || :
		wait "$keeper" || :
		# The first process dies with its keeper, but only after all the others.
		while ps -o state= -p "$first" | grep -qv Z; do
			sleep 0.05
		done
	done 2>/dev/null
	rm -rf "${SANDBOX_DISK:-}"
}

furnish_sandbox() {
	umask 022
	mount -t tmpfs -o mode=755 sandbox /run
	mkdir -p "$SANDBOX"/{disk,srv/source,stages,tmp}
	export TMPDIR=$SANDBOX/tmp
	mount --bind "$SANDBOX_DISK" "$SANDBOX/disk"
	tar -c -C "$HARNESS/../.." --exclude='*~' README.md configure configure.ac Makefile.in cmd conf debian \
		libcore man spool tests | tar -x -C "$SANDBOX/srv/source" --no-same-owner
	chmod -R a+rX "$SANDBOX/srv/source"
	provide_package "$1"
	cc -O2 -D_GNU_SOURCE -shared -fPIC -o "$SANDBOX/srv/clock.so" "$HARNESS/clock.c" -ldl
	mount -o remount,bind,ro /
}

# provide_package BUILD-FOLDER: the last package is kept there, and serves while the source is the same.
provide_package() {
	local sum kept log=$TMPDIR/package.log
	sum=$(cd "$SANDBOX/srv/source" && find . -path ./tests -prune -o -type f -print0 | sort -z |
		xargs -0 sha256sum | sha256sum)
	kept=$1/obj/package-${sum:0:16}.tar
	if tar -xf "$kept" -C "$SANDBOX/srv" 2>/dev/null; then
		return
	fi
	cp -a "$SANDBOX/srv/source" "$TMPDIR/package"
	(cd "$TMPDIR/package" && env -i PATH=/usr/sbin:/usr/bin:/sbin:/bin TMPDIR="$TMPDIR" \
		DEB_BUILD_OPTIONS=noautodbgsym dpkg-buildpackage --build=binary --no-sign) >"$log" 2>&1 ||
		die "the package did not build: $(tail -n 30 "$log")"
	mv "$TMPDIR"/tickq_*.deb "$SANDBOX/srv"
	if [ -d "$1/obj" ]; then
		rm -f "$1"/obj/package-*.tar
		(cd "$SANDBOX/srv" && tar -cf "$kept" tickq_*.deb)
	fi
}
