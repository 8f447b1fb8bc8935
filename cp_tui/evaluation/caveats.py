"""What a reader must know to take a study's figures the right way."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from cp_tui.evaluation.results.comparison import Conditions
from cp_tui.guarantees import Guarantee
from cp_tui.study.judgments import IMPORTED
from cp_tui.study.snapshot import Snapshot
from cp_tui.text.display import counted


def conditions(snapshot: Snapshot) -> Conditions:
    given = snapshot.counted_judgments
    screens = [judgment.shown for judgment in given if judgment.mode != IMPORTED]
    return Conditions(
        judgments=len(given),
        annotators=len({judgment.annotator for judgment in given}),
        modes=dict(sorted(Counter(judgment.mode for judgment in given).items())),
        skipped_or_flagged=sum(not judgment.answered for judgment in given),
        none_fits=sum(judgment.outcome == "none" for judgment in given),
        on_screen=len(screens),
        marks_visible=sum(bool(shown.get("marks_visible")) for shown in screens),
        viewed_sets=sum(bool(shown.get("viewed_sets")) for shown in screens),
        viewed_attention=sum(bool(shown.get("viewed_attention")) for shown in screens),
        informed_edits=sum(judgment.informed for judgment in snapshot.history),
        surplus=sum(judgment.surplus for judgment in snapshot.history),
        sources=dict(sorted(Counter(item.source for item in snapshot.counted_items).items())),
        settled=len(snapshot.settled),
    )


def caveats(snapshot: Snapshot, guarantees: Sequence[Guarantee]) -> list[str]:
    facts = conditions(snapshot)
    notes = [
        f"{guarantee.name}: the set should hold {guarantee.claim(snapshot.has_crowd)}." for guarantee in guarantees
    ]
    if any(guarantee.is_provisional(snapshot) for guarantee in guarantees):
        notes.append(
            f"Provisional, with {counted(len(snapshot.unfinished), 'item')} still to judge. "
            "Finish the round whatever these figures say: stopping when they look good lowers coverage."
        )
    for guarantee in guarantees:
        notes += guarantee.caveats(snapshot)
    if any(guarantee.from_judgments for guarantee in guarantees):
        notes += _about_judgments(snapshot, facts)
    notes.append(f"The guarantee holds for text like the calibration items ({', '.join(facts.sources)}).")
    return notes


def _about_judgments(snapshot: Snapshot, facts: Conditions) -> list[str]:
    notes = []
    if facts.judgments:
        notes.append(f"Skipped or flagged: {facts.skipped_or_flagged / facts.judgments:.1%} of judgments, all kept.")
    if facts.on_screen:
        sway = ", and can sway them" if facts.marks_visible else ""
        notes.append(
            f"Set marks and probabilities were visible in {facts.marks_visible:,} "
            f"of {counted(facts.on_screen, 'judgment')}{sway}."
        )
    if _calibration_changed_in_view(snapshot):
        notes.append("The visible calibration changed within a round. `cp-tui prepare --freeze` prevents that.")
    if facts.informed_edits:
        notes.append(f"{counted(facts.informed_edits, 'edit')} made after seeing another answer did not count.")
    return notes


def _calibration_changed_in_view(snapshot: Snapshot) -> bool:
    seen = defaultdict(set)
    for item in snapshot.items:
        for judgment in snapshot.judgments.get(item.uid, ()):
            if judgment.shown.get("marks_visible"):
                seen[item.round].add(judgment.shown.get("calibration"))
    return any(len(versions) > 1 for versions in seen.values())
