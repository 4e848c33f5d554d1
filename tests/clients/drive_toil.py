"""Toil's torque and grid_engine batch systems."""

import os
import signal
import subprocess
import threading
from typing import Any

from toil.common import Toil
from toil.exceptions import FailedJobsException
from toil.job import Job

from driving import LINGER, STARTED, play, wait_until


def start(flavour: str, root: Any) -> Any:
    options = Job.Runner.getDefaultArgumentParser().parse_args(
        ["store", f"--batchSystem={flavour}", "--retryCount=0", "--disableChaining=true"]
        + ["--defaultMemory=4G", "--defaultDisk=1M", f"--workDir={os.getcwd()}", "--disableProgress"]
    )
    with Toil(options) as toil:
        return toil.start(root)


def sum_squares(first: int, last: int) -> int:
    return sum(n * n for n in range(first, last + 1))


def add(terms: list[int]) -> int:
    return sum(terms)


def split(job: Any) -> Any:
    halves = [job.addChildFn(sum_squares, 1, 50), job.addChildFn(sum_squares, 51, 100, cores=2)]
    return job.addFollowOnFn(add, [half.rv() for half in halves]).rv()


def crash() -> None:
    os._exit(3)


def linger(text: str) -> None:
    subprocess.run(["sh", "-c", text], check=True)


def workflow(flavour: str) -> None:
    print(start(flavour, Job.wrapJobFn(split)))


def failure(flavour: str) -> None:
    try:
        start(flavour, Job.wrapFn(crash))
    except FailedJobsException:
        print("FailedJobsException")


def cancel(flavour: str) -> None:
    def interrupt() -> None:
        wait_until(STARTED.exists)
        os.kill(os.getpid(), signal.SIGINT)

    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=interrupt, daemon=True).start()
    try:
        start(flavour, Job.wrapFn(linger, LINGER))
    except KeyboardInterrupt:
        print("KeyboardInterrupt")


if __name__ == "__main__":
    play(workflow, failure, cancel)
