"""Timing whole commands."""

import resource
import subprocess
import sys
import time

GEOTAGGER = [sys.executable, "-m", "geotagger_desktop"]


def time_command(command):
    """Run `command` and return its wall time and CPU time in seconds. Exit if it fails."""
    initial_cpu_seconds, start_time = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]), time.perf_counter()
    result = subprocess.run(command, check=False, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    if result.returncode:
        sys.exit(f"{' '.join(map(str, command[:5]))} failed:\n{result.stderr[-2000:]}")
    return time.perf_counter() - start_time, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - initial_cpu_seconds
