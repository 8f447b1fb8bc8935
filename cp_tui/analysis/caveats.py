"""What a reader must know to take a study's figures the right way."""

from collections import Counter, defaultdict
from typing import Any

from cp_tui.analysis.casebook import Casebook
from cp_tui.study.calibrations import claim
from cp_tui.text.display import counted


def conditions(book: Casebook) -> dict[str, Any]:
    """How the judgments that count were collected."""
    given = [judgment for by_item in book.judgments.values() for judgment in by_item]
    on_screen = [judgment for judgment in given if judgment.mode != "import"]
    return {
        "judgments": len(given),
        "annotators": len({judgment.annotator for judgment in given}),
        "modes": dict(sorted(Counter(judgment.mode for judgment in given).items())),
        "skipped_or_flagged": sum(not judgment.answered for judgment in given),
        "none_fits": sum(judgment.outcome == "none" for judgment in given),
        "on_screen": len(on_screen),
        "marks_visible": sum(bool(judgment.shown.get("marks_visible")) for judgment in on_screen),
        "viewed_sets": sum(bool(judgment.shown.get("viewed_sets")) for judgment in on_screen),
        "viewed_attention": sum(bool(judgment.shown.get("viewed_attention")) for judgment in on_screen),
        "informed_edits": sum(judgment.informed for judgment in book.revisions),
        "surplus": sum(judgment.surplus for judgment in book.revisions),
        "sources": dict(sorted(Counter(item.source for item in book.items if item.role != "practice").items())),
    }


def caveats(book: Casebook, targets: list[str]) -> list[str]:
    facts = conditions(book)
    notes = [f"{target}: the set should hold {claim(target, book.crowd)}." for target in targets]
    if set(targets) - {"original"}:
        notes += _about_judgments(book, facts, targets)
    return [
        *notes,
        f"The guarantee holds for text like the calibration items ({', '.join(facts['sources'])}).",
    ]


def _about_judgments(book: Casebook, facts: dict[str, Any], targets: list[str]) -> list[str]:
    notes = []
    if book.unfinished:
        notes.append(
            f"Provisional, with {counted(len(book.unfinished), 'item')} still to judge. "
            "Finish the round whatever these figures say: stopping when they look good lowers coverage."
        )
    if "acceptable" in targets and book.crowd:
        notes.append("Covering an answer that someone in a crowd gave is a weaker claim than covering one person's.")
    if "acceptable" in targets and facts["on_screen"]:
        suppliers = {name for item in book.items for name in item.suppliers}
        absent = ", ".join(model.name for model in book.models if model.name not in suppliers)
        more = f", and more so for {absent}, which supplied none of them" if absent else ""
        notes.append(f"Coverage of acceptable is a lower bound, since people judged only ten rows{more}.")
    if facts["judgments"]:
        notes.append(
            f"Skipped or flagged: {facts['skipped_or_flagged'] / facts['judgments']:.1%} of judgments, all kept."
        )
    if facts["on_screen"]:
        notes.append(
            f"Set marks and probabilities were visible in {facts['marks_visible']:,} "
            f"of {counted(facts['on_screen'], 'judgment')}{', and can sway them' if facts['marks_visible'] else ''}."
        )
    if _calibration_changed_in_view(book):
        notes.append("The visible calibration changed within a round. `cp-tui prepare --freeze` prevents that.")
    if facts["informed_edits"]:
        notes.append(f"{counted(facts['informed_edits'], 'edit')} made after seeing another answer did not count.")
    return notes


def _calibration_changed_in_view(book: Casebook) -> bool:
    seen = defaultdict(set)
    for item in book.items:
        for judgment in book.judgments.get(item.uid, ()):
            if judgment.shown.get("marks_visible"):
                seen[item.round].add(judgment.shown.get("calibration"))
    return any(len(versions) > 1 for versions in seen.values())
