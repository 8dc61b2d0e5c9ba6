#!/usr/bin/env python3
"""Runs a command, and prints its CPU time and the peak PSS of all its processes together."""

import os
import re
import resource
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path

SECONDS_BETWEEN_SAMPLES = 0.1


def read(process: int, name: str) -> str:
    try:
        return Path("/proc", str(process), name).read_text(errors="replace")
    except OSError:  # It has just ended.
        return ""


def kilobytes(root: int) -> int:
    """The proportional set size of a process and its descendants."""
    children = defaultdict(list)
    for process in map(int, filter(str.isdigit, os.listdir("/proc"))):
        for parent in read(process, "stat").rpartition(")")[2].split()[1:2]:
            children[int(parent)].append(process)
    family, total = [root], 0
    while family:
        process = family.pop()
        family += children[process]
        total += sum(map(int, re.findall(r"^Pss: *(\d+)", read(process, "smaps_rollup"), re.M)))
    return total


def main() -> int:
    if len(sys.argv) < 2:
        sys.exit(f"usage: {sys.argv[0]} COMMAND...")
    command, peak = subprocess.Popen(sys.argv[1:]), 0
    while command.poll() is None:
        peak = max(peak, kilobytes(command.pid))
        time.sleep(SECONDS_BETWEEN_SAMPLES)
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(f"CPU {usage.ru_utime + usage.ru_stime:.2f} s, PSS {peak * 1024 / 1e6:.0f} MB")
    return command.returncode


if __name__ == "__main__":
    sys.exit(main())
