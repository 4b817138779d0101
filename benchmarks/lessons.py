"""Each lesson's Run All against a notebook that only imports the libraries, and start-up."""

import subprocess
import sys
import sysconfig
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.error import URLError
from urllib.request import ProxyHandler, build_opener

from nbformat.v4 import new_code_cell, new_notebook

from benchmarks.measure import chosen, header, row
from mlcourse.course.files import notebooks, read
from mlcourse.course.refresh import run
from mlcourse.topics import RELEASED

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests"))
from lab import free_port

IMPORTS = "import ipywidgets, matplotlib.pyplot, numpy, pandas, sklearn.model_selection"
# The CPU seconds of the kernel and its workers, and the kernel's peak megabytes on Linux.
USAGE = """import psutil, resource
kernel = psutil.Process()
print(sum(sum(p.cpu_times()[:4]) for p in [kernel, *kernel.children(recursive=True)]),
      resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000)"""


def usage(cells: list[Any], path: Path) -> tuple[float, float, float]:
    """The kernel's CPU seconds, the seconds from its start to its end, and its peak megabytes."""
    start = time.perf_counter()
    notebook = new_notebook() | {"cells": [*cells, new_code_cell(USAGE)]}
    seconds, megabytes = run(notebook, path).cells[-1].outputs[0].text.split()
    return float(seconds), time.perf_counter() - start, float(megabytes)


def seconds_to_run(code: str) -> float:
    start = time.perf_counter()
    subprocess.run([sys.executable, "-c", code], check=True)
    return time.perf_counter() - start


def seconds_to_serve(*command: str) -> float:
    port, start = free_port(), time.perf_counter()
    words = [sys.executable, "-m", *command, "--no-browser", f"--port={port}"]
    with subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        while server.poll() is None:
            time.sleep(0.02)
            with suppress(URLError):
                build_opener(ProxyHandler({})).open(f"http://127.0.0.1:{port}/api").close()
                seconds = time.perf_counter() - start
                server.terminate()
                return seconds
    raise SystemExit(f"{command[0]} did not start")


def main(*only: str) -> None:
    # Without bytecode, imports are slow and every lesson looks quick beside them.
    libraries = [sysconfig.get_path("purelib"), str(RELEASED.parent / "mlcourse")]
    subprocess.run([sys.executable, "-m", "compileall", "-qq", *libraries], capture_output=True)
    paths = notebooks(RELEASED)
    base = min(usage([new_code_cell(IMPORTS)], paths[0]) for _ in range(5))
    header("Lesson", "CPU seconds", "Ratio", "Seconds in all", "Ratio", "Peak MB", "Stored kB")
    row("imports only", f"{base[0]:.1f}", "", f"{base[1]:.1f}", "", f"{base[2]:.0f}", "")
    for path in (path for path in paths if chosen(path.name, only)):
        seconds, wall, peak = usage(read(path)["cells"], path)
        row(
            path.stem,
            f"{seconds:.1f}",
            f"{seconds / base[0]:.1f}×",
            f"{wall:.1f}",
            f"{wall / base[1]:.1f}×",
            f"{peak:.0f}",
            path.stat().st_size // 1000,
        )

    print()
    header("Start-up", "Seconds", "Beside", "Seconds", "Ratio")
    with TemporaryDirectory() as folder:
        for timer, ours, theirs in [
            (seconds_to_run, ["import mlcourse"], ["pass"]),
            (
                seconds_to_run,
                ["from mlcourse import evaluate"],
                ["import sklearn.model_selection, pandas"],
            ),
            (seconds_to_serve, ["mlcourse", folder], ["jupyterlab", folder, "--allow-root"]),
        ]:
            a, b = map(min, zip(*((timer(*ours), timer(*theirs)) for _ in range(3))))
            row(f"`{ours[0]}`", f"{a:.2f}", f"`{theirs[0]}`", f"{b:.2f}", f"{a / b:.2f}×")
