"""The soak's faults. The seed decides which come and in what order; the machine, what each one hits."""

import os
import random
import signal
import threading
import time
from collections import Counter

from soak_users import NODES, testify
from steering import Process, await_none, harness, processes

# In each hundred. The first faults are one of each.
FAULTS = {"sched": 16, "tickq-gate": 16, "qsub": 12, "sched's ssh": 10, "a user's ssh": 4, "tickq-site-agent": 14,
          "tickq-shepherd": 16, "partition": 10, "reboot": 2}
HOSTS = ("head", "login1", *NODES)
PAST_SILENCE_S = 45  # by when the head has given up on a node


def candidates(fault: str) -> list[tuple[Process, str]]:
    """Each with its arguments. A shepherd's child has its name at first, but is the job."""
    found = []
    named = {process.pid: process for process in processes(fault.split()[-1])}
    for process in (each for each in named.values() if each.parent not in named):
        try:
            found.append((process, process.read("cmdline")))
        except (FileNotFoundError, ProcessLookupError):
            continue
    return [(process, words) for process, words in found
            if words and (not fault.endswith("ssh") or ("tickq-gate" in words) == (fault == "a user's ssh"))]


class Saboteur:
    def __init__(self, seed: int, is_long: bool) -> None:
        self.random = random.Random(f"{seed} faults")
        self.is_long = is_long
        self.first = list(FAULTS)
        self.done: Counter[str] = Counter()
        self.head_is_up = threading.Lock()

    def cron(self) -> None:
        """What cron does each minute."""
        with self.head_is_up:
            harness("start_sched")

    def kill(self, fault: str, choice: float) -> bool:
        found = candidates(fault)
        if not found:
            return False
        victim, words = found[int(choice * len(found))]
        if fault == "tickq-shepherd":
            number, _, *index = os.path.basename(words.split("\0")[1]).split(".")
            testify(f"orphan {number}" + "".join(f"[{each}]" for each in index))
        try:
            os.kill(victim.pid, signal.SIGKILL)
        except ProcessLookupError:
            return False
        return True

    def partition(self, host: str, seconds: float, one_way: bool) -> None:
        harness(*(("drop_packets", host, "head") if one_way and host != "head" else ("partition", host)))
        time.sleep(seconds)
        harness("heal")

    def reboot(self, host: str) -> None:
        with self.head_is_up:
            harness("halt", host)
            testify(f"reboot {host}")
            harness("boot", host)
        # That spares a short run the time that silence takes to notice.
        if not self.is_long:
            self.kill("sched", 0)

    def strike(self, spares_head: bool) -> None:
        """The jobs must keep coming meanwhile, or there may be nothing to kill."""
        pick = self.random
        fault = self.first.pop(0) if self.first else pick.choices(list(FAULTS), list(FAULTS.values()))[0]
        host, choice, one_way = pick.choice(HOSTS if self.is_long else NODES), pick.random(), pick.random() < 0.3
        if spares_head and (fault == "sched" or (fault == "reboot" and (host == "head" or not self.is_long))):
            return
        if fault == "partition":
            self.partition(host, PAST_SILENCE_S if self.is_long and choice < 0.04 else 1.5 * choice, one_way)
        elif fault == "reboot":
            self.reboot(host)
        else:
            await_none(f"{fault} to be there", lambda: not self.kill(fault, choice), 0.01)
        self.done[fault] += 1
        if fault == "sched":
            time.sleep(choice / 4)
            self.cron()
