"""What a set can promise. `--target` names one. A new one is a file with a Guarantee, listed here."""

from cp_tui.errors import CpTuiError
from cp_tui.guarantees.acceptable import ACCEPTABLE
from cp_tui.guarantees.annotator import ANNOTATOR
from cp_tui.guarantees.guarantee import Guarantee
from cp_tui.guarantees.original import ORIGINAL
from cp_tui.study.calibrations import Version

GUARANTEES: dict[str, Guarantee] = {guarantee.name: guarantee for guarantee in (ORIGINAL, ACCEPTABLE, ANNOTATOR)}


def guarantee_named(name: str) -> Guarantee:
    if name not in GUARANTEES:
        raise CpTuiError(f"There is no target '{name}'.", f"Choose one of: {', '.join(GUARANTEES)}.")
    return GUARANTEES[name]


def claim_of(version: Version) -> str:
    return guarantee_named(version.target).claim(version.crowd)
