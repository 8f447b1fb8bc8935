"""Whether the answers in a copy can be read with this study's labels, after either has changed them."""

from cp_tui.errors import CpTuiError
from cp_tui.study.answering import label_lists
from cp_tui.study.storage.file import Study
from cp_tui.tasks.label_list import ADD, MERGE, REMOVE, Change, LabelList
from cp_tui.tasks.own_labels import described, list_of


def _is_matched(change: Change, own: LabelList) -> bool:
    if change.kind in (ADD, MERGE, REMOVE) and change.label not in own.labels:
        return False
    if change.kind == MERGE:
        return change.value in own.labels and own.present(change.label) == own.present(change.value)
    return change.kind != REMOVE or not own.present(change.label)


def notes_or_refusal(study: Study, other: Study) -> list[str]:
    """A copy may lack this study's changes. It may not add, merge or remove a label that this study has not."""
    if not study.settings.labels or not other.settings.labels:
        return []
    own, theirs = (label_lists.present(each) for each in (study, other))
    if own.name != theirs.name or described(label_lists.first(study)) != described(label_lists.first(other)):
        raise CpTuiError(
            "The copy began with other labels than this study.", "Import it into a new study with --study."
        )
    lacking = [words for change, words in list_of(theirs).history if not _is_matched(change, list_of(own))]
    if lacking:
        raise CpTuiError(
            f"The labels have changed in the copy, and not here: {'; '.join(lacking)}.",
            "Make the same changes here with `cp-tui labels` and import it again, or import it into a new study.",
        )
    if described(own) != described(theirs):
        return [
            "The copy's labels differ from this study's, which stand. Its answers follow any merges and "
            "removals, and give way to answers that had an added label to choose from."
        ]
    return []
