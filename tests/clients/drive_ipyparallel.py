"""ipyparallel's PBS and SGE launchers, for both the controller and the engines."""

import os
import signal
import subprocess
from typing import Any

import ipyparallel

from driving import LINGER, PATIENCE, STARTED, play, wait_until


def make_cluster(flavour: str, engines: int) -> Any:
    return ipyparallel.Cluster(
        n=engines,
        controller=flavour,
        engines=flavour,
        controller_ip="127.0.0.1",
        controller_location="127.0.0.1",
        engine_timeout=int(PATIENCE),
    )


def workflow(flavour: str) -> None:
    with make_cluster(flavour, 2) as client:
        print(sum(client[:].map_sync(lambda n: n * n, range(1, 101))))
        variable = {"pbs": "PBS_ARRAYID", "sge": "SGE_TASK_ID"}[flavour]
        print(*sorted(client[:].apply_sync(os.getenv, variable)))


def failure(flavour: str) -> None:
    # One engine must live on: ipyparallel raises when qdel says that the array has ended already.
    with make_cluster(flavour, 2) as client:
        try:
            client[0].apply_async(os._exit, 3).get(PATIENCE)
        except (ipyparallel.error.EngineError, ipyparallel.RemoteError) as error:
            print(getattr(error, "ename", type(error).__name__))


def cancel(flavour: str) -> None:
    cluster = make_cluster(flavour, 1)
    with cluster as client:
        task = client[0].apply_async(subprocess.check_call, ["sh", "-c", LINGER])
        wait_until(STARTED.exists)
        cluster.signal_engines_sync(int(signal.SIGINT))
        wait_until(task.ready)
        print("succeeded" if task.successful() else "interrupted")


if __name__ == "__main__":
    play(workflow, failure, cancel)
