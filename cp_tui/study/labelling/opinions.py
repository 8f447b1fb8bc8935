"""People's opinions of a corpus's units, read from the table `judgments`."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from cp_tui.annotation.adjudication import adjudicate
from cp_tui.annotation.answers import Answer, read_answer
from cp_tui.annotation.opinions import KEPT, REVIEW, SIMULATED, Opinion, Settled, settle
from cp_tui.annotation.relabelling import best_informed, still_standing
from cp_tui.study.judgments import stored
from cp_tui.study.judgments.record import Judgment, item_of
from cp_tui.study.storage.connection import to_json
from cp_tui.study.storage.file import Study
from cp_tui.tasks.label_sets import LabelSet

_COUNTS = "unit NOT NULL AND NOT set_aside AND annotator NOT IN excluded"
_SUGGESTED = "json_extract(shown, '$.marks_visible')"


def history(study: Study) -> Iterator[Judgment]:
    """All that was ever said about the corpus, the oldest first."""
    return stored.read(study, "WHERE unit NOT NULL ORDER BY created_at, uid")


def by_unit(study: Study, only: int | None = None) -> dict[int, list[Opinion]]:
    """The opinions of people who count, the oldest first, under the first of the rows that share them.

    It reads only what settling needs, since a large corpus has a hundred thousand.
    """
    alike = "SELECT 'unit ' || :only UNION SELECT 'unit ' || unit FROM repeats WHERE first = :only"
    wanted = _COUNTS if only is None else f"{_COUNTS} AND item IN ({alike})"
    sql = f"""SELECT coalesce(first, unit), annotator, answer, stage, created_at, uid, edit, {_SUGGESTED}, additions
              FROM judgments LEFT JOIN repeats USING (unit) WHERE {wanted} ORDER BY created_at, uid"""
    found = defaultdict(list)
    for unit, annotator, answer, *rest in study.db.execute(sql, {"only": only}):
        found[unit].append(Opinion(annotator, read_answer(answer), *rest))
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


def first_on(study: Study, unit: int) -> Judgment | None:
    return next(stored.read(study, "WHERE item = ? ORDER BY rowid LIMIT 1", item_of(unit)), None)


def units_of(study: Study, annotator: str) -> set[int]:
    """The distinct units of which they have given an opinion."""
    sql = """SELECT coalesce(first, unit) FROM judgments LEFT JOIN repeats USING (unit)
             WHERE annotator = ? AND unit NOT NULL"""
    return set(study.column(sql, annotator))


def left_out(study: Study) -> list[tuple[int, str]]:
    """For each excluded person who had answered, their number of answers and when they were excluded."""
    sql = """SELECT count(*), (SELECT max(created_at) FROM exclusions WHERE annotator = judgments.annotator)
             FROM judgments WHERE annotator IN excluded AND unit NOT NULL AND NOT edit GROUP BY annotator"""
    return [(count, when) for count, when in study.db.execute(sql)]


def of_the_excluded(study: Study) -> dict[int, set[Answer]]:
    """The answers that excluded people gave to each distinct unit."""
    sql = """SELECT coalesce(first, unit), answer FROM judgments LEFT JOIN repeats USING (unit)
             WHERE annotator IN excluded AND unit NOT NULL"""
    found = defaultdict(set)
    for unit, answer in study.db.execute(sql):
        found[unit].add(read_answer(answer))
    return dict(found)


def first_simulated(study: Study) -> str | None:
    """When the first simulated answer was given."""
    sql = """SELECT min(+created_at) FROM judgments
             WHERE annotator IN (SELECT value FROM json_each(?)) AND unit NOT NULL"""
    return study.value(sql, to_json(SIMULATED))


def has_simulated(study: Study) -> bool:
    sql = "SELECT 1 FROM judgments WHERE annotator IN (SELECT value FROM json_each(?)) AND unit NOT NULL LIMIT 1"
    return bool(study.value(sql, to_json(SIMULATED)))


def has_peoples(study: Study) -> bool:
    """Whether a person has answered, at the screen or in a file. Simulated answers take no time."""
    sql = "SELECT 1 FROM judgments WHERE unit NOT NULL AND NOT edit AND (seconds NOT NULL OR stage = ?) LIMIT 1"
    return bool(study.value(sql, KEPT))


def has_suggested(study: Study) -> bool:
    return bool(study.value(f"SELECT 1 FROM judgments WHERE {_SUGGESTED} AND stage != ? AND {_COUNTS} LIMIT 1", REVIEW))


def has_had_labels_in_reach(study: Study) -> bool:
    """Whether anyone answered with further labels shown below the model's list."""
    sql = f"SELECT 1 FROM judgments WHERE json_extract(shown, '$.in_reach') NOT NULL AND {_COUNTS} LIMIT 1"
    return bool(study.value(sql))


def count_with(study: Study, labels: Sequence[str], annotator: str | None) -> int:
    """The distinct units whose latest answer is one of these labels. It is quick enough for every key."""
    latest = f"""SELECT unit, answer, max(created_at) FROM judgments
                 WHERE annotator = coalesce(:name, annotator) AND {_COUNTS} GROUP BY item"""
    sql = f"""SELECT count(*) FROM ({latest})
              WHERE json_extract(answer, '$.label') IN (SELECT value FROM json_each(:labels))"""
    return study.value(sql, name=annotator, labels=to_json(labels))


def recent_seconds(study: Study, most: int) -> list[float]:
    latest = "SELECT seconds, edit FROM judgments WHERE unit NOT NULL ORDER BY rowid DESC LIMIT ?"
    return study.column(f"SELECT seconds FROM ({latest}) WHERE NOT edit AND seconds NOT NULL", most)[::-1]
