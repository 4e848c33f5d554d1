#!/usr/bin/env bats
# The checks of the source's shape, in .ci: each must notice a planted fault.

load helpers
load table

# shape FILE LINE: a tree with every layer, of which that file has that line.
shape() {
	local source=$BATS_TEST_DIRNAME/..
	rm -rf tree
	mkdir -p tree/{cmd,docs,spool}
	(cd "$source" && printf '%s\n' libcore/*/) | (cd tree && xargs mkdir -p)
	cp -r "$source/.ci" tree
	cp "$source/docs/architecture.md" tree/docs
	cp "$source"/spool/*.h tree/spool
	mkdir -p "tree/${1%/*}"
	echo "$2" >>"tree/$1"
}

breaks() { shape "$1" "$2" && run -1 tree/.ci/layers && assert_contains "$output" "$3"; }

@test "the layers hold" {
	"$BATS_TEST_DIRNAME/../.ci/layers"
}

@test "each way of crossing a layer is noticed" {
	shape libcore/service/x.c '#include "spool/jobs.h"'
	tree/.ci/layers
	each breaks <<-'END'
		libcore/model/x.c | #include "libcore/config/config.h" | libcore/model may not include
		libcore/node/x.c | #include "libcore/node/../config/config.h" | libcore/node may not include
		libcore/sim/x.c | #include <confuse.h> | libcore/sim may not include
		cmd/ge/x.c | #include "spool/jobs.h" | cmd may not include
		cmd/x.c | spool_close(service.spool); | reaches the spool
		libcore/cycle/x.c | #include "spool/table.h" | only spool may see LMDB
		libcore/new/x.c | int x; | in no layer
		other/x.c | int x; | in no layer
		libcore/policy/x.c | #include "libcore/base/clock.h" | must stay pure
		libcore/policy/x.c | now = time(NULL); | must stay pure
		libcore/admin/x.c | printf("done"); | only cmd prints
		spool/x.c | _exit(1); | only cmd prints
		libcore/base/x.c | fd_write_all(STDERR_FILENO, text, 1); | only cmd prints
	END
}

@test "an export or a macro that nothing uses is noticed" {
	shape cmd/x.c 'int wanted(void); int main(void) { return wanted(); }'
	mkdir -p obj/{cmd,spool}
	rm tree/spool/*.h
	compile() { cc -c -o obj/cmd/x.o tree/cmd/x.c && cc -c -o obj/spool/y.o tree/spool/y.c; }
	echo 'int wanted(void) { return 0; }' >tree/spool/y.c
	printf '#define ONE 1\nstatic int one = ONE;\n' >>tree/spool/y.c
	compile
	tree/.ci/unused .
	printf '#define SPARE 1\nint lone(void) { return one; }\nint lone_schema;\n' >>tree/spool/y.c
	compile
	run -1 tree/.ci/unused .
	assert_contains "$output" 'spool/y.c: nothing uses SPARE'
	assert_contains "$output" 'no other file uses lone;'
	assert_contains "$output" 'no other file uses lone_schema;'
}
