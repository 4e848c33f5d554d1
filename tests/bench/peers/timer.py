"""Runs and times commands, as a user of one batch system. It is given to that system's python3 -c.

Each line of standard input names a function below and gives its arguments, in JSON; the answer is one line.
"""

import json
import os
import select
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

PATIENCE_S = 600
POLL_S = 0.02
SUBMITTERS = 4


def timed(command: list[str]) -> float:
    """Seconds from spawn to exit. The search of PATH is not counted."""
    program = shutil.which(command[0]) or command[0]
    quiet = [(os.POSIX_SPAWN_OPEN, fd, os.devnull, os.O_RDWR, 0) for fd in (0, 1)]
    began = time.perf_counter()
    _, status = os.waitpid(os.posix_spawn(program, command, ENVIRONMENT, file_actions=quiet), 0)
    took = time.perf_counter() - began
    if status:
        sys.exit(f"{' '.join(command)[:200]} failed")
    return took


def in_turn(commands: list[list[str]]) -> list[float]:
    return [timed(command) for command in commands]


def output(command: list[str]) -> str:
    return subprocess.run(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True, check=True).stdout


def at_once(commands: list[list[str]]) -> list[str]:
    with ThreadPoolExecutor(SUBMITTERS) as pool:
        return list(pool.map(output, commands))


def drain(commands: list[list[str]], listing: list[str]) -> float:
    """Seconds from the first command until the listing is empty."""
    began = time.perf_counter()
    in_turn(commands)
    while output(listing):
        if time.perf_counter() > began + PATIENCE_S:
            sys.exit("the queue does not empty")
        time.sleep(POLL_S)
    return time.perf_counter() - began


def first_line(submit: list[str]) -> list[float]:
    """Seconds until the command has ended, and until its job has written to the FIFO."""
    began = time.perf_counter()
    took = timed(submit)
    if not select.select([BELL], [], [], PATIENCE_S)[0]:
        sys.exit("the job does not start")
    started = time.perf_counter() - began
    os.read(BELL, 100)
    return [took, started]


def daemons(names: list[str], folder: str) -> list[dict[str, int]]:
    """Of each process with one of those names, and with its program under the folder if one is given."""
    found = []
    for pid in filter(str.isdigit, os.listdir("/proc")):
        try:
            with open(f"/proc/{pid}/status", encoding="utf-8", errors="replace") as lines:
                status = {line.split(":")[0]: line.split()[1] for line in lines if len(line.split()) > 1}
            if status["Name"] not in names or "VmRSS" not in status:
                continue
            if folder and not os.readlink(f"/proc/{pid}/exe").startswith(folder + "/"):
                continue
            cpu_ns = sum(int(each.read_text().split()[0]) for each in Path("/proc", pid).glob("task/*/schedstat"))
            found.append({"resident_kb": int(status["VmRSS"]), "peak_kb": int(status["VmHWM"]), "cpu_ns": cpu_ns})
        except OSError:
            continue
    return found


def write(path: str, text: str) -> None:
    with open(path, "w", encoding="utf-8") as file:
        file.write(text)


def whereabouts() -> list[object]:
    return [os.getcwd(), os.getpid(), dict(os.environ)]


FUNCTIONS: list[Callable[..., object]] = [in_turn, output, at_once, drain, first_line, daemons, write, whereabouts]

# Not in /tmp, which may be in memory, where a sync is free.
with tempfile.TemporaryDirectory(prefix="tickq-bench.", dir="/var/tmp") as home:
    os.chdir(home)
    os.mkfifo("started")
    BELL = os.open("started", os.O_RDWR)
    os.environ.update(HOME=home, PWD=home)
    ENVIRONMENT = dict(os.environ)
    for request in sys.stdin:
        name, *arguments = json.loads(request)
        print(json.dumps({each.__name__: each for each in FUNCTIONS}[name](*arguments)), flush=True)
