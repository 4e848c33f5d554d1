"""Puts tickq, in both its modes, and each peer that is up through the same work, and prints the ratios."""

import argparse
import math
import os
import statistics
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

from systems import HERE, GridEngine, Personal, Shared, Slurm, System, Tickq, peers_that_are_up, wait_for

SLOTS = 64
WAITING = 10000
BURST = 500
IDLE_S = 35  # a lingering sched makes a pass unasked after 30

Samples = dict[str, list[float]]
figures: dict[str, Samples] = defaultdict(lambda: defaultdict(list))


def prepare(system: System) -> None:
    system.ask("write", "true.sh", "#!/bin/sh\n")
    system.ask("write", "ring.sh", f"#!/bin/sh\necho >{system.home}/started\n")
    system.ask("write", "block.sh", "#!/bin/sh\nexec sleep 3600\n")
    system.await_idle()


def submissions(systems: list[System]) -> None:
    """In turns, so that a slow minute of the machine's falls on all alike."""
    for _ in range(10):
        for system in systems:
            held = system.submit("true.sh", system.hold)
            if system.floor:
                times = system.ask("in_turn", [held, system.floor] * 30)
                figures["floor"][system.name] += times[1::2]
                figures["submit"][system.name] += times[::2]
            else:
                figures["submit"][system.name] += system.ask("in_turn", [held] * 30)
    for system in systems:
        ids = [line.split()[0] for line in system.ask("output", system.listing).splitlines()]
        system.ask("output", system.delete([each for each in ids if each[0].isdigit()]))


def first_lines(systems: list[System]) -> None:
    for _ in range(15):
        for system in systems:
            system.await_idle()
            # A peer that has just scheduled holds the next job back for up to a second.
            time.sleep(0 if isinstance(system, Tickq) else 2)
            submitted, started = system.ask("first_line", system.submit("ring.sh"))
            figures["idle submit"][system.name].append(submitted)
            figures["first line"][system.name].append(started)
            system.ask("drain", [], system.listing)


def idling(systems: list[System]) -> None:
    """Just after a job, so that the shared instance's sched lingers throughout."""

    def cpu_s(system: System) -> float:
        return sum(each["cpu_ns"] for each in system.daemons()) / 1e9

    for system in systems:
        system.ask("drain", [system.submit("true.sh")], system.listing)
    for system in systems:
        system.await_idle()
    time.sleep(2)
    before = [cpu_s(system) for system in systems]
    time.sleep(IDLE_S)
    for system, earlier in zip(systems, before):
        figures["idle"][system.name].append((cpu_s(system) - earlier) / IDLE_S)


def bursts(systems: list[System]) -> None:
    for _ in range(3):
        for system in systems:
            system.await_idle()
            figures["burst"][system.name].append(system.ask("drain", [system.submit("true.sh")] * BURST, system.listing))


def waiting_job(system: System, number: int) -> list[str]:
    return system.submit("true.sh", *system.sized(2 + number % 7, 10 + number % 50))


def long_queue(system: System) -> None:
    """One slot is free, so backfill has something to try, and every waiting job wants more."""
    name = system.name
    blocker = system.ask("output", system.submit("block.sh", *system.sized(SLOTS - 1, 600))).strip()
    wait_for(lambda: str(system.ask("output", system.running)))
    ids = [each.strip() for each in system.ask("at_once", [waiting_job(system, i) for i in range(WAITING - 9)])]
    while len(ids) < WAITING:
        job, took = system.pass_after(waiting_job(system, len(ids)))
        ids.append(job)
        figures["pass"][name].append(took)
    assert len(system.ask("output", system.listing).splitlines()) > WAITING
    figures["memory"][name].append(sum(each["resident_kb"] for each in system.daemons()))
    figures["peak"][name].append(sum(each["peak_kb"] for each in system.daemons()))
    figures["list"][name] = system.ask("in_turn", [system.listing] * 21)
    if isinstance(system, Tickq):
        as_ge = ["qstat", "-g", "d"]
        assert len(system.ask("output", as_ge).splitlines()) > WAITING
        figures["list as GE"][name] = system.ask("in_turn", [as_ge] * 21)
    else:
        figures["list as GE"][name] = figures["list"][name]
    figures["delete"][name] = system.ask("in_turn", [system.delete(ids)])
    system.ask("drain", [["scancel" if isinstance(system, Slurm) else "qdel", blocker]], system.listing)


def long_queues(systems: list[System]) -> None:
    for system in systems:
        long_queue(system)


def median(figure: str, name: str) -> float:
    return statistics.median(figures[figure][name] or [math.nan])


def show(systems: list[System]) -> None:
    peers = [system.name for system in systems if not isinstance(system, Tickq)]
    modes = [system.name for system in systems if isinstance(system, Tickq)]

    def row(title: str, figure: str, scale: float) -> None:
        if figures[figure]:
            cells = (f"{median(figure, system.name) * scale:13.2f}" for system in systems)
            print(f"{title:48}{''.join(cells).replace('nan', '  -')}")

    def ratios(title: str, figure: str, goals: list[float], base: Callable[[str], float]) -> None:
        if figures[figure] and not math.isnan(base(modes[0])):
            found = [median(figure, mode) / base(mode) for mode in modes]
            goal = " / ".join(f"{each:g}" for each in dict.fromkeys(goals[: len(modes)]))
            missed = any(ratio > most for ratio, most in zip(found, goals))
            cells = "".join(f"{ratio:13.2f}" for ratio in found)
            print(f"    {title:44}{cells}    goal: {goal}{', MISSED' if missed else ''}")

    def against_peers(title: str, figure: str, scale: float, *goals: float) -> None:
        row(title, figure, scale)
        best = min((median(figure, peer) for peer in peers), default=math.nan)
        ratios("of the better peer", figure, [goals[0], goals[-1]], lambda _: best)

    print(f"{f'Medians, on {os.cpu_count()} cores':48}{''.join(f'{system.name:>13}' for system in systems)}")
    row("floor: a bare commit, ms", "floor", 1e3)
    against_peers("one held submission, ms", "submit", 1e3, 0.5, 0.75)
    ratios("of the floor", "submit", [1.5, 1.5], lambda mode: median("floor", mode))
    row("one submission to an idle system, ms", "idle submit", 1e3)
    against_peers("from it to the script's first line, ms", "first line", 1e3, 0.25)
    against_peers(f"{BURST} trivial jobs on {SLOTS} slots, s", "burst", 1, 0.25)
    against_peers(f"listing {WAITING} waiting jobs, ms", "list", 1e3, 0.15)
    against_peers("the same, in Grid Engine's layout, ms", "list as GE", 1e3, 0.15)
    row("a pass over them, ms", "pass", 1e3)
    ratios("of Grid Engine's cycle", "pass", [0.2, 0.2], lambda _: median("pass", GridEngine.name))
    ratios("of Slurm's main cycle", "pass", [1, 1], lambda _: median("pass", Slurm.name))
    against_peers("deleting them, ms", "delete", 1e3, 0.2)
    against_peers("resident memory with them, MiB", "memory", 1 / 1024, 0.2)
    row("its peak, MiB", "peak", 1 / 1024)
    row("CPU with no jobs, ms a second", "idle", 1e3)


def main() -> None:
    parts = {part.__name__: part for part in (submissions, first_lines, idling, bursts, long_queues)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder")
    parser.add_argument("--peers", type=Path, default=HERE.parents[3] / "shared/peers", help="their scripts' folder")
    parser.add_argument("--only", choices=parts, action="append")
    parser.add_argument("--no-gate", action="store_true", help="leave out the shared instance, which needs root")
    options = parser.parse_args()

    systems: list[System] = [Personal(options.build.resolve())]
    try:
        if os.getuid() == 0 and not options.no_gate:
            systems.append(Shared(options.build.resolve()))
        systems += peers_that_are_up(options.peers)
        for system in systems:
            prepare(system)
        for name in options.only or parts:
            parts[name](systems)
        for system in systems:
            system.await_idle()
    finally:
        for system in systems:
            system.close()
    show(systems)
    if all(isinstance(system, Tickq) for system in systems):
        print("No peer is up, so there are no ratios to peers.")


if __name__ == "__main__":
    main()
