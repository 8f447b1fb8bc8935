"""What a set can promise. `--target` names one. A new one is a file with a Guarantee, listed here."""

from cp_tui.errors import CpTuiError
from cp_tui.guarantees.guarantee import Guarantee
from cp_tui.guarantees.standard import ACCEPTABLE, ANNOTATOR, CLEAN, ORIGINAL, RECALL

GUARANTEES: dict[str, Guarantee] = {each.name: each for each in (ORIGINAL, ACCEPTABLE, ANNOTATOR, RECALL, CLEAN)}


def guarantee_named(name: str) -> Guarantee:
    if name not in GUARANTEES:
        raise CpTuiError(f"This cp-tui has no target '{name}'.", f"It has: {', '.join(GUARANTEES)}.")
    return GUARANTEES[name]
