"""`import` into a labelling: the answers in a sheet that a colleague filled in."""

from dataclasses import replace
from pathlib import Path

from cp_tui.errors import CpTuiError
from cp_tui.formats import format_for
from cp_tui.labelling.keeping import brought, keeping
from cp_tui.labelling.keeping.matching import DocumentFinder
from cp_tui.notices import Listener, listening
from cp_tui.requests import AddingRequest
from cp_tui.study.labelling.corpus import Labelling
from cp_tui.study.storage.file import Study
from cp_tui.study.storage.written import WrittenFiles
from cp_tui.tables.understanding import LABEL, ReadOptions


def options_for(study: Study, labelling: Labelling, file: Path, how: ReadOptions) -> ReadOptions:
    """How to read a file that has some of the corpus's texts. Any other file is refused."""
    columns = {LABEL if own == "answer" else own: theirs for own, theirs in how.columns.items()}
    how = replace(how, columns=columns, several=labelling.several, shown=labelling.show, keeps_labels=True)
    stored_as = format_for(file, labelling.task)
    with listening(Listener()):
        documents = list(stored_as.read(file, labelling.task, how, False))
    if not any(map(DocumentFinder(study, labelling).has, documents)):
        raise CpTuiError(f"{file} has none of the texts of {labelling.file}.", "`cp-tui label` adds new ones.")
    names = {name for each in documents for name in stored_as.columns(each)}
    if "answer" in names and LABEL not in {*names, *columns}:  # A round's file of answers has this name for it.
        return replace(how, columns=columns | {LABEL: "answer"})
    return how


def take(study: Study, labelling: Labelling, file: Path, request: AddingRequest, annotator: str | None) -> list[str]:
    """Returns what was taken and what was not, in sentences."""
    found = brought.read(file, labelling.task, request.how, annotator, request.labels_file)
    _refuse_an_unmarked_export(study, file, found)
    cells = (cell for each in found.documents for cell in each.labels_in(labelling.task.labels.column))
    labelled = (source for source, cell in zip(found.sources, cells, strict=True) if cell and not source.why_not)
    if labelling.overlap > 1 and not annotator and not all(source.giver for source in labelled):
        raise CpTuiError(
            f"{file} does not say who gave each label, and that person must not give the second opinion.",
            "Add --annotator NAME, or a column named annotator.",
        )
    return keeping.keep(study, found, request.dry_run)


def _refuse_an_unmarked_export(study: Study, file: Path, found: brought.Brought) -> None:
    """A column file of entities has no room to say which labels are the model's."""
    says_who = any(source.is_exported or source.why_not for source in found.sources)
    is_own = WrittenFiles(study.path, study.settings.secret).is_own(file.resolve())
    if is_own and found.column == LABEL and not says_who:
        raise CpTuiError(
            f"{file} is this study's own export, unchanged, and it does not show which labels are the model's.",
            "Give a colleague an export in JSONL, which does.",
        )
