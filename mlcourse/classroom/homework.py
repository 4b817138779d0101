"""Each student's own set of cases, and its marking. Marking runs none of the student's code."""

import re
import runpy
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from mlcourse.cases.case import Answer, Malformed, read_interval, read_predictions
from mlcourse.cases.judging import ROOM, Key, Verdict
from mlcourse.cases.making import Draft, make_twins, measures_for
from mlcourse.cases.measures import CLAIM_TOPICS
from mlcourse.cases.stories import STORIES, Story
from mlcourse.cases.traps import TRAPS, diagnoses
from mlcourse.cases.world import Trap
from mlcourse.classroom.secret import derive
from mlcourse.classroom.sheet import ANSWER_TYPE, latest, make_files, part, stored_answers

PASS_MARK = 0.65  # of the points: four cases in six
WITHOUT_DIAGNOSIS, PART_POINTS = 0.75, 0.25
MOST_CASES = 50  # up to here, no two cases of a set have the same number of new rows
MOST_REASONING = 2000  # characters that are passed on
NO_ANSWER = "No answer to this case was recorded."
UNFILLED = re.compile(r"\b(predictions|interval)\s*=\s*\.\.\.")
KEY_FORMAT = 1


@dataclass(frozen=True)
class HomeworkSet:
    """``files`` go to the student. ``key`` is plain JSON, and stays with the instructor."""

    files: dict[str, bytes]
    key: dict[str, Any]


@dataclass(frozen=True)
class CaseMark:
    """One case's mark, out of 1. ``points`` is None if it could not be marked."""

    points: float | None
    feedback: str  # plain text for the student, a paragraph a line, with `code` in backticks
    mistake: str = ""  # its kind, in the same few words for everyone who made it
    problem: str = ""  # why a person should look
    reasoning: str = ""  # the student's own words
    trap: str = ""


def _stories_and_traps(private: Path | None) -> tuple[list[Story], dict[str, Trap]]:
    stories, traps = list(STORIES), list(TRAPS)
    if private is not None:
        try:
            found = list(runpy.run_path(str(private)).values())
        except Exception as error:
            raise ValueError(f"{private} could not be run. {error!r}") from error
        own = [each for each in found if isinstance(each, Story | Trap)]
        if not own:
            raise ValueError(f"{private} gives no name to a Story or a Trap.")
        stories += [each for each in own if isinstance(each, Story) and each not in stories]
        traps += [each for each in own if isinstance(each, Trap) and each not in traps]
    names = Counter([*CLAIM_TOPICS, *(trap.name for trap in traps)])
    if taken := [name for name, count in names.items() if count > 1]:
        raise ValueError(f"The name {taken[0]!r} is taken. Give your trap another.")
    return stories, {trap.name: trap for trap in traps}


def trap_topics(private: Path | None = None) -> dict[str, str]:
    """Every trap and special kind of claim, with the topic that it needs, or "" for none."""
    traps = _stories_and_traps(private)[1]
    return {name: trap.topic for name, trap in traps.items()} | CLAIM_TOPICS


def _secret_number(secret: bytes, student: str, purpose: str) -> int:
    message = f"{purpose}\n{unicodedata.normalize('NFC', student)}".encode()
    return int.from_bytes(derive(secret, message))


def deal(
    rng: np.random.Generator, count: int, stories: list[Story], traps: list[Trap], claims: list[str]
) -> list[tuple[Draft, Draft]]:
    """Each case of a set, with its twin. Traps, claims and stories repeat as little as they can."""

    def spread(choices: int) -> np.ndarray:
        return rng.permutation(np.resize(rng.permutation(choices), count))

    pairs, used = [], Counter[str]()
    chosen = zip(spread(len(traps)), spread(len(stories)), spread(2))
    for number, (trap, story, twin) in enumerate(chosen, start=1):
        options = [each for claim in claims for each in measures_for(traps[trap], claim)]
        if not options:
            raise ValueError(f"No chosen kind of claim suits the trap {traps[trap].name!r}.")
        shuffled = [options[place] for place in rng.permutation(len(options))]
        measure = min(shuffled, key=lambda option: used[option.claim])
        used[measure.claim] += 1
        # A stream of its own, so that a case's columns tell nothing of the choices above.
        own = np.random.default_rng(rng.integers(2**63, size=4))
        twins = make_twins(traps[trap], measure, stories[story], own, number)
        pairs.append((twins[twin], twins[1 - twin]))
    return pairs


def make_set(
    student_id: str,
    secret: bytes,
    count: int = 6,
    traps: Sequence[str] | None = None,
    private: Path | None = None,
) -> HomeworkSet:
    """A student's files and key. ``private`` is a Python file of further stories and traps."""
    stories, known = _stories_and_traps(private)
    everything = [*known, *CLAIM_TOPICS]
    names = everything if traps is None else traps
    if unknown := [name for name in names if name not in everything]:
        raise ValueError(f"There is no trap {unknown[0]!r}. Choose from: {', '.join(everything)}.")
    if not (chosen := [trap for name, trap in known.items() if name in names]):
        raise ValueError(f"A set needs at least one of these traps: {', '.join(known)}.")
    if not secret or not student_id.strip() or not 1 <= count <= MOST_CASES:
        raise ValueError(f"A set needs a student's id, a secret, and 1 to {MOST_CASES} cases.")
    claims = ["score", *(claim for claim in CLAIM_TOPICS if claim in names)]

    # Other settings give other tables, so that feedback on one set tells nothing of the next.
    settings = f"{count} {[trap.name for trap in chosen]} {claims} {len(stories)}"
    rng = np.random.default_rng(_secret_number(secret, student_id, f"cases {settings}"))
    drafts = [draft for draft, _ in deal(rng, count, stories, chosen, claims)]
    cases = [draft.case for draft in drafts]
    tag = f"{_secret_number(secret, student_id, str(cases)):064x}"[:12]
    keys = [asdict(draft.finish()[1]) for draft in drafts]
    return HomeworkSet(
        make_files(student_id, tag, cases, diagnoses(chosen), ROOM),
        {"format": KEY_FORMAT, "student": student_id, "set": tag, "cases": keys},
    )


def _about(notebook: Any) -> dict[str, Any]:
    return part(part(part(notebook, "metadata", dict), "mlcourse", dict), "homework", dict)


def set_for(notebook: Any) -> str:
    """The id of the student for whom a notebook was made, or "" if it does not say."""
    return part(_about(notebook), "student", str)


def old_release(notebook: Any) -> str:
    """How to mark a notebook that was set before keys were stored, or "" for any other."""
    if _about(notebook) and "set" not in _about(notebook):
        return (
            "This homework was set with mlcourse 0.2.0. Mark it with that release, and with the "
            "class list and the secret that set it."
        )
    return ""


def mark_notebook(notebook: Any, key: dict[str, Any]) -> list[CaseMark]:
    """A mark for each case of the key, from the outputs of a notebook in any state."""
    stored = list(stored_answers(notebook))
    answers, problem = latest(stored, key["set"]), ""
    if key["format"] > KEY_FORMAT:
        problem = "The key was written by a later release of mlcourse. Mark it with that one."
    elif not answers and (stored or part(_about(notebook), "set", str) not in ("", key["set"])):
        problem = "The notebook is of another set: another student's, or another homework."
    elif not answers:
        problem = old_release(notebook) or (
            "No answer is stored. Run the notebook's first cell, save it, and hand it in again."
        )
    marks = []
    for number, case in enumerate(key["cases"], start=1):
        if problem:
            mark = _unmarked(problem)
        elif number in answers:
            mark = _mark_answer(Key.from_json(case), answers[number])
        else:
            mark = _mark_no_answer(notebook, number)
        marks.append(replace(mark, trap=case["trap"]))
    return marks


def _unmarked(problem: str) -> CaseMark:
    return CaseMark(None, f"This case could not be marked. {problem}", problem=problem)


def _mark_no_answer(notebook: Any, number: int) -> CaseMark:
    """Nothing is stored, so the cell that should have given the answer has to say why."""
    mark = CaseMark(0.0, NO_ANSWER, "not answered")
    for cell in part(notebook, "cells", list):
        source = part(cell, "source", str) or "".join(map(str, part(cell, "source", list)))
        if not re.search(rf"hand_in\(\s*case_{number}\b", source) or UNFILLED.search(source):
            continue
        if not (outputs := part(cell, "outputs", list)):
            return _unmarked("An answer is written, but its cell was not run, or was cleared.")
        for output in outputs:
            refusal = part(part(part(output, "data", dict), ANSWER_TYPE, dict), "refused", str)
            if error := part(output, "ename", str):
                why, mistake = f"Its cell stopped with `{error}`.", "answer's cell failed"
            elif refusal:
                why, mistake = f"The notebook refused it, and said: {refusal}", "answer refused"
            else:
                continue
            mark = CaseMark(0.0, f"{NO_ANSWER} {why[:MOST_REASONING]}", mistake)
    return mark


def _mark_answer(key: Key, stored: dict[str, Any]) -> CaseMark:
    reasoning = part(stored, "reasoning", str)[:MOST_REASONING]
    form, rows = key.measure.form, len(key.targets)
    values = part(stored, "predictions", str).split(maxsplit=2 * rows)
    if form == "bands":
        values = list(zip(values[::2], values[1::2]))
    try:
        predictions = read_predictions(values, form, rows)
        low, high = read_interval(part(stored, "interval", list), form)
    except Malformed as error:
        return replace(_unmarked(f"The stored answer is damaged. {error}"), reasoning=reasoning)
    diagnosis = " ".join(part(stored, "diagnosis", str)[:MOST_REASONING].split())
    verdict = Verdict.of(key, Answer(predictions, low, high, diagnosis))
    mistake = f"{key.trap}: {verdict.fault}" if verdict.fault else ""
    feedback = "\n".join([*verdict.paragraphs(), _why_these_points(verdict)]).strip()
    return CaseMark(points(verdict), feedback, mistake, "", reasoning)


def _why_these_points(verdict: Verdict) -> str:
    if points(verdict) == WITHOUT_DIAGNOSIS:
        return "Your claim and model earn three quarters. The last quarter is for the diagnosis."
    if points(verdict) == PART_POINTS:
        return "That earns a quarter. For more, the claim and the model must both pass."
    if not points(verdict) and (verdict.claim_passed or verdict.diagnosis_passed):
        return "A right claim or diagnosis counts only if the model clearly beats the baseline."
    return ""


def points(verdict: Verdict) -> float:
    if verdict.claim_passed and verdict.model_passed:
        return 1.0 if verdict.diagnosis_passed else WITHOUT_DIAGNOSIS
    # Anyone can foretell what a guess will score, or say "none" every time, so those earn nothing.
    parts = [verdict.claim_passed, verdict.model_passed, verdict.diagnosis_passed]
    return PART_POINTS if verdict.learned and any(parts) else 0.0
