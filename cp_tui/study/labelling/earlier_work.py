"""What came before the present corpus: the smaller ones that it grew from, and any study whose answers it took."""

import json
from collections.abc import Sequence
from typing import NamedTuple

from cp_tui.study.labelling.corpus import Block, Labelling
from cp_tui.study.storage.connection import to_json
from cp_tui.study.storage.file import Study, new_uid

# The freezes and carryovers whose attempts an earlier certificate has paid for.
CLOSED = "(SELECT value FROM arrivals, json_each(arrivals.closed))"


class EarlierCertificate(NamedTuple):
    file: str
    units: int
    goal: str  # in words
    confidence: float
    seed: str  # its sample's, if it needed one
    simulated: bool  # Some of its answers were.
    text: str


class CarriedAttempt(NamedTuple):
    error: str
    find: str
    recall: str
    overlap: int
    sample: int
    units: int


class Arrival(NamedTuple):
    former_uid: str
    former_units: int
    certificate: EarlierCertificate | None  # of the corpus as it was


class Carryover(NamedTuple):
    uid: str
    study: str  # its file's name
    answers: int
    certificate: EarlierCertificate | None
    attempts: Sequence[CarriedAttempt]  # There are none if it was certified.


def _certificate(stored: str | None) -> EarlierCertificate | None:
    return EarlierCertificate(**json.loads(stored)) if stored else None


def _stored(certificate: EarlierCertificate | None) -> dict[str, object] | None:
    return certificate._asdict() if certificate else None


def arrivals(study: Study) -> list[Arrival]:
    rows = study.db.execute("SELECT former_uid, former_units, certificate FROM arrivals ORDER BY rowid")
    return [Arrival(uid, units, _certificate(certificate)) for uid, units, certificate in rows]


def grew_from(study: Study, labelling: Labelling) -> bool:
    """Whether the study's corpus was once that one, so that a unit's number means the same in both."""
    return any(each.former_uid == labelling.uid for each in arrivals(study))


def file_order(study: Study) -> list[int]:
    """The documents' numbers in the order of the latest file. It is empty if that is the study's own order."""
    return json.loads(study.value("SELECT file_order FROM arrivals ORDER BY rowid DESC LIMIT 1") or "[]")


def add_arrival(study: Study, arrival: Arrival, order: Sequence[int], created_at: str) -> None:
    """A certificate closes the attempts that it counted, except any on a larger corpus, which a restore has kept."""
    sql = "SELECT uid FROM freezes WHERE units <= ? UNION ALL SELECT uid FROM carryovers"
    closed = study.column(sql, arrival.former_units) if arrival.certificate else []
    row = arrival._asdict() | {"uid": new_uid(), "created_at": created_at, "file_order": list(order)}
    study.insert("arrivals", [row | {"certificate": _stored(arrival.certificate), "closed": closed}])


def replace_corpus(study: Study, grown: Labelling, with_features: Sequence[tuple[Block, bytes]]) -> None:
    """The scores that had a value for each of the former units go with those units' features."""
    columns = "uid, file, units, textless, taggers, label_ids, grown_at"
    values = [grown.uid, grown.file, grown.units, grown.textless, to_json(grown.taggers), to_json(grown.first_ids)]
    study.db.execute(f"UPDATE labelling SET ({columns}) = (?, ?, ?, ?, ?, ?, ?)", [*values, grown.grown_at])
    study.db.execute("DELETE FROM blocks")
    study.insert("blocks", (block._asdict() | {"evidence": packed} for block, packed in with_features))
    study.db.execute("DELETE FROM tunings")
    study.db.execute("UPDATE label_changes SET evidence = NULL")


def carryovers(study: Study, only_open: bool = False) -> list[Carryover]:
    """An open one's attempts still count."""
    sql = f"""SELECT uid, study, answers, certificate, attempts FROM carryovers
              WHERE NOT ? OR uid NOT IN {CLOSED} ORDER BY rowid"""
    return [
        Carryover(uid, name, answers, _certificate(found), [CarriedAttempt(**it) for it in json.loads(attempts)])
        for uid, name, answers, found, attempts in study.db.execute(sql, [only_open])
    ]


def add_carryover(study: Study, carryover: Carryover) -> None:
    attempts = [each._asdict() for each in carryover.attempts]
    row = carryover._asdict() | {"certificate": _stored(carryover.certificate), "attempts": attempts}
    study.insert("carryovers", [row])
