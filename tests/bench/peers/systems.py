"""How each batch system is reached, and its words for the same work."""

import json
import os
import re
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

HERE = Path(__file__).resolve().parent
PATIENCE_S = 600
Found = TypeVar("Found")


def wait_for(look: Callable[[], Found | None]) -> Found:
    deadline = time.monotonic() + PATIENCE_S
    while not (found := look()):
        if time.monotonic() > deadline:
            raise TimeoutError("a batch system did not get there in time")
        time.sleep(0.05)
    return found


class System:
    """A running timer.py, and what differs between systems."""

    name: str
    script: str  # of a peer
    daemon_names: list[str]
    daemon_folder = ""
    floor: list[str] = []
    listing: list[str]
    running: list[str]
    hold = "-h"

    def __init__(self, reach: list[str]) -> None:
        command = [*reach, "/usr/bin/python3", "-c", (HERE / "timer.py").read_text()]
        self.timer = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, cwd="/")
        self.home, self.pid, self.environment = self.ask("whereabouts")

    def ask(self, *request: object) -> Any:
        assert self.timer.stdin and self.timer.stdout
        print(json.dumps(request), file=self.timer.stdin, flush=True)
        answer = self.timer.stdout.readline()
        if not answer:
            raise RuntimeError(f"{self.name} failed")
        return json.loads(answer)

    def close(self) -> None:
        self.timer.communicate()

    def daemons(self) -> list[dict[str, int]]:
        return list(self.ask("daemons", self.daemon_names, self.daemon_folder))

    def await_idle(self) -> None:
        self.ask("drain", [], self.listing)

    def submit(self, script: str, *options: str) -> list[str]:
        raise NotImplementedError

    def sized(self, cores: int, minutes: int) -> list[str]:
        raise NotImplementedError

    def delete(self, ids: list[str]) -> list[str]:
        """The fastest way to delete those, which are all the user's jobs that wait."""
        raise NotImplementedError

    def pass_after(self, submit: list[str]) -> tuple[str, float]:
        """Submits a job. Returns its id, and the seconds that the next pass took by the system's own account."""
        raise NotImplementedError


class Tickq(System):
    daemon_names = ["sched", "tickq-agent"]
    listing = ["qstat"]
    running = ["qstat", "-r"]
    check = ["qadm", "check"]

    def submit(self, script: str, *options: str) -> list[str]:
        return ["qsub", "-j", "oe", "-o", "/dev/null", *options, script]

    def sized(self, cores: int, minutes: int) -> list[str]:
        return ["-l", f"ncpus={cores},walltime={minutes}:00"]

    def delete(self, ids: list[str]) -> list[str]:
        return ["qdel", *ids]

    def pass_after(self, submit: list[str]) -> tuple[str, float]:
        job = self.ask("output", submit).strip()
        wait_for(lambda: "cores" in self.ask("output", ["qstat", "-s", job]))
        said = wait_for(lambda: re.search(r"and took ([\d.]+) ms", self.ask("output", self.check)))
        return job, float(said[1]) / 1000


class Personal(Tickq):
    name = "personal"

    def __init__(self, build: Path) -> None:
        self.daemon_folder = str(build)
        self.floor = [f"{build}/obj/tests/tools/floor", "floor.mdb"]
        super().__init__(["env", "-i", f"PATH={build}/bin:/usr/bin:/bin", "TICKQ_HOME=instance"])
        self.ask("output", ["mkdir", "instance"])
        self.ask("write", "instance/tickq.conf", 'node "localhost" { cores = 64  memory = "16gb" }\n')

    def await_idle(self) -> None:
        """Nothing runs then, so the next qsub has to start sched."""
        super().await_idle()
        wait_for(lambda: not self.daemons())


class Shared(Tickq):
    name = "gate"
    floor = ["/usr/local/bin/floor", "floor.mdb", "--helper"]
    check = ["sudo", "qadm", "check"]

    def __init__(self, build: Path) -> None:
        super().__init__([str(HERE / "head"), str(build)])
        wait_for(self.daemons)


class Slurm(System):
    name = "Slurm"
    script = "slurm"
    daemon_names = ["slurmctld", "slurmd", "munged"]
    listing = ["squeue", "--noheader"]
    running = [*listing, "--states=running"]
    hold = "--hold"

    def submit(self, script: str, *options: str) -> list[str]:
        return ["sbatch", "--parsable", "--output=/dev/null", *options, script]

    def sized(self, cores: int, minutes: int) -> list[str]:
        return [f"--cpus-per-task={cores}", f"--time={minutes}"]

    def delete(self, ids: list[str]) -> list[str]:
        return ["scancel", f"--user={self.environment['USER']}", "--state=pending"]

    def main_cycle(self, figure: str) -> int:
        return int(re.findall(rf"{figure}:\s+(\d+)", self.ask("output", ["sdiag"]))[0])

    def pass_after(self, submit: list[str]) -> tuple[str, float]:
        job = self.ask("output", submit).strip()
        before = self.main_cycle("Total cycles")
        wait_for(lambda: self.main_cycle("Total cycles") != before)
        return job, self.main_cycle("Last cycle") / 1e6


class GridEngine(System):
    name = "Grid Engine"
    script = "gridengine"
    daemon_names = ["sge_qmaster", "sge_execd"]
    listing = ["qstat"]
    running = ["qstat", "-s", "r"]

    def submit(self, script: str, *options: str) -> list[str]:
        return ["qsub", "-terse", "-S", "/bin/sh", "-j", "y", "-o", "/dev/null", *options, script]

    def sized(self, cores: int, minutes: int) -> list[str]:
        return ["-pe", "smp", str(cores), "-l", f"h_rt={minutes * 60}"]

    def delete(self, ids: list[str]) -> list[str]:
        return ["qdel", *ids]

    def set_parameters(self, parameters: str) -> None:
        """Of the scheduler, as root in the peer's network."""
        path = Path(self.home, "scheduler")
        path.write_text(re.sub(r"(?m)^params .*", f"params {parameters}", self.ask("output", ["qconf", "-ssconf"])))
        command = ["nsenter", f"--net=/proc/{self.pid}/ns/net", "qconf", "-Msconf", str(path)]
        subprocess.run(command, env=self.environment, check=True, capture_output=True)

    def cycles(self) -> list[str]:
        messages = Path(self.environment["SGE_ROOT"], "qmaster/messages").read_text(errors="replace")
        return re.findall(r"schedd run took: ([\d.]+) s", messages)

    def pass_after(self, submit: list[str]) -> tuple[str, float]:
        self.set_parameters("PROFILE=1")
        job = self.ask("output", submit).strip()
        before = len(self.cycles())
        took = wait_for(lambda: self.cycles()[before:])[-1]
        self.set_parameters("none")
        return job, float(took)


def peers_that_are_up(folder: Path) -> list[System]:
    """Each script of the folder runs a command as a user of its system, given the word run."""
    peers: list[System] = []
    for kind in (Slurm, GridEngine):
        reach = [str(folder / kind.script), "run"]
        probe = [*reach, *kind.listing]
        if os.access(reach[0], os.X_OK) and subprocess.run(probe, capture_output=True, check=False).returncode == 0:
            peers.append(kind(reach))
    return peers
