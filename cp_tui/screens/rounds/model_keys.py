"""The annotation page's keys for looking at the models."""

from collections.abc import Callable

from cp_tui.screens.parts.keys import LEVEL_KEYS, Key
from cp_tui.screens.parts.page import Page
from cp_tui.screens.rounds.sets import SetsPage, ShownLevel
from cp_tui.study.rounds.drafts import Draft
from cp_tui.study.rounds.sitting import RoundSitting
from cp_tui.text.display import model_title


class ModelKeys:
    def __init__(self, page: Page, sitting: RoundSitting, draft: Callable[[], Draft]) -> None:
        self._page, self._sitting, self._draft = page, sitting, draft
        self.level = ShownLevel(sitting.task.confidence)
        self._shading = False

    @property
    def shading(self) -> bool:
        return self._shading and self._draft().shows_models and bool(self._draft().card.attention)

    def keys(self) -> list[Key]:
        if not self._draft().shows_models:
            return [Key(["v", "a", "o", *LEVEL_KEYS], self._refuse, works=self._draft().shows_rows)]
        shading = ("a", "shade the sentence by the model's attention")
        return [
            Key(["v"], self._list_sets, "v sets", ("v", "list the sets")),
            Key(LEVEL_KEYS, self.level.step, "", ("+ and -", "change the confidence shown")),
            Key(["a"], self._toggle_shading, "", None if self._sitting.task.scope.is_whole else shading),
            Key(["o"], self._try_own, "", ("o", "try a sentence of your own, which is not recorded")),
        ]

    def _refuse(self, _name: str) -> None:
        self._page.tell("This study keeps the models out of sight.")

    def _list_sets(self, _name: str) -> None:
        self._draft().helpers.add("sets")
        self._page.host.open_page(SetsPage(self._sitting.task, self._draft().card, self.level))

    def _try_own(self, _name: str) -> None:
        from cp_tui.screens.rounds.trying import TryPage  # Its imports would slow the start.

        self._page.host.open_page(TryPage(self._sitting, self.level))

    def _toggle_shading(self, _name: str) -> None:
        if not (attention := self._draft().card.attention):
            self._page.tell("No model in this study has attention to show.")
            return
        self._shading = not self._shading
        self._draft().helpers.add("attention")
        hint = f"Shaded by {model_title(attention.model)}'s attention: a hint, not an explanation. a turns it off."
        self._page.tell(hint if self._shading else "")
