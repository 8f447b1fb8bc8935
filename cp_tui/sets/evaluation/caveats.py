"""What a reader must know to take a study's figures the right way."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from cp_tui.sets.evaluation.results import Conditions
from cp_tui.sets.evaluation.sources import Evidence
from cp_tui.study.rounds.snapshot import LeftOut, Snapshot
from cp_tui.tasks import Task
from cp_tui.text.display import counted


def conditions(snapshot: Snapshot) -> Conditions:
    given = snapshot.counted_judgments
    screens = [judgment.shown for judgment in given if judgment.mode.is_on_screen]
    return Conditions(
        judgments=len(given),
        annotators=len({judgment.annotator for judgment in given}),
        modes=dict(sorted(Counter(judgment.mode.value for judgment in given).items())),
        skipped_or_flagged=sum(not judgment.answered for judgment in given),
        none_fits=sum(judgment.outcome == "none" for judgment in given),
        on_screen=len(screens),
        marks_visible=sum(bool(shown.get("marks_visible")) for shown in screens),
        viewed_sets=sum(bool(shown.get("viewed_sets")) for shown in screens),
        viewed_attention=sum(bool(shown.get("viewed_attention")) for shown in screens),
        informed_edits=sum(judgment.informed for judgment in snapshot.history),
        surplus=sum(judgment.surplus for judgment in snapshot.history),
        sources=dict(sorted(Counter(item.source for item in snapshot.counted_items).items())),
        settled=snapshot.reviewed,
        **snapshot.left_out._asdict(),
    )


def caveats(chosen: Sequence[Evidence], used: Snapshot) -> list[str]:
    """`used` holds the sources of all the chosen evidence."""
    notes = [evidence.note for evidence in chosen if evidence.note]
    if any(evidence.provisional for evidence in chosen):
        notes.append(
            f"Provisional, with {counted(len(used.unfinished), 'item')} still to judge. "
            "Finish the round whatever these figures say: stopping when they look good lowers coverage."
        )
    for evidence in chosen:
        notes += evidence.guarantee.caveats(evidence.basis) + _about_ticks(evidence)
    if any(evidence.guarantee.from_judgments for evidence in chosen):
        notes += _about_judgments(used)
    notes += _about_training_items(chosen)
    return list(dict.fromkeys(notes + about_left_out(used.left_out)))


def _about_training_items(chosen: Sequence[Evidence]) -> list[str]:
    left_out = {item.uid for each in chosen for item, _ in each.judged if item.uid in each.snapshot.seen_by_any_model}
    if not left_out:
        return []
    return [f"Every model's figures leave out the {counted(len(left_out), 'item')} that the adapter was trained on."]


def about_documents(task: Task) -> list[str]:
    note = "Sentences of one document are alike, so coverage is approximate, and intervals resample whole documents."
    return [note] if task.split == "document" else []


def about_left_out(left_out: LeftOut) -> list[str]:
    notes = []
    if left_out.excluded_people:
        who, what = counted(left_out.excluded_people, "annotator"), counted(left_out.excluded_judgments, "judgment")
        notes.append(f"Excluded from every figure: {who}, with {what}.")
    if left_out.retired:
        judged = left_out.retired_after_judging
        bias = " Retiring items for their answers can bias coverage." if judged else ""
        if left_out.retired > judged:
            bias += " If a round was ended early because of its figures, they are too hopeful."
        retired = counted(left_out.retired, "item")
        notes.append(f"Retired from every figure: {retired}, of which {judged:,} had been judged.{bias}")
    return notes


def _about_ticks(evidence: Evidence) -> list[str]:
    if not evidence.guarantee.from_ticks:
        return []
    notes = []
    if evidence.basis.none_unrecorded:
        notes.append(
            "Picks came in a file with no outcome column. If rows where nothing fitted were removed from it, "
            "coverage on new items is lower than shown, perhaps far lower."
        )
    absent = ", ".join(models_without_candidates(evidence))
    if absent:
        notes.append(
            f"People judged only ten rows, and {absent} supplied none of them. "
            "Its answers that nobody saw count as not accepted, which works against it."
        )
    return notes


def models_without_candidates(evidence: Evidence) -> list[str]:
    """The models that supplied none of the candidates, where the claim depends on which were judged."""
    if not evidence.guarantee.from_ticks or not any(each.rows for _, given in evidence.used for each in given):
        return []
    suppliers = {name for item, _ in evidence.used for name in item.suppliers}
    return [model.name for model in evidence.snapshot.models if model.name not in suppliers]


def _about_judgments(snapshot: Snapshot) -> list[str]:
    facts, notes = conditions(snapshot), []
    if facts.skipped_or_flagged:
        notes.append(
            f"Skipped or flagged: {facts.skipped_or_flagged:,} of {counted(facts.judgments, 'judgment')} used. "
            "They count, unless a claim sets them aside."
        )
    if facts.annotators > 1:
        notes.append("Coverage is an average over these annotators. A strict one gets less, and a lenient one more.")
    if facts.marks_visible:
        notes.append(
            f"Set marks and probabilities were visible in {facts.marks_visible:,} "
            f"of {counted(facts.on_screen, 'judgment')}, and can sway them."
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
