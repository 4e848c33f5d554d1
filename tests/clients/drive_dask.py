"""dask-jobqueue's PBSCluster and SGECluster."""

import os
from typing import Any

import dask
from dask_jobqueue import PBSCluster, SGECluster
from distributed import Client, KilledWorker

from driving import LINGER, PATIENCE, STARTED, play, wait_until


def make_cluster(flavour: str, **more: object) -> Any:
    return {"pbs": PBSCluster, "sge": SGECluster}[flavour](
        cores=1,
        memory="1GB",
        queue="workq",
        walltime="00:10:00",
        log_directory=os.path.abspath("logs"),
        nanny=False,
        worker_extra_args=["--host", "127.0.0.1", "--no-dashboard"],
        scheduler_options={"host": "127.0.0.1", "dashboard": False, "dashboard_address": "127.0.0.1:0"},
        **more,
    )


def workflow(flavour: str) -> None:
    with make_cluster(flavour) as cluster, Client(cluster) as client:
        cluster.scale(jobs=2)
        client.wait_for_workers(2, timeout=PATIENCE)
        print(client.submit(sum, client.map(lambda n: n * n, range(1, 101))).result())
        variable = {"pbs": "PBS_JOBID", "sge": "JOB_ID"}[flavour]
        print(*sorted(job.split(".")[0] for job in client.run(os.getenv, variable).values()))
        print(*sorted(job.job_id for job in cluster.workers.values()))


def failure(flavour: str) -> None:
    dask.config.set({"distributed.scheduler.allowed-failures": 0})
    with make_cluster(flavour) as cluster, Client(cluster) as client:
        cluster.scale(jobs=1)
        try:
            client.submit(os._exit, 3).result(timeout=PATIENCE)
        except KilledWorker:
            print("KilledWorker")


def cancel(flavour: str) -> None:
    # A worker that has connected is asked to leave; only qdel can end one that has not.
    with make_cluster(flavour, job_script_prologue=[LINGER]) as cluster:
        cluster.scale(jobs=1)
        wait_until(STARTED.exists)


if __name__ == "__main__":
    play(workflow, failure, cancel)
