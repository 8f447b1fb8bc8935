"""The models that read a lab's own texts when --models names none, chosen by the texts' language."""

from collections.abc import Sequence

from cp_tui.errors import CpTuiError
from cp_tui.labelling.models.encoder_names import ENCODERS, MULTILINGUAL
from cp_tui.notices import say
from cp_tui.predictors.encoders import fetching
from cp_tui.tasks import ANSWERS, OWN_LABELS, Task
from cp_tui.text.language_identification import OtherLanguages, other_languages
from cp_tui.text.query import Query

_FOR_PAIRS_TO_TRY = "MoritzLaurer/multilingual-MiniLMv2-L6-mnli-xnli"
_FOR_ANSWERS_TO_TRY = "deepset/xlm-roberta-base-squad2"


def _languages_of(queries: Sequence[Query]) -> OtherLanguages:
    return other_languages([part for query in queries for part in query.parts])


def for_round(task: Task, queries: Sequence[Query]) -> Sequence[str]:
    if task.name == OWN_LABELS.name:
        return [_encoder(queries, task.models[0])]
    if task is ANSWERS:
        return [for_answers(queries)]
    return task.models


def for_table(queries: Sequence[Query]) -> str:
    are_pairs = all(query.pair for query in queries)
    return _encoder(queries, "nli" if are_pairs else OWN_LABELS.models[0])


def _encoder(queries: Sequence[Query], for_english: str) -> str:
    found = _languages_of(queries)
    if not found.are_common:
        return for_english
    say(f"{found} So the encoder is {MULTILINGUAL}, and not {for_english}. --models chooses another.")
    if all(query.pair for query in queries):
        say(f"It reads a pair's texts separately. For entailment, try --models {_FOR_PAIRS_TO_TRY}.")
    try:
        fetching.locate_with_modules(ENCODERS[MULTILINGUAL])
    except CpTuiError as error:
        raise CpTuiError(
            f"These texts need the encoder {MULTILINGUAL}, which is not on this host and could not be downloaded.",
            f"Run `cp-tui bundle --encoder {MULTILINGUAL}` on a connected machine, and install that here. "
            f"--models {for_english} reads them as English, and will leave people more to judge.",
        ) from error
    return MULTILINGUAL


def for_answers(queries: Sequence[Query]) -> str:
    (for_english,) = ANSWERS.models
    found = _languages_of(queries)
    if found.are_common:
        raise CpTuiError(
            f"{found} The default model for answers reads only English.",
            f"Try --models {_FOR_ANSWERS_TO_TRY}, or give --models {for_english} to use the default anyway.",
        )
    return for_english


def warn_unless_english(queries: Sequence[Query], advice: str) -> None:
    found = _languages_of(queries)
    if found.are_common:
        say(f"{found} {advice}")
