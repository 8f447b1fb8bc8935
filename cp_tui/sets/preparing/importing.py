"""`import`: bringing a file of answers, or another copy's export, into a study, all or nothing."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from cp_tui.corpora.drawing import CONTENT_CLASSES
from cp_tui.errors import CpTuiError
from cp_tui.exports import reading_exports
from cp_tui.labelling import foreign_answers
from cp_tui.labelling.keeping import importing as into_a_labelling
from cp_tui.notices import say
from cp_tui.predictors.core.catalog import Catalog
from cp_tui.requests import AddingRequest, back_up_first
from cp_tui.sets import withdrawing
from cp_tui.sets.evaluation import word_classes
from cp_tui.sets.models import study_models
from cp_tui.sets.own_items.answers import read_answers
from cp_tui.sets.own_items.item_maker import ItemMaker, TextItemMaker
from cp_tui.sets.preparing import extending, sampling
from cp_tui.sets.preparing.summarising import summary
from cp_tui.study.copies import merging
from cp_tui.study.judgments import stored
from cp_tui.study.judgments.record import Judgment
from cp_tui.study.labelling import corpus
from cp_tui.study.people.names import Directory
from cp_tui.study.rounds import items, judgments
from cp_tui.study.rounds.items import Item
from cp_tui.study.storage.file import Study, opened_or_created
from cp_tui.study.storage.settings import Settings
from cp_tui.tables.understanding import ReadOptions
from cp_tui.tasks import WORD, Task
from cp_tui.tasks.whole_texts import WholeText
from cp_tui.text.display import counted
from cp_tui.text.query import is_word, is_word_or_contraction


@dataclass(frozen=True, kw_only=True)
class ImportRequest(AddingRequest):
    file: Path
    picked: bool = False  # People chose these answers from a list.
    annotator: str | None = None  # who gave a labelling's answers, where the file names nobody


class Added(NamedTuple):
    task: str = ""
    items: int = 0
    judgments: int = 0
    read_report: Sequence[str] = ()  # After a dry run, and for a labelling, this says what was made of the file.


def import_file(request: ImportRequest) -> Added:
    if reading_exports.is_export(request.file):
        return _merge(request)
    with request.open_to_add() as study:
        labelling = corpus.find(study)
        if not labelling or (request.task and request.task.name != labelling.task.name):
            return _into_a_round(study, request)
        try:
            how = into_a_labelling.options_for(study, labelling, request.file, request.how)
        except CpTuiError as error:
            if request.annotator:
                raise
            return _into_a_round_instead(study, request, error)
        said = into_a_labelling.take(study, labelling, request.file, replace(request, how=how), request.annotator)
        return Added(read_report=said)


def _into_a_round_instead(study: Study, request: ImportRequest, why_not_the_corpus: CpTuiError) -> Added:
    try:
        return _into_a_round(study, request)
    except CpTuiError as error:
        if str(error) == str(why_not_the_corpus):
            raise
        raise CpTuiError(f"{why_not_the_corpus}\nIf it is meant for a round: {error}") from error


def _into_a_round(study: Study, request: ImportRequest) -> Added:
    if request.annotator:
        raise CpTuiError("--annotator is for the answers to a labelling.", "Name people in a column, annotator.")
    task, catalog = request.task_in(study), Catalog.from_environment()
    maker = item_maker(study, task, study.settings, request.how)
    found, given = read_answers(request.file, maker, not request.picked, Directory(study))
    foreign_answers.require_other_texts(study, task, request.file, [item.query for item in found])
    read_report = summary(study, catalog, request.models, maker, found)
    if request.dry_run:
        return Added(read_report=read_report)
    say("\n".join(read_report))
    back_up_first(study)
    return Added(task.name, *import_answers(study, catalog, task, request.models, found, given))


def _merge(request: ImportRequest) -> Added:
    with reading_exports.read_export(request.file) as copy:
        if request.dry_run:
            item_count, judgment_count = len(items.uids(copy)), stored.count_and_last_time(copy)[0]
            held = f"{counted(item_count, 'item')} and {counted(judgment_count, 'judgment')}"
            return Added(read_report=[f"{request.file} is a study's export, with {held}. It would be merged."])
        with opened_or_created(request.path, copy.settings.seed, copy.settings.training_share) as study:
            back_up_first(study)
            with withdrawing.announced(study):
                merged = merging.merge(study, copy)
    for note in merged.notes:
        say(note)
    return Added("", merged.added["items"], merged.added["judgments"])


def item_maker(study: Study, task: Task, settings: Settings, how: ReadOptions) -> ItemMaker:
    """A lab's sentences have no tags, so a content word is one that the corpus mostly uses as such."""

    @functools.cache
    def is_content(token: str) -> bool:
        return is_word(token) and word_classes.classes_of(WORD, "sentence", [token.lower()])[0] in CONTENT_CLASSES

    drawing = study_models.drawing_of(task, settings)
    may_hide = is_content if drawing.content else is_word_or_contraction if drawing.extent else None
    present = [each for own in items.tasks(study) for each in items.of_task(study, own)]
    return (TextItemMaker if isinstance(task.scope, WholeText) else ItemMaker)(task, settings, how, present, may_hide)


def import_answers(
    study: Study,
    catalog: Catalog,
    task: Task,
    names: Sequence[str] | None,
    found: Sequence[Item],
    given: Sequence[Judgment],
) -> tuple[int, int]:
    """Adds the items and judgments that the study lacks, and returns how many of each there were."""
    new_items = sampling.from_own(study, found)
    new = list(filter(None, (judgments.unless_repeated(study, task, judgment) for judgment in given)))
    if not new_items and not new:
        return 0, 0
    replaced = list(filter(None, (stored.latest(study, judgment.item, judgment.annotator) for judgment in new)))
    extending.extend(study, task, study_models.choose(study, catalog, task, names, text=found), new_items, new)
    if replaced:
        say(f"These supersede {counted(len(replaced), 'earlier judgment')} by the same annotators. Both are kept.")
    on_screen = sum(judgment.mode.is_on_screen for judgment in replaced)
    if on_screen:
        say(
            f"Of those, {on_screen:,} were made on screen, and their ticks no longer count. "
            "Answers that someone gave after seeing an item's candidates are not unaided."
        )
    if any(judgment.asked_unaided for judgment in given):
        say("These count as unaided answers. Had people picked them from a list, --picked would be needed.")
    if any(judgment.none_unrecorded for judgment in new):
        say(
            "The file has no outcome column, so claims from it assume that some listed answer always fits. "
            "If nothing fitted on some sentences, import it again with those rows, and the outcome none."
        )
    return len(new_items), len(new)
