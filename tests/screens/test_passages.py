"""The passage and the levels on the annotation page."""

import json
import re

from cp_tui import levels
from cp_tui.study.rounds.sitting import RoundSitting
from cp_tui.study.storage.file import Study
from cp_tui.tasks import WORD
from cp_tui.text.context import Context
from cp_tui.tui.screens.rounds.round import RoundScreen
from tests.support.driving import Driven


def test_the_passage_is_dim_and_a_key_shows_what_has_no_room(simulated_study):
    before = " ".join(f"earlier-word-{number}" for number in range(40))
    context = vars(Context(f"{before}.", "Then a [BLANK] came \x1b[2J.", "then 1"))
    with Study.open(simulated_study()) as study:
        with study.writing():
            study.db.execute("UPDATE items SET context = ?", [json.dumps(context)])
        app = Driven(study, RoundScreen(RoundSitting(study, WORD, "ada")))
        text = app.press("<enter>")
        assert "earlier-word-39." in text and "earlier-word-0 " not in text and "c shows the rest" in text
        assert "0 [ ] word9" in text and "q quit" in text
        assert app.style_at("earlier-word-39").color != app.style_at("Sentence").color == app.style_at("word9").color
        whole = " ".join(app.press("c").split())
        assert f"{before}. Sentence 1 has a ______ in it. Then a [...] came \\x1b[2J." in whole
        app.resize(120, 40)
        assert "earlier-word-0 " in (text := app.press("c")) and "c shows" not in text and "word9" in text


def test_each_row_shows_the_lowest_level_that_holds_it(simulated_study):
    def cells(text):
        return re.findall(r"([●·]) +[<>]?\d+% +([\d.]+)%", text)

    with Study.open(simulated_study()) as study:
        app = Driven(study, RoundScreen(RoundSitting(study, WORD, "ada")))
        app.press("<enter>d" + "-" * len(levels.GRID))
        seen = set()
        for level in levels.GRID:
            found = cells(app.text)
            assert len(found) == 20
            assert all((mark == "●") == (float(lowest) <= 100 * level) for mark, lowest in found)
            seen.update(found)
            app.press("+")
    assert len(seen) > 4
