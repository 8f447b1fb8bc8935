"""What one person has had to do with a corpus's units, on any of their screens."""

import json
from collections.abc import Iterable
from typing import NamedTuple

from cp_tui.study.storage.connection import to_json
from cp_tui.study.storage.file import Study

# Identical rows share their opinions.
_OPINIONS = """((SELECT count(*) FROM judgments WHERE item = 'unit ' || asked.value AND annotator = :name)
    + (SELECT count(*) FROM repeats CROSS JOIN judgments ON item = 'unit ' || repeats.unit
       WHERE first = asked.value AND annotator = :name))"""
_HAS_GLIMPSED = "EXISTS (SELECT 1 FROM exposures WHERE item = 'unit ' || asked.value AND annotator = :name)"
_ASKED = "json_each(:units) AS asked"


class Involvement(NamedTuple):
    opinions: int  # how many they have given, counting changes and reviews
    has_glimpsed: bool  # A review has shown them a colleague's answer.


def with_unit(study: Study, annotator: str, unit: int) -> Involvement:
    given = {"name": annotator, "units": to_json([unit])}
    opinions, has_glimpsed = study.db.execute(f"SELECT {_OPINIONS}, {_HAS_GLIMPSED} FROM {_ASKED}", given).fetchone()
    return Involvement(opinions, bool(has_glimpsed))


def new_to(study: Study, annotator: str, units: Iterable[int]) -> set[int]:
    """Those of the units that this person has neither answered nor seen a colleague's answer to."""
    sql = f"SELECT json_group_array(asked.value) FROM {_ASKED} WHERE NOT {_OPINIONS} AND NOT {_HAS_GLIMPSED}"
    return set(json.loads(study.value(sql, name=annotator, units=to_json(list(units)))))
