#!/usr/bin/env bats
# Snakemake, with --cluster qsub.

load helpers

# With CI set it looks for finished jobs each second, and not every ten. A shell would have a
# command in the background ignore SIGINT.
SNAKEMAKE=(env --default-signal=INT CI=true python -m snakemake --snakefile "$BATS_TEST_DIRNAME/Snakefile"
	--cluster qsub --cluster-cancel qdel --jobs 2 --scheduler greedy)

@test "Snakemake runs a workflow" {
	timeout $((3 * PATIENCE)) "${SNAKEMAKE[@]}" total 3>&-
	assert_equal "$(cat total)" 338350
	assert_ends 0 0 0
}

@test "Snakemake notices a failing job" {
	run -1 timeout $((3 * PATIENCE)) "${SNAKEMAKE[@]}" crashed 3>&-
	assert_contains "$output" "Error executing rule crash on cluster (jobid: 0, external: $(qselect -x)"
	assert_ends 1
}

@test "Snakemake cancels a job when it is interrupted" {
	"${SNAKEMAKE[@]}" lingered 3>&- &
	wait_until test -e started
	kill -INT $!
	assert_deleted 1
	wait $! || :
}
