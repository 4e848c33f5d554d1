"""The soak's users: what they submit, what they then do to it, and their own record of both."""

import random
import re
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from steering import CLUSTER, Shell, Stuck, await_none

PROJECTS = {"alice": "chem", "bob": "chem", "carol": "physics"}
NODES = ("cn1", "cn2", "cn3")
CORES = 8
LONG_S = 3000

# One file that all append to, so its order is the order in which things happened.
WITNESS = CLUSTER / "home/witness"
SCRIPT = """#!/bin/sh
nodes=
while read -r node; do nodes=$nodes,$node; done <"$PBS_NODEFILE"
read -r uptime _ </proc/uptime
echo "start $PBS_JOBID $$ $uptime $PBS_JOBNAME ${nodes#,}" >>/home/witness
[ "$NAP" = 0 ] || sleep "$NAP"
read -r uptime _ </proc/uptime
echo "end $PBS_JOBID $$ $uptime" >>/home/witness
exit "$CODE"
"""

# In each hundred. A user's first jobs are one of each.
KINDS = {"plain": 56, "array": 5, "failing": 8, "dependent": 10, "wide": 5, "overlong": 2, "held": 5,
         "deleted": 3, "endless": 3, "remote": 3}
TOO_LATE = (35, 168)  # the statuses of a command on a job that has finished
CUT_OFF = re.compile(r"cannot ask the head|without an answer|the gate: |Killed")


def testify(line: str) -> None:
    with WITNESS.open("a") as file:
        file.write(line + "\n")


@dataclass
class Job:
    name: str
    user: str
    kind: str
    cores: int  # on each node
    nap_s: float
    rerunnable: bool
    width: int = 1
    tasks: int = 0
    code: int = 0
    walltime_s: int = LONG_S
    after: "tuple[str, Job] | None" = None
    number: str = ""  # as qsub printed it, up to the server's name; empty if it was cut off
    submitted_at: float = field(default_factory=time.monotonic)

    def ids(self) -> list[str]:
        return [self.number.replace("[]", f"[{index + 1}]") for index in range(self.tasks)] or [self.number]

    def command(self) -> list[str]:
        words = ["qsub", "-N", self.name, "-j", "oe", "-o", "/dev/null", "-r", "y" if self.rerunnable else "n",
                 "-v", f"NAP={self.nap_s},CODE={self.code}", "-l", f"walltime={self.walltime_s}",
                 "-l", f"select={self.width}:ncpus={self.cores}", "-l", "place=scatter"]
        words += ["-J", f"1-{self.tasks}"] if self.tasks else []
        words += ["-h"] if self.kind == "held" else []
        words += ["-W", f"depend={self.after[0]}:{self.after[1].number}"] if self.after else []
        return [*words, "/home/soak.sh"]


class User:
    def __init__(self, name: str, seed: int, backlog: int) -> None:
        self.name, self.backlog = name, backlog
        self.random = random.Random(f"{seed} {name}")
        self.head, self.login = Shell(name, "head"), Shell(name, "login1")
        self.kinds = list(reversed(KINDS))
        self.jobs: list[Job] = []  # of this round
        self.printed: set[str] = set()
        self.attempts = 0
        self.chores: list[Job] = []  # to be released or deleted

    def invent(self) -> Job:
        pick = self.random
        kind = self.kinds.pop() if self.kinds else pick.choices(list(KINDS), list(KINDS.values()))[0]
        self.attempts += 1
        job = Job(f"{self.name}{self.attempts}", self.name, kind, pick.choice((1, 1, 1, 2, 3)),
                  pick.choice((0, 0, 0, 0.05, 0.3)), pick.random() < 0.8)
        parents = [each for each in self.jobs[-10:] if each.number and not each.tasks]
        if kind == "array":
            job.tasks, job.rerunnable = pick.randint(2, 5), True
        elif kind == "failing":
            job.code = pick.randint(1, 90)
        elif kind == "dependent" and parents:
            job.after = pick.choice(("afterok", "afterok", "afterany", "afternotok")), pick.choice(parents)
        elif kind == "wide":
            job.width = pick.randint(2, len(NODES))
        elif kind == "overlong":
            job.nap_s, job.walltime_s = LONG_S, 1
        elif kind == "endless":
            job.nap_s, job.width = LONG_S, pick.choice((1, 1, 2))
        return job

    def submit(self) -> None:
        job = self.invent()
        self.jobs.append(job)
        status, said = (self.login if job.kind == "remote" else self.head).run(*job.command())
        if found := re.search(r"^(\d+(\[\])?)\.head$", said, re.MULTILINE):
            job.number = found[1]
            self.printed.add(job.number)
            self.chores += [job] if job.kind in ("held", "deleted", "endless") else []
        elif status == -1:
            time.sleep(0.2)
        elif not CUT_OFF.search(said):
            raise Stuck(f"{' '.join(job.command())} gave status {status}: {said}")

    def do_chore(self) -> None:
        job = self.chores.pop(0)
        command = "qrls" if job.kind == "held" else "qdel"
        testify(f"{command} {job.number}")
        self.head.insist(command, job.number, good=(0, *TOO_LATE))

    def unfinished(self) -> list[str]:
        """Deletes any that a submission made though it was cut off, as a user would."""
        numbers = [each.split(".")[0] for each in self.head.insist("qselect", "-u", self.name).split()]
        for number in set(numbers) - self.printed:
            self.head.insist("qdel", number, good=(0, *TOO_LATE))
        return numbers

    def catch_up(self, backlog: int) -> None:
        while self.chores:
            self.do_chore()
        await_none(f"the jobs of {self.name}", lambda: self.unfinished()[backlog:], 0.2)

    def work(self, goes_on: Callable[[], bool]) -> None:
        self.jobs = []
        while goes_on():
            self.submit()
            if self.chores and self.random.random() < 0.3:
                self.do_chore()
            if self.attempts % self.backlog == 0:
                self.catch_up(self.backlog)
        self.catch_up(0)
