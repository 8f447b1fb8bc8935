"""What a merge must see to when both copies label a corpus. This study's bound, overlap and freeze always stand."""

from dataclasses import replace

from cp_tui import levels
from cp_tui.errors import CpTuiError
from cp_tui.study.labelling import corpus, opinions, steps, waiting
from cp_tui.study.labelling.corpus import Labelling
from cp_tui.study.storage.file import Study

_ELSEWHERE = "Import it into a new study with --study."


def require_compatible(study: Study, other: Study) -> None:
    own, theirs = corpus.find(study), corpus.find(other)
    if not own or not theirs:
        return
    if own.uid != theirs.uid:
        raise CpTuiError(
            f"This study labels {own.file}, and the copy labels another text, or in another way.",
            "A study has one corpus, so import the copy into a new one with --study.",
        )
    if opinions.has_simulated(other) and not opinions.has_simulated(study):
        raise CpTuiError("The copy has simulated answers, and this study has none.", _ELSEWHERE)
    if own.overlap == 1 and own.task.labels.added_at and steps.freeze_uid(study):
        known = set(study.column("SELECT uid FROM verdicts"))
        if any(it.uid not in known and own.task.labels.added_since(it.additions) for it in opinions.history(other)):
            raise CpTuiError(
                "The copy has answers that were given without a label which has been added here, and the "
                "sample is drawn.",
                "Run `cp-tui label` with --again first, so that they get a second look.",
            )
    if own.overlap > 1 and opinions.has_suggested(other):
        raise CpTuiError(
            "The copy has answers that were given with suggestions in view, and this study needs blind opinions.",
            _ELSEWHERE,
        )


def _terms(labelling: Labelling) -> str:
    if labelling.find:
        return f"{labelling.goal} as its goal, and --overlap {labelling.overlap}"
    return f"--error {levels.percent(labelling.error)} --overlap {labelling.overlap}"


def prepare(study: Study, other: Study) -> list[str]:
    """Call this in the merge's transaction, before any row is added. Returns notes for the user."""
    own, theirs = corpus.find(study), corpus.find(other)
    if not own or not theirs:
        return []
    waiting.bring_up_to_date(study)
    notes, known = [], set(study.column("SELECT uid FROM freezes"))
    if _terms(own) != _terms(theirs):
        notes.append(f"The copy was labelled with {_terms(theirs)}. This study keeps its own {_terms(own)}.")
    sql = "SELECT uid, attempt, (error, overlap, find) = (?, ?, '') AND ? = '' FROM freezes ORDER BY rowid"
    new = [row for row in other.db.execute(sql, [str(own.error), own.overlap, own.find]) if row[0] not in known]
    would_stand = None if steps.freeze_uid(study) else next((row for row in new if row[1] == own.attempt), None)
    same_question = set(own.label_ids) == set(theirs.label_ids) and theirs.attempt == own.attempt
    if new and not steps.freeze_uid(study) and not (would_stand and would_stand[2] and same_question):
        corpus.set_terms(study, replace(own, attempt=max(steps.next_attempt(study), steps.next_attempt(other))))
        would_stand = None
    if len(new) > bool(would_stand):
        notes.append("The copy drew a sample of its own. The certificate lists it, since it was another attempt.")
    return notes
