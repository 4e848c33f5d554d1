#!/usr/bin/env bats
# A short run of what "make soak" does at length.

load helpers

setup_file() { cluster_up ready; }

@test "mixed jobs under random faults: none is lost or run twice, the ledger is exact, and nothing grows" {
	CLUSTER=$CLUSTER python3 -B "$HARNESS/soak.py" 150 1
}
