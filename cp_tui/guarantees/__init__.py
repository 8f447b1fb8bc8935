"""What a set can promise. `--target` names one. A new one is a file with a Guarantee, listed here."""

from cp_tui.errors import CpTuiError
from cp_tui.guarantees.acceptable import ACCEPTABLE
from cp_tui.guarantees.annotator import ANNOTATOR
from cp_tui.guarantees.clean import CLEAN
from cp_tui.guarantees.guarantee import Guarantee
from cp_tui.guarantees.original import ORIGINAL
from cp_tui.guarantees.recall import RECALL

GUARANTEES: dict[str, Guarantee] = {
    guarantee.name: guarantee for guarantee in (ORIGINAL, ACCEPTABLE, ANNOTATOR, RECALL, CLEAN)
}


def guarantee_named(name: str) -> Guarantee:
    if name not in GUARANTEES:
        raise CpTuiError(f"This cp-tui has no target '{name}'.", f"It has: {', '.join(GUARANTEES)}.")
    return GUARANTEES[name]
