"""What the sets on screen promise for the item beside them."""

from cp_tui.guarantees import GUARANTEES
from cp_tui.study.rounds.cards import Card
from cp_tui.tasks import task_named


def claim_for(card: Card) -> str:
    """It follows the word "sets"."""
    version = card.calibration
    source, guarantee = version.basis.source, GUARANTEES.get(version.target)
    if not guarantee:
        return f"for {version.target}, a target that this cp-tui lacks"
    if not source or source.text != card.item.source:
        return f"with no guarantee: calibrated on {source.text if source else 'several sources'}"
    if guarantee.from_ticks and version.basis.none_unrecorded:
        claim = f"for {version.target}, if a listed answer always fits"
    else:
        claim = f"for {guarantee.brief(version.basis)}"
    claim = f"{claim}, approximately" if task_named(card.item.task).caution else claim
    return f"{claim}, provisional" if version.provisional else claim
