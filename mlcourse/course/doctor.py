"""Finding what is wrong with an installation, and saying it in plain words."""

import shutil
import subprocess
import sys
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

from jupyter_core.paths import jupyter_path
from packaging.requirements import Requirement

from mlcourse.course.files import START_PAGE
from mlcourse.course.launch import prefer_own_kernel
from mlcourse.topics import RELEASED

REINSTALL = "Install the course again: run `pip install .` in its folder."
TRIAL = """from mlcourse import data, widgets
data.load_iris()
if error := widgets.first_look().error:
    raise error"""


def problems() -> list[str]:
    """Everything found amiss. Missing parts come alone, as they would cause the other faults."""
    return [*_missing_parts()] or [*_wrong_kernel(), *_failed_trial()]


def _missing_parts() -> Iterator[str]:
    for needed in map(Requirement, metadata.requires("mlcourse") or []):
        if needed.marker is not None:
            continue
        try:
            version = metadata.version(needed.name)
        except metadata.PackageNotFoundError:
            yield f"The library {needed.name} is missing. {REINSTALL}"
            continue
        if not needed.specifier.contains(version, prereleases=True):
            yield f"The course needs {needed}, but {version} is installed. {REINSTALL}"
    if not (RELEASED / START_PAGE).is_file():
        yield f"The lessons are missing. {REINSTALL}"
    for extension in ("anywidget", "@jupyter-widgets/jupyterlab-manager"):
        if not any(Path(folder, extension).is_dir() for folder in jupyter_path("labextensions")):
            yield f"JupyterLab cannot find {extension}, so explorers will not move. {REINSTALL}"


def _wrong_kernel() -> Iterator[str]:
    from jupyter_client.kernelspec import get_kernel_spec

    prefer_own_kernel()
    kernel = get_kernel_spec("python3")
    python = kernel.argv[0]
    if python in ("python", "python3", "python{}.{}".format(*sys.version_info)):
        return  # Jupyter reads these as the Python that it runs on
    prefix = shutil.which(python) and _run(python, "import sys; print(sys.prefix)").stdout.strip()
    if prefix != sys.prefix:
        yield (
            f"The kernel (the Python that runs a notebook) is {python}, but the course is "
            f"installed in {sys.executable}. Rename or delete the folder {kernel.resource_dir}."
        )


def _failed_trial() -> Iterator[str]:
    if (trial := _run(sys.executable, TRIAL)).returncode:
        cause = (trial.stderr.strip().splitlines() or ["Python crashed"])[-1]
        yield f"A trial explorer failed ({cause}). {REINSTALL}"


def _run(python: str, code: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run([python, "-c", code], capture_output=True, text=True, errors="replace")
