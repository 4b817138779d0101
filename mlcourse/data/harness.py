"""Reading the per-question logs of lm-evaluation-harness and Inspect."""

import gzip
import json
import re
import sys
import warnings
import zlib
from collections.abc import Iterator, Sequence
from io import TextIOWrapper
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np
import pandas as pd

SAMPLES = re.compile(r"samples_(?P<task>.+)_(?P<run>\d{4}-\d\d-\d\dT[\d.-]+)")
# Inspect's marks: correct, partly right, incorrect and no answer.
MARKS = {"C": 1, "P": 0.5, "I": 0, "N": 0, "yes": 1, "no": 0, "true": 1, "false": 0}
NOT_MARKS = ("doc_id", "target", "doc_hash", "prompt_hash", "target_hash")
COMPARED = 200  # characters of a question; Inspect cuts long ones short
BROKEN = ValueError, KeyError, TypeError, AttributeError, EOFError, gzip.BadGzipFile, zlib.error


class Answer(NamedTuple):
    model: str
    run: str
    task: str
    question: Any
    asked: str
    wanted: str
    marks: dict[str, float]
    group: Any


def read_results(
    *paths: str | Path, metric: str | Sequence[str] | None = None, group: str | None = None
) -> pd.DataFrame:
    """A row per question and a column per model, from logs or the folders that hold them.

    Repeated tries in a run are averaged. A question that a model did not answer is NaN.

    :param metric: The mark to read, such as ``"acc_norm"`` or ``"exact_match,strict-match"``.
        Given a list, each task gets the first of them that it has. The default is the first
        that each task lists. The table's corner names it.
    :param group: A field of the questions, such as their passage, to keep as a column.
    """
    logs = dict.fromkeys(log for path in paths for log in _logs_in(Path(path).expanduser()))
    if not logs:
        raise ValueError("Name at least one log, or a folder of logs.")
    answers = pd.DataFrame([answer for log in logs for answer in _read(log, group)])
    answers["mark"], used = np.nan, []
    for task, part in answers.groupby("task", sort=False):
        used.append(name := _chosen(task, part["marks"], metric))
        # The harness logs a question once for each filter, and only one of them is wanted.
        wanted = part["marks"].map(lambda marks, name=name: name in marks or not marks)
        answers.loc[part.index, "mark"] = [marks.get(name, np.nan) for marks in part["marks"]]
        answers = answers.drop(part.index[~wanted])
        if lacking := sorted(set(part["model"]) - set(part["model"][wanted])):
            raise ValueError(f"{lacking[0]} has no mark called {name!r} on {task}.")
    # Two runs of one model may differ in their prompts or settings, so they stay apart.
    rerun = answers.groupby(["model", "task"])["run"].transform("nunique") > 1
    answers.loc[rerun, "model"] += " (" + answers["run"] + ")"
    _check_questions(answers)
    tries = answers.groupby(["task", "question", "model"], sort=False)["mark"]
    if partly := ((tries.count() > 0) & (tries.count() < tries.size())).sum():
        warnings.warn(
            f"In {partly} answers, some tries have no mark and were left out.", stacklevel=2
        )
    table = tries.mean().unstack()[answers["model"].unique()]
    if group is not None:
        table[group] = answers.groupby(["task", "question"], sort=False)["group"].first()
    order = pd.MultiIndex.from_frame(answers[["task", "question"]].drop_duplicates())
    return table.reindex(order).rename_axis(columns=" and ".join(dict.fromkeys(used)))


def _logs_in(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path.resolve()]
    patterns = ["samples_*.jsonl", "*.eval", "[0-9][0-9][0-9][0-9]-*.json"]
    # A packed log is read or refused, since a task that is passed over would change every score.
    patterns += [f"{pattern}.*" for pattern in patterns]
    if not (found := sorted(log.resolve() for pattern in patterns for log in path.rglob(pattern))):
        raise ValueError(f"{path} holds no log. lm-evaluation-harness needs --log_samples.")
    return found


def _read(log: Path, group: str | None) -> list[Answer]:
    packed = log.suffix.lower() == ".gz"
    plain = log.with_suffix("") if packed else log
    reader = _harness if plain.suffix.lower() == ".jsonl" else _inspect
    found, lacking = [], None
    try:
        with gzip.open(log) if packed else log.open("rb") as file:
            for *facts, fields in reader(file, plain):
                found.append(Answer._make([*facts, fields.get(group)]))
                if group is not None and found[-1].group is None:
                    lacking = lacking or (found[-1].question, list(fields))
    except BROKEN as error:
        cause = f"it has no {error}" if isinstance(error, KeyError) else error
        raise ValueError(
            f"{log.name} is not a whole log of lm-evaluation-harness (samples_*.jsonl, written "
            f"with --log_samples) or of Inspect (.eval or .json), plain or gzipped: {cause}"
        ) from None
    if np.isnan([mark for answer in found for mark in answer.marks.values()]).all():
        raise ValueError(f"{log.name} holds no question that is marked with a number.")
    if lacking:
        raise ValueError(
            f"Question {lacking[0]!r} in {log.name} has no {group!r}. Its fields are {lacking[1]}."
        )
    return found


def _harness(file: Any, log: Path) -> Iterator[tuple[Any, ...]]:
    """Each answer's facts, in the order of ``Answer``, but ending in all its question's fields."""
    model, task, run = log.stem, "", log.parent.name
    if named := SAMPLES.fullmatch(log.stem):
        model, task, run = log.parent.name.replace("__", "/"), named["task"], named["run"]
        if (summary := log.with_name(f"results_{run}.json")).exists():
            model = json.loads(summary.read_bytes()).get("model_name") or model
    for line in map(json.loads, filter(str.strip, TextIOWrapper(file, "utf-8-sig"))):
        names = line.get("metrics") or [key for key in line if key not in NOT_MARKS]
        way = "" if line.get("filter", "none") == "none" else f",{line['filter']}"
        marks = {name + way: _mark(line[name]) for name in names}
        asked = line.get("doc_hash") or str(line["doc"])
        yield model, run, task, line["doc_id"], asked, str(line["target"]), marks, line["doc"]


def _inspect(file: Any, log: Path) -> Iterator[tuple[Any, ...]]:
    whole = _unzipped(file) if log.suffix.lower() == ".eval" else json.load(file)
    model, run, task = (whole["eval"][key] for key in ("model", "created", "task"))
    for sample in whole["samples"]:
        marks: dict[str, float] = {}
        for scorer, score in (sample.get("scores") or {}).items():
            value = score["value"]
            parts = value.items() if isinstance(value, dict) else [("", value)]
            marks |= {f"{scorer},{key}".rstrip(","): _mark(part) for key, part in parts}
        asked = sample["input"]
        asked = asked if isinstance(asked, str) else str(asked[-1]["content"])
        facts = asked[:COMPARED], str(sample["target"])[:COMPARED]
        yield model, run, task, sample["id"], *facts, marks, sample.get("metadata") or {}


def _unzipped(file: IO[bytes]) -> dict[str, Any]:
    if sys.version_info >= (3, 14):
        import zipfile
    else:  # Inspect compresses with Zstandard
        from backports.zstd import zipfile
    try:
        with zipfile.ZipFile(file) as archive:
            if "header.json" not in archive.namelist():
                raise ValueError("its run has not finished")
            samples = json.loads(archive.read("summaries.json"))
            return json.loads(archive.read("header.json")) | {"samples": samples}
    except zipfile.BadZipFile as error:
        raise ValueError(error) from None


def _mark(value: Any) -> float:
    try:
        mark = float(MARKS.get(value, MARKS.get(str(value).lower(), value)))
    except (TypeError, ValueError):
        return np.nan
    return mark if np.isfinite(mark) else np.nan


def _chosen(task: str, marks: pd.Series, metric: str | Sequence[str] | None) -> str:
    offered = list(pd.DataFrame(list(marks)).dropna(axis=1, how="all"))
    asked = [metric] if isinstance(metric, str) else metric or offered
    fitting = [name for each in asked for name in offered if each in (name, name.split(",")[0])]
    if not fitting:
        raise ValueError(
            f"The task {task} has no mark called {metric!r}. It has {offered}. "
            "If tasks have different marks, pass a list."
        )
    return fitting[0]


def _check_questions(answers: pd.DataFrame) -> None:
    """Refuse logs whose ids mean different questions, or that have none in common."""
    counts = answers.groupby(["task", "question"], sort=False)[
        ["asked", "wanted", "model"]
    ].nunique()
    if len(odd := counts.index[(counts["asked"] > 1) & (counts["wanted"] > 1)]):
        raise ValueError(
            f"Question {odd[0][1]!r} of {odd[0][0]} has another text and another answer in "
            "different logs, so they cannot be paired. Was the data set changed or shuffled?"
        )
    if answers["model"].nunique() > 1 and counts["model"].max() == 1:
        raise ValueError(
            "No two models share a question. Questions are matched by their task and id, and the "
            f"tasks are {answers['task'].unique().tolist()}."
        )
