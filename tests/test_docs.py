import re
import subprocess
import sys

import pytest
from support import ROOT


def test_the_examples_on_evaluating_run(tmp_path):
    pytest.importorskip("distributed", reason="needs the dask extra")
    page = (ROOT / "docs" / "evaluating.md").read_text(encoding="utf-8")
    script = tmp_path / "example.py"
    script.write_text("\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)))
    printed = subprocess.check_output([sys.executable, script], text=True)
    assert len(re.findall(r"gamma=\S+ +0\.9[67]", printed)) >= 3


@pytest.mark.parametrize("page", sorted((ROOT / "docs").glob("*.md")), ids=lambda page: page.stem)
def test_every_import_in_the_manual_works(page):
    for line in re.findall(r"from mlcourse[\w.]* import [\w, ]+", page.read_text(encoding="utf-8")):
        exec(line, {})
