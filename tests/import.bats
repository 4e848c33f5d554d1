#!/usr/bin/env bats
# qadm import: the configurations of OpenPBS, TORQUE and Grid Engine.
# shellcheck disable=SC2016 # hostile text is written out

load helpers

SAMPLES=$BATS_TEST_DIRNAME/import
export QCONF_ANSWERS=$SAMPLES/gridengine.txt

# settings ARGUMENT...: imports into the file "made", and prints its settings on one line.
settings() {
	qadm import "$@" >made 2>said || { cat said >&2 && return 1; }
	grep -v '^#' made | tr -s ' \n' ' ' | sed 's/^ //; s/ $//'
}

# assert_listed LINE ADVICE: the first advice after that source line has those words.
assert_listed() {
	assert_contains "$(LINE=$1 awk 'index($0, ENVIRON["LINE"]) { seen = 1 } seen && /^#   -> / { print; exit }' made)" "$2"
}

@test "OpenPBS's server and nodes are carried over, in any order or joined" {
	cp "$SAMPLES"/openpbs-* .
	expected='dialect = "pbs" default_walltime = "08:00:00" managers = {"ana"} default_queue = "quick"'
	expected+=' node "cn[09-10]" { cores = 32 memory = "64000mb" properties = {"pool=day", "pool=night"} }'
	expected+=' node "gpu1" { cores = 16 memory = "128gb" gpus = 4 properties = {"ib"} address = "gpu1-mgmt" }'
	expected+=' queue "accel" { max_gpus = 2 max_cores = 64 priority = "-5" exclusive = true nodes = {"gpu1"}'
	expected+=' started = false users = {"@chem", "@phys"} }'
	expected+=' queue "quick" { max_walltime = "02:00:00" max_cores = 64 nodes = {"cn[09-10]"} }'
	expected+=' resource "abaqus" { count = 12 } limit "user" { running_jobs = 10 soft_running_jobs = 4 }'
	expected+=' limit "user:bo" { running_jobs = 40 } limit "group:chem" { running_jobs = 25 }'
	expected+=' limit "queue:quick" { running_cores = 48 }'
	assert_equal "$(cat openpbs-* | settings)" "$expected"
	assert_equal "$(sed 's/$/\r/' openpbs-nodes.txt | iconv -t UTF-16 | settings - openpbs-server.txt)" "$expected"
	assert_equal "$(settings openpbs-server.txt openpbs-nodes.txt)" "$expected"
	assert_contains "$(cat said)" "3 nodes and 2 queues; 6 lines not carried over"
	assert_listed "openpbs-server.txt:10: create queue entry" "no routing queues"
	assert_listed "default_queue = entry" "first destination"
	assert_listed "accel max_run = [u:PBS_GENERIC=2]" "in all queues"
	assert_listed "resources_min.ncpus = 2" "min_cores"
	assert_listed "log_events" "daemons"
	assert_listed "openpbs-nodes.txt:13: cn10: state = offline" "pbsnodes -o"
}

@test "TORQUE's nodes file, pbsnodes and queues are put together" {
	printf '%s\n' fat '     np = 64' '     properties = bigmem,ib' '     status = opsys=linux,physmem=2097152kb,ncpus=64' >listing
	printf '%s\n' 'c q big queue_type=e, enabled=t, started=t' 's q big resources_default.neednodes = bigmem' \
		'set queue big max_user_run = 3' 'set queue big acl_users = ana' >server
	assert_equal "$(settings server "$SAMPLES/torque-nodes.txt" listing)" \
		'dialect = "torque" node "n[8-11]" { cores = 8 properties = {"small"} } node "fat" { cores = 64 memory = "2gb" gpus = 2 properties = {"bigmem", "ib"} } queue "big" { nodes = {"fat"} } limit "user" { running_jobs = 3 }'
	assert_listed "acl_users = ana" "not in force"
}

@test "print node is read, and the vnodes of a host add up" {
	assert_equal "$(printf '%s\n' 'create node uv' 'set node uv resources_available.ncpus = 0' \
		'create node uv[0] Mom=uv' 'set node uv[0] resources_available.ncpus = 8' 'set node uv[0] resources_available.mem = 1gb' \
		'create node uv[1] Mom=uv' 'set node uv[1] resources_available.ncpus = 6' 'set node uv[1] resources_available.mem = 2gb' | settings)" \
		'dialect = "pbs" node "uv" { cores = 14 memory = "3gb" }'
}

@test "ranges spell every name as it was, and thousands of nodes fit" {
	{ printf '%s\n' a9 a10 a011 a012 a0 a1 b099 b100 b1000 r1n1-ib r1n2-ib r2n3-ib x99999999999999999999 && seq -f 'c%g' 1 2 12000; } >names
	sed 's/$/ np=1/' names | qadm import -o "$TICKQ_HOME/tickq.conf"
	assert_equal "$(TICKQ_DIALECT=pbs pbsnodes -a | grep '^[a-z]')" "$(cat names)"
	awk '{ print $0 " np=" NR % 2 + 1 }' names | qadm import --force -o "$TICKQ_HOME/tickq.conf"
	assert_equal "$(TICKQ_DIALECT=pbs pbsnodes -a | grep '^[a-z]' | sort)" "$(sort names)"
}

@test "a pasted session gives no nodes of its own, and its other lines are listed" {
	assert_equal "$(printf '%s\n' 'n1 np=2' 'Max open servers: 4' 'create queue q' 'set queue q enabled = True' | settings)" \
		'dialect = "torque" node "n1" { cores = 2 } queue "q" { started = false }'
	assert_listed "standard input:2: Max open" "not understood"
}

@test "hostile names stay text, and bad values are listed" {
	name='a"}${HOME}$(id)\#/*'
	{
		printf 'create queue %s\n' "$name" Twin twin $'bell\a'
		printf 'set queue %s enabled = True\n' "$name"
		printf '%s\n' 'set queue Twin resources_max.walltime = soon' 'set queue Twin resources_max.ngpus = 0' \
			'create node -oProxyCommand' 'n1 np=many mem ok' 'set server mail_from = a b' $'set server comment = \e[2J'
	} >server
	settings server
	run -1 grep -q $'[\a\e]' made
	assert_listed "create queue twin" "only in case"
	assert_listed 'create queue bell\x07' "printable"
	assert_listed "= soon" "Not taken as max_walltime"
	assert_listed "ngpus = 0" "Not taken as max_gpus"
	assert_listed "-oProxyCommand" "not a host name"
	assert_listed "np=many" "Not taken as cores"
	assert_listed "mail_from = a b" "bare address"
	cp made "$TICKQ_HOME/tickq.conf"
	assert_equal "$(TICKQ_DIALECT=pbs qstat -Qf | sed -n 's/^Queue: //p')" "$name"$'\nTwin'
}

@test "a queue is never opened to those whom it kept out" {
	printf 'set queue q %s\n' 'enabled = True' 'started = True' 'acl_user_enable = True' >server
	assert_contains "$(echo 'set queue q acl_users = -eve' | settings server -)" 'queue "q" { enabled = false }'
	assert_contains "$(printf 'set queue q %s\n' 'acl_users = "ana,bo@*"' 'acl_group_enable = True' 'acl_groups = chem' | settings server -)" \
		'queue "q" { users = {"ana", "bo"} }'
	assert_listed "acl_groups" "both lists"
}

@test "-o replaces a file only by force, and no instance is made" {
	rmdir "$TICKQ_HOME"
	echo mine >out
	assert_refused 1 "out exists" qadm import -o out "$SAMPLES/torque-nodes.txt"
	assert_refused 166 "nothing to import" qadm import --force -o out out
	assert_equal "$(cat out)" mine
	qadm import --force -o out "$SAMPLES/torque-nodes.txt"
	grep -q '^node "fat"' out
	[ ! -e "$TICKQ_HOME" ]
}

@test "what cannot be imported is refused with the cure" {
	echo '<Data><Node><name>n1</name></Node></Data>' >xml
	assert_refused 166 "plain output" qadm import xml
	assert_refused 166 "is not text" qadm import "$TICKQ_BUILD/obj/cmd/qadm.o"
	assert_refused 1 "cannot read gone" qadm import gone
	assert_refused 2 "either files" qadm import --qconf qconf xml
	assert_refused 2 "-o is not an option of check" qadm check -o xml
	assert_refused 166 "does not answer" qadm import --qconf true
	assert_refused 1 "qconf -sc failed" qadm import --qconf false
}

@test "a configuration comes back from tickq's own qmgr and pbsnodes" {
	configure 'default_queue = "b"  max_walltime = "10:00:00"  managers = {"ana"}' \
		'node "cn[1-2]" { cores = 4  memory = "8gb"  gpus = 1  properties = {"ib", "model=z"} }' \
		'node "big" { cores = 8  memory = "16gb"  gpus = 0 }' 'resource "lic" { count = 3 }' \
		'queue "a" { default_walltime = "1h"  max_cores = 4  priority = 7  users = {"bo", "cy"}  started = false }' \
		'queue "b" { default_memory = "1gb"  max_memory = "4gb"  users = {"@chem"} }' \
		'limit "user" { running_jobs = 5  soft_running_cores = 2 }' 'limit "queue:a" { running_gpus = 1 }'
	{ qmgr -c 'print server' && pbsnodes -a; } >first
	qadm import --force -o "$TICKQ_HOME/tickq.conf" first
	{ qmgr -c 'print server' && pbsnodes -a; } >second
	diff first second
}

@test "Grid Engine's queues, hosts, shares and quotas are carried over" {
	expected='dialect = "ge" default_queue = "all.q" half_life = "24h" compensation_factor = "2.5" managers = {"boss"}'
	expected+=' node "a1" { cores = 8 memory = "16000mb" properties = {"arch=lx-amd64"} } node "a2" { cores = 4 }'
	expected+=' node "b1" { cores = 16 gpus = 2 properties = {"ib", "big"} memory = "61035mb" }'
	expected+=' queue "long.q" { nodes = {"b1"} max_walltime = "100:00:00" users = {"ana", "@chem"} }'
	expected+=' queue "all.q" { max_walltime = "48:00:00" } resource "matlab" { count = 4 }'
	expected+=' project "science" { shares = 70 } project "chem" { parent = "science" shares = 3 members = {"ana", "@chem"} }'
	expected+=' user "ana" { shares = 3 } limit "queue:long.q" { running_cores = 4 }'
	expected+=' limit "user:ana" { running_cores = 100 } limit "user:bo" { running_cores = 50 }'
	expected+=' limit "user" { running_cores = 12 running_gpus = 1 running_jobs = 20 }'
	assert_equal "$(settings --qconf "$SAMPLES/qconf")" "$expected"
	assert_listed "qconf -sq long.q: prolog /opt/start" "Hooks"
	assert_listed "qconf -se spare" "no node"
	assert_listed "users ana,cy" "one user"
	assert_listed "hosts {*}" "over all nodes"
	assert_listed "qconf -sc: h_vmem" "default_memory"
}

@test "tickq's own qconf is refused by its path, and passed over in PATH" {
	mkdir own
	ln -s "$TICKQ_BUILD/bin/qconf" own/qconf
	assert_refused 166 "is tickq's own" qadm import --qconf own/qconf
	assert_refused 166 "PATH has no qconf" env PATH="own:$TICKQ_BUILD/bin" qadm import --qconf qconf
	assert_contains "$(PATH=own:$TICKQ_BUILD/bin:$SAMPLES:$PATH settings --qconf qconf)" 'queue "long.q"'
}

@test "a real Grid Engine is imported, where one is up" {
	peer=${TICKQ_TEST_GRIDENGINE:-$BATS_TEST_DIRNAME/../../shared/peers/gridengine}
	"$peer" run qconf -sql >queues 2>/dev/null || skip "no Grid Engine is up"
	"$peer" run test -x "$TICKQ_BUILD/bin/qadm" || skip "its user cannot reach this build"
	"$peer" run "$TICKQ_BUILD/bin/qadm" import --qconf qconf >"$TICKQ_HOME/tickq.conf"
	assert_equal "$(TICKQ_DIALECT=pbs qstat -Qf | sed -n 's/^Queue: //p' | sort)" "$(sort queues)"
	assert_equal "$(TICKQ_DIALECT=pbs pbsnodes -a | grep '^[^ ]')" "$("$peer" run qconf -sel)"
}
