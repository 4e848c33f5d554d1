"""AiiDA's pbspro, torque and sge scheduler plugins, over its local transport."""

import getpass
import os
import subprocess
from pathlib import Path
from typing import Any

from aiida.common.datastructures import CodeRunMode
from aiida.plugins import SchedulerFactory, TransportFactory
from aiida.schedulers.datastructures import JobTemplate, JobTemplateCodeInfo

from driving import LINGER, STARTED, play, wait_until


class Calculation:
    """One job, from a script that the plugin writes."""

    def __init__(self, flavour: str, text: str, held: bool = False) -> None:
        self.scheduler = SchedulerFactory(f"core.{flavour}")()
        self.scheduler.set_transport(TransportFactory("core.local")())
        template = JobTemplate()
        template.update(
            shebang="#!/bin/bash",
            submit_as_hold=held,
            rerunnable=False,
            job_name="aiida-42",
            import_sys_environment=True,
            sched_output_path="_scheduler-stdout.txt",
            sched_error_path="_scheduler-stderr.txt",
            queue_name="workq",
            account="chem",
            max_wallclock_seconds=900,
            max_memory_kb=1048576,
            codes_run_mode=CodeRunMode.SERIAL,
            codes_info=[JobTemplateCodeInfo(cmdline_params=["sh", "-c", text], stdout_name="aiida.out")],
        )
        if flavour == "sge":
            template.job_resource = self.scheduler.create_job_resource(parallel_env="mpi", tot_num_mpiprocs=2)
        else:
            template.job_resource = self.scheduler.create_job_resource(num_machines=1, num_mpiprocs_per_machine=2)
        Path("_aiidasubmit.sh").write_text(self.scheduler.get_submit_script(template))
        with self.scheduler.transport:
            self.id = self.scheduler.submit_job(os.getcwd(), "_aiidasubmit.sh")

    def info(self) -> Any:
        """Asks as AiiDA's engine does."""
        if self.scheduler.get_feature("can_query_by_user"):
            return self.scheduler.get_jobs(user=getpass.getuser(), as_dict=True).get(self.id)
        return self.scheduler.get_jobs(jobs=[self.id], as_dict=True).get(self.id)

    def state(self) -> str:
        info = self.info()
        return str(info.job_state.value) if info else "done"

    def print_end(self) -> None:
        wait_until(lambda: self.state() == "done")
        details = self.scheduler.get_detailed_job_info(self.id)
        assert details["retval"] == 0, details
        print(details["stdout"])


def workflow(flavour: str) -> None:
    text = "until [ -e go ]; do sleep 0.1; done; seq 100 | awk '{ s += $1 * $1 } END { print s }'"
    job = Calculation(flavour, text, held=True)
    info = job.info()
    print(info.job_state.value, info.title, info.job_owner == getpass.getuser(), info.submission_time is not None)
    subprocess.run(["qrls", job.id], check=True, stdout=subprocess.DEVNULL)
    wait_until(lambda: job.state() == "running")
    info = job.info()
    print(info.queue_name.split("@")[0], info.dispatch_time is not None)
    if flavour == "sge":
        print(info.num_mpiprocs)
    else:
        # These two plugins leave requested_wallclock_time_seconds empty, and fill in this instead.
        print(info.num_machines, info.requested_wallclock_time, len(info.allocated_machines))
    Path("go").touch()
    wait_until(lambda: job.state() == "done")


def failure(flavour: str) -> None:
    Calculation(flavour, "exit 3").print_end()


def cancel(flavour: str) -> None:
    job = Calculation(flavour, LINGER)
    wait_until(STARTED.exists)
    with job.scheduler.transport:
        print(job.scheduler.kill_job(job.id))
    wait_until(lambda: job.state() == "done")


if __name__ == "__main__":
    play(workflow, failure, cancel)
