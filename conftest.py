"""Settings shared by the tests, the lessons under nbval and the docstring examples."""

import compileall
import gc
import os

# Whether a progress bar appears depends on the machine's speed, so tests switch bars off.
os.environ["TQDM_DISABLE"] = "1"
# Test workers and their kernels already fill the cores.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("OMP_NUM_THREADS", "1")

from hypothesis import settings

settings.register_profile("seeded", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_sessionstart(session):
    """Compile once: where Python writes no bytecode, every kernel would do it again."""
    for folder in ["mlcourse", "lessons/topics"]:
        compileall.compile_dir(session.config.rootpath / folder, quiet=2)


def pytest_collection_finish():
    gc.freeze()  # or every full collection walks through all the libraries and tests
