"""The sweeps of faults and of damage. Prints TAP, and then "N passed, N failed"."""

import sys

import calls
import damage
from trial import Report, workers

if __name__ == "__main__":
    report = Report(__doc__)
    with workers() as pool:
        calls.run(report, pool)
        damage.run(report, pool)
    sys.exit(report.close())
