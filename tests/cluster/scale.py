"""usage: scale.py NODES...

Prints what a head takes to serve so many nodes, for each of these rising numbers. All hosts share the
machine's cores, so elapsed times are mostly the nodes'; the CPU times are the head's alone.
"""

import os
import re
import signal
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

from steering import CLUSTER, Process, Shell, await_none, configure, harness, processes, spool_status, the_sched

CORES = 8  # of a node; when it is busy, long jobs have all but one
SETTLED_S = 100  # from this age on, a job is reported only with each heartbeat
WINDOW_S = 20  # two heartbeats
PASSES, SINGLES, BURST = 50, 30, 500

WITNESS = CLUSTER / "home/alice/witness"
SCRIPT = '#!/bin/sh\necho >>witness\n[ "$NAP" = 0 ] || exec sleep "$NAP"\n'

root, alice = Shell("root", "head"), Shell("alice", "head")
table: dict[str, dict[int, float]] = defaultdict(dict)


def use_nodes(count: int) -> None:
    configure(f'node "cn[1-{count}]" {{ cores = {CORES}  memory = "4gb" }}', "login_shell = false")


def submit(*options: str, nap_s: int = 0) -> str:
    return alice.insist("qsub", "-m", "n", "-j", "oe", "-o", "/dev/null", "-l", "walltime=2:00:00",
                        "-v", f"NAP={nap_s}", *options, "job.sh").strip()


def await_starts(count: int) -> None:
    await_none("jobs to start", lambda: count - WITNESS.stat().st_size, 0.005)
    os.truncate(WITNESS, 0)


def await_ends(*options: str) -> None:
    await_none("jobs to end", lambda: alice.insist("qselect", *options))


def clients(sched: Process) -> list[Process]:
    return [each for each in processes("ssh") if each.parent == sched.pid]


def commits() -> int:
    return int(re.findall(r"Last transaction ID: (\d+)", spool_status(root))[0])


@contextmanager
def cost(what: str, nodes: int, share: int) -> Iterator[None]:
    """Notes what the head spends meanwhile, divided by the share."""
    sched = the_sched()
    sshs = clients(sched)

    def spent() -> dict[str, float]:
        return {"sched, CPU ms": sched.cpu_s() * 1000, "its ssh, CPU ms": sum(each.cpu_s() for each in sshs) * 1000,
                "commits": commits()}

    before = spent()
    yield
    for name, after in spent().items():
        table[f"{what}: {name}"][nodes] = (after - before[name]) / share


def commands_cpu_ms() -> float:
    """Of all that alice has run, with the gate."""
    user, system = re.findall(r"(\d+)m([\d.]+)s", alice.insist("times"))[2:]
    return sum(60000 * int(minutes) + 1000 * float(seconds) for minutes, seconds in (user, system))


def measure_idle(nodes: int) -> None:
    use_nodes(nodes)
    array = submit("-J", f"1-{nodes}", "-l", f"ncpus={CORES}", nap_s=3600)
    began = time.monotonic()
    harness("start_sched")
    await_starts(nodes)
    table["Cold start, until each node runs a job: s"][nodes] = time.monotonic() - began
    sched = the_sched()
    table["Cold start: sched, CPU ms a node"][nodes] = sched.cpu_s() * 1000 / nodes
    table["Cold start: its ssh, CPU ms a node"][nodes] = sum(each.cpu_s() for each in clients(sched)) * 1000 / nodes
    alice.insist("qdel", array)
    await_ends()

    with cost("One job on all nodes", nodes, 1):
        began = time.monotonic()
        submit("-l", f"select={nodes}:ncpus={CORES}")
        await_starts(1)
        table["One job on all nodes, until its first line: s"][nodes] = time.monotonic() - began
        await_ends()
    os.kill(sched.pid, signal.SIGKILL)
    await_none("the connections to end", lambda: list(processes("ssh")))


def measure_busy(nodes: int) -> None:
    sched = the_sched()
    with cost("A second of heartbeats", nodes, WINDOW_S):
        time.sleep(WINDOW_S)
    table["sched: PSS, MiB, after it has served the most nodes"][nodes] = sched.pss_kib() / 1024
    table["sched: descriptors"][nodes] = sched.descriptors()
    table["Its ssh: PSS, MiB a node"][nodes] = sum(each.pss_kib() for each in clients(sched)) / 1024 / nodes

    before = sched.cpu_s()
    for _ in range(PASSES):
        root.insist("sched")
    table["A pass that changes nothing: CPU ms"][nodes] = (sched.cpu_s() - before) * 1000 / PASSES

    with cost("A trivial job, alone", nodes, SINGLES):
        for _ in range(SINGLES):
            submit("-N", "brief")
            await_starts(1)
            await_ends("-N", "brief")

    with cost(f"A trivial job, of {BURST} at once", nodes, BURST):
        began, before = time.monotonic(), commands_cpu_ms()
        for _ in range(BURST):
            submit("-N", "brief")
        table[f"A trivial job, of {BURST} at once: qsub and gate, CPU ms"][nodes] = (commands_cpu_ms() - before) / BURST
        await_starts(BURST)
        await_ends("-N", "brief")
        table["Trivial jobs a second"][nodes] = BURST / (time.monotonic() - began)


def main() -> None:
    sizes = [int(word) for word in sys.argv[1:]]
    alice.insist("touch", WITNESS.name)
    WITNESS.with_name("job.sh").write_text(SCRIPT)
    for nodes in sizes:
        measure_idle(nodes)

    # From the largest down, so that the long jobs have to age only once.
    arrays = [submit("-J", f"1-{CORES - 1}", "-l", f"host=cn{node + 1}", nap_s=3600) for node in range(sizes[-1])]
    harness("start_sched")
    await_starts((CORES - 1) * sizes[-1])
    time.sleep(SETTLED_S)
    for nodes in reversed(sizes):
        if arrays[nodes:]:
            alice.insist("qdel", *arrays[nodes:])
            del arrays[nodes:]
            await_none("those jobs to end", lambda: len(alice.insist("qselect").split()) > nodes)
            use_nodes(nodes)
        root.insist("sched")
        await_none("a connection to each node", lambda: len(clients(the_sched())) - nodes)
        measure_busy(nodes)

    print(f"{f'Nodes; from the heartbeats on, each runs {CORES - 1} long jobs':58}" + "".join(f"{n:9}" for n in sizes))
    for what, figures in table.items():
        print(f"{what:58}" + "".join(f"{figures[nodes]:9.2f}" for nodes in sizes))


if __name__ == "__main__":
    main()
