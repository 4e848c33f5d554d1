#!/usr/bin/env bats
# The C unit tests of the pure parts, from tests/unit.

load helpers

@test "units, host ranges and the showing of text" { "$TICKQ_BUILD/obj/tests/unit/test_base"; }
@test "the codec" { "$TICKQ_BUILD/obj/tests/unit/test_codec"; }
@test "indices, states, dependencies and decay" { "$TICKQ_BUILD/obj/tests/unit/test_model"; }
@test "directives, repairs and option values" { "$TICKQ_BUILD/obj/tests/unit/test_dialect"; }
@test "the share tree" { "$TICKQ_BUILD/obj/tests/unit/test_shares"; }
@test "placement, limits and the plan" { "$TICKQ_BUILD/obj/tests/unit/test_policy"; }
@test "what holds of every plan, in random worlds" { "$TICKQ_BUILD/obj/tests/unit/test_properties"; }
@test "parts of a job, mail addresses and the roster" { "$TICKQ_BUILD/obj/tests/unit/test_cluster"; }
@test "points, the ledger, job types and their nodes" { "$TICKQ_BUILD/obj/tests/unit/test_points"; }
@test "periods, and the figures and maps of reports" { "$TICKQ_BUILD/obj/tests/unit/test_report"; }
