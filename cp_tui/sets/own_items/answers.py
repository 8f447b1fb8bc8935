"""Answers that were collected elsewhere, as items and judgments."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from statistics import median

from cp_tui import limits
from cp_tui.annotation.modes import Mode
from cp_tui.errors import CpTuiError
from cp_tui.seeding import digest
from cp_tui.sets.own_items.item_maker import ItemMaker
from cp_tui.sets.own_items.sentences import sample
from cp_tui.study.judgments.record import Judgment
from cp_tui.study.people.names import CROWD, Directory, annotator_name, tidy_name
from cp_tui.study.rounds.items import Item
from cp_tui.tables import reading as tables
from cp_tui.tables.rows import FileRow
from cp_tui.tables.understanding import LABEL, listed
from cp_tui.text import files
from cp_tui.text.display import counted

_OUTCOMES = ("answered", "none", "skipped")
_NUMBER = re.compile(r"\+?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?\s?(%?)", re.IGNORECASE)
_NAMES_OF_SHARES = re.compile("%|percent|pct|share|prob|proportion", re.IGNORECASE)
_NEARLY_WHOLE = 0.95  # Rounding can explain a smaller gap in an item's shares.
_NAMES_OF_COUNTS = re.compile(r"count|people|votes|^n$", re.IGNORECASE)
_THOUSANDS_OR_DECIMAL = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")


@dataclass
class _Responses:
    """One annotator's rows for one item: the weight of each answer, and of each way of giving none."""

    answers: dict[str, float] = field(default_factory=lambda: defaultdict(float))
    blanks: dict[str, float] = field(default_factory=lambda: defaultdict(float))
    declined: bool = False  # A row's outcome, and not just a placeholder, said that there is no answer.
    are_counts: bool = True  # The weights seem to be numbers of people, and not shares.

    def add(self, labels: Sequence[str], outcome: str, weight: float, annotator: str) -> None:
        for label in labels:
            self.answers[label] += weight / len(labels)
        if not labels:
            self.blanks["skipped" if outcome == "answered" else outcome] += weight
        self.are_counts &= weight.is_integer()
        self.declined |= outcome != "answered"
        if annotator != CROWD and self.answers:
            if self.declined:
                raise CpTuiError(f"{annotator} has both an answer and no answer for this item.")
            self.blanks.clear()

    @property
    def outcome(self) -> str:
        return "answered" if self.answers else min(self.blanks, key=_OUTCOMES.index)


def read_answers(
    path: Path, maker: ItemMaker, unaided: bool, people: Directory | None = None
) -> tuple[list[Item], list[Judgment]]:
    """Reads and checks the whole file. The same content always gives the same judgment uids."""
    files.require_size(path, limits.TABLE_BYTES)
    task, settings, read_report = maker.task, maker.settings, maker.read_report
    rows = list(tables.read(path, ("text", "answer"), maker.how, read_report))
    if not rows:
        raise CpTuiError(f"{path} has no answers.")
    if people:
        rows = _under_known_names(rows, people, read_report.notes)
    weighted = any(row["weight"] for row in rows)
    named = any(row["annotator"] for row in rows)
    has_outcomes = any(row["outcome"] for row in rows)
    unambiguous = [row["weight"] for row in rows if not _THOUSANDS_OR_DECIMAL.fullmatch(row["weight"])]
    marks = {mark for mark in ".," if any(mark in weight for weight in unambiguous)}
    by_text: dict[tuple[str, ...], Item] = {}
    items: dict[str, Item] = {}
    given: dict[tuple[str, str], _Responses] = defaultdict(_Responses)
    read_report.answers = Counter()
    placeholders: Counter[str] = Counter()
    lists = 0
    for row in rows:
        known = row["original"] or row[LABEL]
        key = (known, row["before"], row["after"], *(row[name] for name in task.scope.fields))
        item = None
        with read_report.faults.on_line(row.line):
            item = by_text.get(key) or maker.from_row(row, known, may_draw=False)
            if not item:
                continue
            if items.setdefault(item.uid, by_text.setdefault(key, item)).original != item.original:
                raise CpTuiError(f"this {maker.noun} came earlier with another known answer.")
            outcome = _outcome(row)
            if named and not row["annotator"]:
                raise CpTuiError("the annotator is missing, though other rows name one.")
            labels = task.labels.of_item(item.query).answers(row["answer"]) if outcome == "answered" else []
            annotator = annotator_name(row["annotator"]) if named else CROWD
            weight = _weight(row, marks) if weighted else 1.0
            if weight:
                given[item.uid, annotator].add(labels, outcome, weight, annotator)
        if read_report.faults or not item:
            continue
        read_report.answers.update(labels)
        placeholders.update([row["answer"]] if outcome == "answered" and not labels else [])
        lists += len(labels) > 1
        if not read_report.sample:
            details = [f"answer: {', '.join(labels) or 'none'}", *([f"by: {annotator}"] if named else [])]
            read_report.sample = sample(item, *details, *([f"weight: {weight:g}"] if weighted else []))

    read_report.faults.raise_any(path)
    if not items:
        raise CpTuiError(f"{path} has no answers that can be used.", maker.left_out)
    are_shares = any("%" in row["weight"] for row in rows) or not all(each.are_counts for each in given.values())
    if are_shares or (weighted and not named and _may_be_percentages(given.values(), maker)):
        for each in given.values():  # A share of 1 or of 100% is no count.
            each.are_counts = False
        read_report.notes += _about_missing_shares(given.values()) if not named else []
    count = len({annotator for _, annotator in given})
    who = f"{count:,} {'person' if count == 1 else 'people'}" if named else "one crowd, since no column names people"
    read_report.counts = f"Read {counted(len(rows), 'answer')} to {counted(len(items), maker.noun)} from {who}."
    maker.note_what_was_decided(len(items))
    maker.add_contexts(items.values())
    if any(row.others for row in rows):
        read_report.notes.append(
            "Ignored columns may be about people, so none is stored. To keep those of the stimuli, give their file to "
            "`cp-tui prepare --from FILE --items 0`."
        )
    if placeholders:
        commonest = listed([written for written, _ in placeholders.most_common(3)])
        read_report.notes.append(f"Placeholders, taken as skips: {placeholders.total():,}, such as {commonest}")
    if lists:
        read_report.notes.append(f"Cells that list several answers, which share the weight: {lists:,}.")
    for item in items.values():
        item.overlap = 0
    return list(items.values()), _judgments(given, settings.secret, unaided, has_outcomes, named and weighted)


def _about_missing_shares(given: Collection[_Responses]) -> list[str]:
    """Published norms often leave out rare answers, and normalising then raises the others."""
    totals = [sum([*each.answers.values(), *each.blanks.values()]) for each in given]
    whole = 1 if max(totals) <= 1 / _NEARLY_WHOLE else 100
    short = [total for total in totals if total < _NEARLY_WHOLE * whole]
    if not short:
        return []
    return [
        f"Items whose weights add up to less than {_NEARLY_WHOLE * whole:g}: {len(short):,}, the lowest with "
        f"{min(short):g}. Their weights were scaled up to a whole, so their cloze probabilities are higher than the "
        "file's figures."
    ]


def _may_be_percentages(given: Collection[_Responses], maker: ItemMaker) -> bool:
    """Whole numbers are taken for people only if their column's name says so, or they could not be percentages."""
    column = maker.how.columns.get("weight", "")
    if _NAMES_OF_SHARES.search(column):
        return True
    weights = [[*each.answers.values(), *each.blanks.values()] for each in given]
    rounding_could_explain = all(sum(own) <= 100 + len(own) / 2 for own in weights)
    if _NAMES_OF_COUNTS.search(column) or not rounding_could_explain or median(map(sum, weights)) < 80:
        return False
    maker.read_report.notes.append(
        "No item's weights add up to much over 100, and most come near it. They may be percentages, so the number of "
        "people is taken to be unknown. If they are numbers of people, name their column count, and import the "
        "file into a new study with --columns weight=count."
    )
    return True


def _under_known_names(rows: list[FileRow], people: Directory, notes: list[str]) -> list[FileRow]:
    """Spells each annotator's name as the study does, and drops the rows of people who were erased."""
    tidy = {written: tidy_name(written) for written in dict.fromkeys(row["annotator"] for row in rows) if written}
    known = people.resolved(name for name in tidy.values() if not people.is_erased(name))
    kept = [row for row in rows if not row["annotator"] or tidy[row["annotator"]] in known]
    if not kept:
        raise CpTuiError("Everyone in the file was erased from this study.")
    if len(kept) < len(rows):
        notes.append(f"Rows of people who were erased from this study, and left out: {len(rows) - len(kept):,}.")
    return [
        replace(row, cells=row.cells | {"annotator": known[tidy[row["annotator"]]]}) if row["annotator"] else row
        for row in kept
    ]


def _judgments(
    given: Mapping[tuple[str, str], _Responses], secret: str, unaided: bool, has_outcomes: bool, own_weights: bool
) -> list[Judgment]:
    judgments = []
    for (uid, annotator), responses in given.items():
        # A crowd, or a person with no stated weight, counts once however many answers it gave.
        total = 1.0 if own_weights else math.fsum(responses.answers.values())
        shares = {label: _rounded(weight / total) for label, weight in sorted(responses.answers.items())}
        judgment = Judgment(uid, annotator, Mode.IMPORT, responses.outcome)
        judgment.unaided, judgment.typed = (shares, []) if unaided else ({}, list(shares))
        identity: list[object] = [secret, uid, annotator, shares, unaided]
        if responses.blanks or (has_outcomes and not unaided):
            if has_outcomes or unaided or not shares:  # With picks, this key means that "none fits" was possible.
                judgment.shown["picked"] = not unaided
            if unaided and shares:
                silent = math.fsum(responses.blanks.values())
                judgment.shown["unanswered"] = _rounded(silent / (silent + total))
            identity += [judgment.outcome, judgment.shown]
        judgment.uid = digest(*identity)
        if annotator == CROWD and unaided and shares and responses.are_counts:
            judgment.shown["people"] = round(total)
        judgments.append(judgment)
    return judgments


def _rounded(share: float) -> float:
    return float(f"{share:.12g}")


def _outcome(row: FileRow) -> str:
    outcome = row["outcome"].lower() or "answered"
    if outcome not in _OUTCOMES:
        raise CpTuiError(f"the outcome '{row['outcome']}' must be answered, none or skipped.")
    if outcome != "answered" and row["answer"]:
        raise CpTuiError(f"the outcome is {outcome}, so the answer must be empty.")
    if outcome == "answered" and not row["answer"]:
        raise CpTuiError(
            "the answer is empty. Keep the row, and in a column named outcome write none (nothing fitted) or skipped."
        )
    return outcome


def _weight(row: FileRow, decimal_marks: set[str]) -> float:
    """`decimal_marks` are those that the file's other weights show beyond doubt."""
    written = row["weight"]
    match = _NUMBER.fullmatch(written)
    if not written:
        raise CpTuiError("the weight is missing, though other rows have one.")
    if not match:
        raise CpTuiError(f"the weight '{written}' must be a plain number, such as 0.28, with no sign or grouping.")
    if _THOUSANDS_OR_DECIMAL.fullmatch(written) and (decimal_marks or {"."}) != {written[-4]}:
        raise CpTuiError(f"the weight '{written}' could hold a thousands separator. Remove that, or add a final 0.")
    weight = float(match[1].replace(",", ".") + (match[2] or "")) / (100 if match[3] else 1)
    if weight > 1e15:
        raise CpTuiError(f"the weight '{written}' is too large.")
    return weight
