"""The screen for each tab. Each is imported when it is first opened, so that none slows another."""

from cp_tui.tui.desk import MODELS, PEOPLE, Desk
from cp_tui.tui.screens.base import BaseScreen


def screen_for(tab: str, desk: Desk) -> BaseScreen:
    if tab == PEOPLE:
        from cp_tui.tui.screens.lead.people import PeopleScreen

        return PeopleScreen(desk)
    if tab == MODELS:
        from cp_tui.tui.screens.lead.models import ModelsScreen

        return ModelsScreen(desk)
    if desk.of_a_labelling:
        from cp_tui.tui.screens.lead.corpus_results import CorpusResults

        return CorpusResults(desk)
    from cp_tui.tui.screens.lead.round_results import RoundResults

    return RoundResults(desk)
