"""usage: latency.py ROUNDS

Prints the milliseconds from starting qsub to the first line of its script, once for each round.
The script writes to a FIFO in the shared home, which works as all hosts have one kernel.
"""
import os
import select
import subprocess
import sys
import time

if not os.path.exists("started"):
    os.mkfifo("started")
started = os.open("started", os.O_RDWR)
with open("job.sh", "w") as script:
    script.write("#!/bin/sh\necho >started\n")

for _ in range(int(sys.argv[1])):
    began = time.monotonic()
    qsub = subprocess.Popen("qsub -z -j oe -o /dev/null job.sh".split())
    if not select.select([started], [], [], 60)[0] or qsub.wait():
        sys.exit("latency.py: the job did not start")
    print(f"{(time.monotonic() - began) * 1000:.2f}")
    os.read(started, 1)
    while subprocess.check_output(["qselect"]):
        time.sleep(0.02)
