"""RIS exports that were joined into one file keep every record, or the faulty line is named."""

import pytest

from cp_tui import CpTuiError
from cp_tui.tables import records
from cp_tui.text.files import Faults

TITLES = ["Moss on roofs", "Ferns in walls", "Ivy and heat", "Reeds by ponds"]


def export(titles, newline="\n"):
    return newline.join(
        f"TY  - JOUR\nTI  - {title}\nAB  - Of {title}.\nER  - \n".replace("\n", newline) for title in titles
    )


def texts(file):
    return [record["text"] for _, record in records.read(file, Faults())]


@pytest.mark.parametrize("name", ["joined.ris", "joined.txt"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("stripped", ["", "\r\n", " \r\n"])
@pytest.mark.parametrize("start", ["", "\ufeff", "\ufeff\ufeff", "\x1a", "\ufeffProvider: A library\n\n"])
def test_no_record_is_lost_at_a_join(write, name, newline, stripped, start):
    first, second, third = (export(part, newline).rstrip(stripped) for part in (TITLES[:2], TITLES[2:3], TITLES[3:]))
    file = write(name, first + start + second + start + third)
    assert texts(file) == [f"{title}\nOf {title}." for title in TITLES]


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("TY  - JOUR\nTI  - Cut sho" + export(["b"]), "line 1: this RIS record is damaged"),
        ("TY  - JOUR\nTI  - Cut sho\ufeff" + export(["b"]), "line 1: this RIS record is damaged"),
        ("TI  - a\nER  - \n" + export(["b"]), "line 1: this RIS record lacks its first line"),
        (export(["a"]) + "TI  - b\nER  - \n" + export(["c"]), "line 5: this RIS record lacks its first line"),
        (export(["a"]) + "TI  - b\n", "line 5: this RIS record lacks its first line"),
    ],
)
def test_a_record_that_lacks_its_start_or_its_end_is_named(write, content, said):
    with pytest.raises(CpTuiError, match=said):
        texts(write("a.ris", content))
