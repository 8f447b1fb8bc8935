"""What a merge must see to when both copies label a corpus. This study's bound, overlap and freeze always stand."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

from cp_tui.annotation.opinions import KEPT
from cp_tui.errors import CpTuiError
from cp_tui.study.copies import portable
from cp_tui.study.copies.portable import StoredRow
from cp_tui.study.judgments import stored
from cp_tui.study.labelling import corpus, earlier_work, opinions, steps, waiting
from cp_tui.study.labelling.corpus import Labelling
from cp_tui.study.labelling.goal import goal_for
from cp_tui.study.labelling.progress import LabellingState
from cp_tui.study.storage.file import Study

_ELSEWHERE = "Import it into a new study with --study."


def is_from_before_a_growth(study: Study, other: Study) -> bool:
    theirs = corpus.find(other)
    return bool(theirs and earlier_work.grew_from(study, theirs))


def require_compatible(study: Study, other: Study) -> None:
    own, theirs = corpus.find(study), corpus.find(other)
    if not own or not theirs:
        return
    if earlier_work.grew_from(other, own):
        raise CpTuiError(
            f"The copy has {theirs.units - own.units:,} more {own.noun}s than this study, which were added later.",
            "Add the same ones here with `cp-tui label FILE`, in the same steps, and then import it again.",
        )
    if own.uid != theirs.uid and not earlier_work.grew_from(study, theirs):
        raise CpTuiError(
            f"This study labels {own.file}, and the copy labels another text, or in another way.",
            "A study has one corpus, so import the copy into a new one with --study.",
        )
    if opinions.has_simulated(other) and not opinions.has_simulated(study):
        raise CpTuiError("The copy has simulated answers, and this study has none.", _ELSEWHERE)
    if own.overlap == 1 and own.task.labels.added_at and steps.freeze_uid(study):
        known = set(study.column("SELECT uid FROM judgments"))
        if any(it.uid not in known and own.task.labels.added_since(it.additions) for it in opinions.history(other)):
            raise CpTuiError(
                "The copy has answers that were given without a label which has been added here, and the "
                "sample is drawn.",
                "Run `cp-tui label` with --again first, so that they get a second look.",
            )
    if _keeps_a_sampled_label(study, other):
        raise CpTuiError(
            "The copy has labels from a file for rows of this study's sample, which is answered only on the screen.",
            "Run `cp-tui label` with --again first, or import that file here.",
        )
    if own.overlap > 1 and opinions.has_suggested(other):
        raise CpTuiError(
            "The copy has answers that were given with suggestions in view, and this study needs blind opinions.",
            _ELSEWHERE,
        )


def _keeps_a_sampled_label(study: Study, other: Study) -> bool:
    kept = [each for each in opinions.history(other) if each.stage == KEPT and not stored.has(study, each.uid)]
    sampled = LabellingState(study).sampled if kept else ()
    return any(each.unit in sampled and each.seconds is None for each in kept)


def _terms(labelling: Labelling) -> str:
    return f"{labelling.goal_in_words} and --overlap {labelling.overlap}"


def prepare(study: Study, other: Study) -> list[str]:
    """Call this in the merge's transaction, before any row is added. Returns notes for the user."""
    own, theirs = corpus.find(study), corpus.find(other)
    if not own or not theirs:
        return []
    waiting.bring_up_to_date(study)
    notes, known = [], set(study.column("SELECT uid FROM freezes"))
    if _terms(own) != _terms(theirs):
        notes.append(f"The copy was labelled with {_terms(theirs)}. This study keeps {_terms(own)}.")
    new = [row for row in portable.stored_rows(other, "freezes") if row["uid"] not in known and not row["rehearsal"]]
    one_stands = make_way(study, theirs, new)
    if len(new) > one_stands:
        notes.append("The copy drew a sample of its own. The certificate lists it, since it was another attempt.")
    return notes


def make_way(study: Study, theirs: Labelling, freezes: Sequence[StoredRow]) -> bool:
    """Call this before adding a copy's freezes. Returns whether one of them will be the freeze in force.

    If the study has none and cannot use theirs, it moves on to a new attempt, since their samples are no longer secret.
    """
    if not freezes or steps.freeze_uid(study):
        return False
    own = corpus.require(study)
    first = next((row for row in freezes if row["attempt"] == own.attempt), None)
    if first and _has_the_same_goal(first, own) and _asks_the_same(theirs, own):
        return True
    their_last = max(theirs.attempt, *(row["attempt"] for row in freezes))
    corpus.set_terms(study, replace(own, attempt=max(steps.next_attempt(study), their_last + 1)))
    return False


def _has_the_same_goal(freeze: StoredRow, own: Labelling) -> bool:
    goal = goal_for(Fraction(freeze["error"]), freeze["find"], Fraction(freeze["recall"]))
    return freeze["overlap"] == own.overlap and goal.terms == own.goal.terms


def _asks_the_same(theirs: Labelling, own: Labelling) -> bool:
    """The same corpus, models and labels, in the same attempt."""
    knows_their_labels = theirs.task.labels.added_at.keys() <= own.task.labels.added_at.keys()
    has_the_same_labels = knows_their_labels and set(own.label_ids) == set(theirs.label_ids)
    return has_the_same_labels and (own.uid, own.taggers, own.attempt) == (theirs.uid, theirs.taggers, theirs.attempt)
