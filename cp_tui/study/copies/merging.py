"""Merging another copy of a study. It adds work, and changes nothing that annotators see."""

import json
import shlex
from collections import Counter
from dataclasses import dataclass, fields

from cp_tui.study.answering import label_lists
from cp_tui.study.copies import joining_corpora, joining_labels, portable
from cp_tui.study.copies.portable import TABLES, StoredRow
from cp_tui.study.labelling import corpus
from cp_tui.study.labelling.progress import LabellingState
from cp_tui.study.people import erasure, names, roster
from cp_tui.study.rounds import items, models, queue, retirements
from cp_tui.study.storage.file import Study
from cp_tui.study.storage.settings import Settings
from cp_tui.tasks import TASKS
from cp_tui.text.display import counted

_OTHERWISE = " drawn otherwise"


@dataclass(frozen=True)
class Merged:
    added: Counter[str]  # rows, by table
    notes: list[str]


def merge(study: Study, other: Study) -> Merged:
    """A study with no items takes the other's settings, and a task that is new here its models and calibration."""
    with other.writing():
        erased = erasure.erase_rows(other.db, names.Directory(study).is_erased).answers
    with study.reading():  # Finding what is new is the slow part, and must not keep annotators waiting.
        renamed = names.matched(study, other)
        one_person = names.merged_elsewhere(study, other, renamed)
        tasks, own_corpus = items.tasks(study), corpus.find(study)
        joining_corpora.require_compatible(study, other)
        label_notes = joining_labels.notes_or_refusal(study, other)
        new = {table: _keys(other, table, renamed, without=set(_keys(study, table, {}).values())) for table in TABLES}
    if own_corpus:
        new["labelling"] = new["blocks"] = new["repeats"] = new["arrivals"] = {}
    if own_corpus and joining_corpora.is_from_before_a_growth(study, other):
        new["tunings"] = {}  # They have no scores for the new rows.
    if study.settings.labels:
        new["label_changes"] = {}
    new["aliases"], people = {}, names.everyone(study)
    excluded, retired = names.excluded(study), retirements.retired(study)
    own_tasks = {task.name for task in tasks}
    task_of = dict(other.db.execute("SELECT uid, task FROM calibrations").fetchall())
    added: Counter[str] = Counter()
    with study.writing():
        corpus_notes = joining_corpora.prepare(study, other)
        if not tasks and not own_corpus:
            study.configure({name: json.loads(value) for name, value in other.db.execute("SELECT * FROM settings")})
        if other.settings.labels and not study.settings.labels:
            label_lists.store(study, label_lists.first(other), other.settings.encoder)
        if corpus.find(other) and not own_corpus:
            study.configure({"int8": other.settings.int8})
        drawing = {"context": other.settings.context, "words": other.settings.words}
        if not items.drawing_is_fixed(study) and items.drawing_is_fixed(other):
            study.configure(drawing)
        drawn_otherwise = any(getattr(study.settings, name) != value for name, value in drawing.items())
        in_use = [model for task in tasks for model in models.current(study, task).values()]
        for table in TABLES:
            wanted = " AND ".join(f"{column} = ?" for column in _key_columns(other, table))
            lookup = f"SELECT {', '.join(portable.columns(other, table))} FROM {table} WHERE {wanted}"
            for key in new[table]:
                row = _renamed(dict(other.db.execute(lookup, key).fetchone()), renamed)
                if table == "models" and row["task"] in own_tasks:
                    row["on_screen"] = False
                if table == "items" and drawn_otherwise and TASKS[row["task"]].takes_context:
                    row["source"] = f"{row['source'].removesuffix(_OTHERWISE)}{_OTHERWISE}"
                if table != "activations" or task_of[row["calibration"]] not in own_tasks:
                    added[table] += portable.add(study, table, row)
        names.take_aliases(study, other, renamed, people)
        informed = roster.set_aside_informed_answers(study)
        if added["models"]:
            for model in in_use:
                models.store(study, model, newly_adopted=True)
        if added.total():
            queue.tidy_after_import(study)
    notes = _notes(study.settings, other.settings, added) if tasks or own_corpus else []
    notes += label_notes + corpus_notes + _about_what_counts(study, excluded, retired)
    # The merge is not repeated here, since a restore and then this import are how a mistaken one is undone.
    for former, kept in one_person:
        notes.append(
            f"The copy has {former} and {kept} as one person, and here they count as two. If they are one, "
            f"run `cp-tui annotators --rename {shlex.quote(former)} {shlex.quote(kept)}`."
        )
    if informed:
        notes.append(
            f"Kept but did not count {counted(informed, 'answer')} of people who had already seen the original "
            "or a colleague's answer in the other copy."
        )
    if erased:
        notes.append(f"Left out {counted(erased, 'answer')} of people who were erased here. That file still has them.")
    if set(other.settings.erased) - set(study.settings.erased):
        notes.append("Someone was erased from the copy. If they took part here too, erase them here as well.")
    if drawn_otherwise and added["items"]:
        notes.append("Its blanks were drawn in another way, so the new ones are calibrated apart, as their own source.")
    if added["judgments"] and corpus.find(other):
        notes += _about_conflicts(study)
    if added["judgments"] and not other.settings.secret and names.has_pseudonyms(study):
        notes.append(
            "Some people are here under pseudonyms. Unless this study is a copy of the file that was exported, "
            "they would count twice if they judged here under their names."
        )
    return Merged(added, notes)


def _about_conflicts(study: Study) -> list[str]:
    state = LabellingState(study)
    if not state.disputes:
        return []
    return [f"Annotators now differ on {counted(state.disputes, state.labelling.noun)}. See `cp-tui review`."]


def _about_what_counts(study: Study, excluded: set[str], retired: set[str]) -> list[str]:
    """The copy's exclusions and retirements apply here too. The arguments are those from before the merge."""
    excluded_now, retired_now = names.excluded(study), retirements.retired(study)
    changes = {
        "Excluded, as in the copy": ", ".join(sorted(excluded_now - excluded)),
        "No longer excluded, as in the copy": ", ".join(sorted(excluded - excluded_now)),
        "Items retired, as in the copy": len(retired_now - retired),
        "Items no longer retired, as in the copy": len(retired - retired_now),
    }
    return [f"{what}: {which}." for what, which in changes.items() if which]


def _key_columns(study: Study, table: str) -> list[str]:
    if "uid" in portable.columns(study, table):
        return ["uid"]
    return study.column("SELECT name FROM pragma_table_info(?) WHERE pk", table)


def _keys(study: Study, table: str, renamed: dict[str, str], without: set[tuple] | None = None) -> dict[tuple, tuple]:
    """Maps each row's key to its key after the renaming, leaving out those that are then in `without`."""
    rows = portable.stored_rows(study, table, _key_columns(study, table))
    pairs = ((tuple(row.values()), tuple(_renamed(row, renamed).values())) for row in rows)
    return {own: here for own, here in pairs if not without or here not in without}


def _renamed(row: StoredRow, renamed: dict[str, str]) -> StoredRow:
    if "annotator" not in row:
        return row
    return row | {"annotator": renamed.get(row["annotator"], row["annotator"])}


def _notes(own: Settings, other: Settings, added: Counter[str]) -> list[str]:
    notes = []
    unremarkable = ("secret", "to_come", "erased", "labels", "column", "file_columns", "file_sheet")
    settings = [each.name for each in fields(Settings) if each.name not in unremarkable]
    differing = [name.replace("_", " ") for name in settings if getattr(own, name) != getattr(other, name)]
    if differing:
        notes.append(f"The copy's settings differ ({', '.join(differing)}). This study keeps its own.")
    if added["calibrations"]:
        notes.append(
            f"Added {counted(added['calibrations'], 'calibration')}. The screen keeps the one that it had; "
            "`cp-tui recalibrate` makes one from all of the judgments."
        )
    if added["models"]:
        notes.append(f"Added {counted(added['models'], 'model')}. The screen keeps those that it had.")
    return notes
