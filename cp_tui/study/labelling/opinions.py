"""People's opinions of a corpus's units. They are appended to the table `verdicts`, and never changed."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import fields

from cp_tui.annotation.adjudication import adjudicate
from cp_tui.annotation.answers import read_answer
from cp_tui.annotation.opinions import REVIEW, SIMULATED, Opinion, Settled, settle
from cp_tui.annotation.relabelling import best_informed, still_standing
from cp_tui.study.storage.connection import to_json
from cp_tui.study.storage.file import Study
from cp_tui.tasks.label_sets import LabelSet

_DERIVED = ("as_given", "rejected")
_COUNTS = "NOT set_aside AND annotator NOT IN excluded"


def as_row(opinion: Opinion) -> dict[str, object]:
    row = {each.name: getattr(opinion, each.name) for each in fields(opinion) if each.name not in _DERIVED}
    return row | {"answer": opinion.answer.stored()}


def append(study: Study, row: Mapping[str, object]) -> None:
    study.insert("verdicts", [row], "DO NOTHING")


def _read(study: Study, rest: str, *parameters: object) -> Iterator[Opinion]:
    for row in map(dict, study.db.execute(f"SELECT * FROM verdicts {rest}", parameters)):
        del row["set_aside"]
        row.update(answer=read_answer(row["answer"]), offered=json.loads(row["offered"]))
        row.update(edit=bool(row["edit"]), suggested=bool(row["suggested"]))
        yield Opinion(**row)


def history(study: Study) -> Iterator[Opinion]:
    return _read(study, "ORDER BY created_at, uid")


def by_person(study: Study, annotator: str) -> Iterator[Opinion]:
    sql = """SELECT answer, stage, unit FROM verdicts WHERE annotator = ? AND NOT set_aside ORDER BY created_at, uid"""
    return (
        Opinion(annotator, read_answer(it), stage, unit=unit) for it, stage, unit in study.db.execute(sql, [annotator])
    )


def by_unit(study: Study, only: int | None = None) -> dict[int, list[Opinion]]:
    """The opinions of people who count, the oldest first, under the first of the rows that share them.

    What each was offered is not read, for speed.
    """
    found, alike = defaultdict(list), "SELECT :only UNION SELECT unit FROM repeats WHERE first = :only"
    sql = f"""SELECT annotator, answer, stage, created_at, uid, coalesce(first, unit), edit, suggested, additions
              FROM verdicts LEFT JOIN repeats USING (unit)
              WHERE {_COUNTS} {"" if only is None else f"AND unit IN ({alike})"} ORDER BY created_at, uid"""
    for annotator, answer, stage, created_at, uid, unit, edit, suggested, additions in study.db.execute(
        sql, {"only": only}
    ):
        opinion = Opinion(annotator, read_answer(answer), stage, created_at, uid, unit, edit, suggested=suggested)
        opinion.additions = additions
        found[unit].append(opinion)
    return dict(found)


def standing(given: Mapping[int, list[Opinion]], labels: LabelSet) -> Mapping[int, list[Opinion]]:
    """Those of them that no change of the labels has made void."""
    if not labels.added_at and not labels.has_former_labels:
        return given
    kept = {unit: still_standing(history, labels.present) for unit, history in given.items()}
    return {unit: best_informed(history, labels.added_since) for unit, history in kept.items() if history}


def settled(
    histories: Mapping[int, Sequence[Opinion]], overlap: int, labels: LabelSet | None = None
) -> dict[int, Settled]:
    """An answer says nothing about a label that could not be given. So if `labels` has gained one since, the answer
    still teaches the model, but it does not settle its unit.
    """
    decide = settle if overlap == 1 else adjudicate
    found = {unit: decide(given) for unit, given in histories.items()}
    if not labels or not labels.added_at:
        return found
    for unit, given in histories.items():
        current = [each for each in given if not labels.added_since(each.additions)]
        if current:
            found[unit] = decide(current)
        elif overlap > 1:
            found[unit] = Settled(found[unit].answer, found[unit].by, [], needs=2, predates_a_label=True)
        elif not found[unit].answer.is_skip:
            found[unit] = found[unit]._replace(needs=1, predates_a_label=True)
    return found


def first_on(study: Study, unit: int) -> Opinion | None:
    return next(_read(study, "WHERE unit = ? ORDER BY rowid LIMIT 1", unit), None)


def units_of(study: Study, annotator: str) -> set[int]:
    """The units of which they have given an opinion or seen a colleague's."""
    sql = """SELECT coalesce(first, unit) FROM verdicts LEFT JOIN repeats USING (unit) WHERE annotator = ?1
             UNION SELECT unit FROM glimpses WHERE annotator = ?1"""
    return set(study.column(sql, annotator))


def glimpsed_by(study: Study, annotator: str) -> set[int]:
    return set(study.column("SELECT unit FROM glimpses WHERE annotator = ?", annotator))


def glimpse(study: Study, annotator: str, units: Iterable[int]) -> None:
    with study.writing():
        study.insert("glimpses", ({"unit": unit, "annotator": annotator} for unit in units), "DO NOTHING")


def asked_of(study: Study, annotator: str) -> list[int]:
    """The units that they were asked about, the latest first. `earlier` counts back through these."""
    sql = "SELECT unit FROM verdicts WHERE annotator = ? AND edit = 0 AND NOT set_aside ORDER BY rowid DESC"
    return study.column(sql, annotator)


def left_out(study: Study) -> list[tuple[int, str]]:
    """For each excluded person who had answered, their number of answers and when they were excluded."""
    sql = """SELECT count(*), (SELECT max(created_at) FROM exclusions WHERE annotator = verdicts.annotator)
             FROM verdicts WHERE annotator IN excluded AND NOT edit GROUP BY annotator"""
    return [(count, when) for count, when in study.db.execute(sql)]


def has_answered(study: Study, annotator: str, unit: int) -> bool:
    return bool(study.value("SELECT 1 FROM verdicts WHERE unit = ? AND +annotator = ? AND NOT edit", unit, annotator))


def has_simulated(study: Study) -> bool:
    return any(count_by(study, name) for name in SIMULATED)


def has_suggested(study: Study) -> bool:
    return bool(study.value(f"SELECT 1 FROM verdicts WHERE suggested AND stage != '{REVIEW}' AND {_COUNTS} LIMIT 1"))


def earlier(study: Study, annotator: str, back: int) -> Opinion | None:
    """An annotator's present opinion of the unit that they were asked about `back` units ago, counting from 1."""
    unit = "SELECT unit FROM verdicts WHERE annotator = ?1 AND edit = 0 AND NOT set_aside ORDER BY rowid DESC"
    own = f"+annotator = ?1 AND stage != '{REVIEW}' AND NOT set_aside AND unit = ({unit} LIMIT 1 OFFSET ?2)"
    return next(_read(study, f"WHERE {own} ORDER BY created_at DESC, uid DESC LIMIT 1", annotator, back - 1), None)


def count_by(study: Study, annotator: str) -> int:
    return study.value("SELECT count(DISTINCT unit) FROM verdicts WHERE annotator = ? AND edit = 0", annotator)


def count_with(study: Study, labels: Sequence[str], annotator: str | None) -> int:
    """The distinct units whose latest answer is one of these labels. It is quick enough for every key."""
    latest = f"""SELECT unit, answer, max(created_at) FROM verdicts
                 WHERE annotator = coalesce(:name, annotator) AND {_COUNTS} GROUP BY unit"""
    sql = f"""SELECT count(*) FROM ({latest})
              WHERE json_extract(answer, '$.label') IN (SELECT value FROM json_each(:labels))"""
    return study.value(sql, name=annotator, labels=to_json(labels))


def recent_seconds(study: Study, most: int) -> list[float]:
    sql = "SELECT seconds FROM (SELECT seconds, edit FROM verdicts ORDER BY rowid DESC LIMIT ?) WHERE NOT edit"
    return [seconds for (seconds,) in study.db.execute(sql, [most]) if seconds is not None][::-1]


def seconds_by_name(study: Study) -> dict[str, list[float]]:
    """The time that each first answer took. Simulated answers have none."""
    found, sql = defaultdict(list), "SELECT annotator, seconds FROM verdicts WHERE NOT edit AND seconds NOT NULL"
    for name, seconds in study.db.execute(sql):
        found[name].append(seconds)
    return found
